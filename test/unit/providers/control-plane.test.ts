import { getEventListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect } from 'chai';
import { ControlPlane } from '../../../lib/providers/native/control-plane.ts';
import { Recording } from '../../../lib/recording/recording.ts';

describe('a shared control plane', () => {
  it('lets go of a round that has ended, though garbage was collected during it, and ends the others with itself', async () => {
    const plane = new ControlPlane();
    const [ended, running] = [new Recording(), new Recording()];
    for (const round of [ended, running]) plane.reportTo(round);
    setFlagsFromString('--expose-gc');
    await nextTurn();
    runInNewContext('gc')();
    ended.end(new Error('The round is over.'));
    expect(getEventListeners(plane.recording.signal, 'abort')).to.have.length(1);
    plane.recording.end(new Error('It was removed.'));
    expect(running.signal.reason.message).to.equal('It was removed.');
  });
});
