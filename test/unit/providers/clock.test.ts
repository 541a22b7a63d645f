import { expect } from 'chai';
import fc from 'fast-check';
import { clockMatcher } from '../../../lib/node/outpost/connect.ts';
import { SEEDED } from '../../fixtures/support.ts';

describe("the outpost's clock", () => {
  it('puts each entry after it happened, by no more than the quickest way so far, and in order', () => {
    const ms = fc.integer({ min: 0, max: 500 });
    const messages = fc.array(fc.record({ pause: ms, way: ms }), { minLength: 1 });
    const holds = fc.property(fc.integer(), messages, (offset, sent) => {
      let [happened, arrived, quickest, last] = [0, 0, Infinity, 0];
      const timeOf = clockMatcher(() => arrived);
      for (const { pause, way } of sent) {
        happened += pause;
        arrived = Math.max(arrived, happened + way);
        quickest = Math.min(quickest, arrived - happened);
        const t = timeOf(happened + offset);
        expect(t).to.be.within(Math.max(happened, last), happened + quickest);
        last = t;
      }
    });
    fc.assert(holds, SEEDED);
  });
});
