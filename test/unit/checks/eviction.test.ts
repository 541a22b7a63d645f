import { expect } from 'chai';
import { evicted } from '../../../lib/checks/eviction.ts';
import type { Entry } from '../../../lib/recording/entry.ts';
import { timeOf } from '../../../lib/recording/moment.ts';

const event = (t: number, object: string, reason: string): Entry => ({ t, kind: 'event', object, reason, message: '' });

describe('evicted', () => {
  it("is the pod's own Evicted event, and none from before", () => {
    const entries = [event(1, 'web', 'Evicted'), event(3, 'other', 'Evicted'), event(4, 'web', 'Killing')];
    const moment = evicted({ name: 'web' }, 2);
    expect(timeOf(moment, entries)).to.equal(undefined);
    expect(timeOf(moment, [...entries, event(5, 'web', 'Evicted')])).to.equal(5);
  });
});
