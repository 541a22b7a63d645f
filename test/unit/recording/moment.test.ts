import { expect } from 'chai';
import fc from 'fast-check';
import { nodeCondition } from '../../../lib/recording/moments/node-moments.ts';
import { firstEntry, MomentFinder, timeOf } from '../../../lib/recording/moments/moment.ts';
import { exit, load, ready } from '../../fixtures/entries.ts';
import { SEEDED } from '../../fixtures/support.ts';

const readySince = (since) => nodeCondition('Ready', 'True', since);
const exitSince = (since) => firstEntry('an exit', since, ({ kind }) => kind === 'exit');

const time = fc.integer({ min: 0, max: 30 });
const anyEntries = fc.array(
  fc.oneof(
    time.map((t) => ready(t)),
    time.map((t) => ready(t, 'False')),
    time.map((t) => exit(t)),
    time.map((t) => load(t, 1)),
  ),
);

describe('moments', () => {
  it('finds the first time at which a state holds', () => {
    expect(timeOf(readySince(0), [ready(1, 'False'), load(2, 1), ready(3), ready(4, 'False'), ready(5)])).to.equal(3);
  });

  it('counts a state that already held from `since`, even if it ends later', () => {
    expect(timeOf(readySince(5), [ready(1)])).to.equal(5);
    expect(timeOf(readySince(5), [ready(1), ready(9, 'False')])).to.equal(5);
  });

  it('does not count a state that was over by `since`', () => {
    expect(timeOf(readySince(5), [ready(1), ready(4, 'False'), load(6, 1)])).to.equal(undefined);
  });

  it('counts an event only at or after `since`', () => {
    expect(timeOf(exitSince(5), [exit(4)])).to.equal(undefined);
    expect(timeOf(exitSince(5), [exit(4), exit(5), exit(6)])).to.equal(5);
  });

  it('tells time 0 from never', () => {
    expect(timeOf(exitSince(0), [exit(0), load(1, 1)])).to.equal(0);
    expect(timeOf(exitSince(0), [])).to.equal(undefined);
  });

  it('reads each entry once, and none after the moment', () => {
    const read = [];
    const finder = new MomentFinder(firstEntry('an exit', 0, ({ t, kind }) => read.push(t) > 0 && kind === 'exit'));
    const entries = [];
    for (const entry of [load(1, 1), load(2, 1), exit(3), load(4, 1)]) {
      entries.push(entry);
      finder.find(entries);
      finder.find(entries);
    }
    expect(read).to.deep.equal([1, 2, 3]);
  });

  // Entries from the node arrive a little late, so a recording is not quite in order.
  it('finds in a growing recording what it finds at once, in whatever order the entries come', () => {
    const property = fc.property(anyEntries, time, fc.constantFrom(readySince, exitSince), (entries, since, momentSince) => {
      const moment = momentSince(since);
      const finder = new MomentFinder(moment);
      for (let length = 0; length <= entries.length; length++) {
        const soFar = entries.slice(0, length);
        expect(finder.find(soFar)).to.equal(timeOf(moment, soFar));
      }
      expect(timeOf(moment, entries) ?? Infinity).to.be.at.least(since);
    });
    fc.assert(property, SEEDED);
  });

  it('agrees with the definition on a recording that is in order', () => {
    const property = fc.property(anyEntries, time, (shuffled, whole) => {
      const since = whole + 0.5;
      const entries = shuffled.toSorted((a, b) => a.t - b.t);
      const states = entries
        .filter(({ kind }) => kind === 'node')
        .map(({ t, conditions }) => ({ t, holds: conditions.Ready === 'True' }));
      const expected = states.findLast(({ t }) => t < since)?.holds
        ? since
        : states.find(({ t, holds }) => t > since && holds)?.t;
      expect(timeOf(readySince(since), entries)).to.equal(expected);
    });
    fc.assert(property, SEEDED);
  });
});
