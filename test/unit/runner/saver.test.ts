import { setImmediate } from 'node:timers/promises';
import { expect } from 'chai';
import { Saver } from '../../../lib/runner/saver.ts';

describe('saving a run as it goes', () => {
  it('saves once for changes that come together, and never loses one that comes during a save', async () => {
    let state = 0;
    const saved = [];
    const saver = new Saver(async () => {
      saved.push(state);
      await setImmediate();
    });
    const change = () => (state++, saver.changed());
    for (let count = 0; count < 100; count++) change();
    while (saved.length === 0) await setImmediate();
    change();
    await saver.flush();
    expect(saved).to.eql([100, 101]);
  });
});
