import { expect } from 'chai';
import fc from 'fast-check';
import { findBoundary, gapBetween } from '../../../lib/runner/bisection.ts';
import { SEEDED } from '../../fixtures/support.ts';

describe('findBoundary', () => {
  const history = fc
    .integer({ min: 2, max: 40 })
    .chain((length) =>
      fc.record({ length: fc.constant(length), change: fc.integer({ min: 1, max: length - 1 }), firstHasBug: fc.boolean() }),
    );

  async function search({ length, change, firstHasBug }, mute = []) {
    const asked = [];
    const found = await findBoundary(
      Array.from({ length }, (_, index) => String(index)),
      firstHasBug,
      async (release) => {
        asked.push(Number(release));
        return mute.includes(Number(release)) ? undefined : Number(release) < change === firstHasBug;
      },
    );
    return { ...found, asked };
  }

  it('finds a break or a fix, by halving', () =>
    fc.assert(
      fc.asyncProperty(history, async (given) => {
        const { asked, ...found } = await search(given);
        expect(found).to.eql({ before: String(given.change - 1), after: String(given.change), unjudged: [] });
        expect(asked.length).to.be.at.most(Math.ceil(Math.log2(given.length)));
      }),
      SEEDED,
    ));

  it('steps over releases with no judgement, tries none twice, and names those that could hold the change', () =>
    fc.assert(
      fc.asyncProperty(history, fc.array(fc.nat(40), { maxLength: 30 }), async (given, mute) => {
        const { before, after, unjudged, asked } = await search(given, mute);
        expect(given.change).to.be.within(Number(before) + 1, Number(after));
        expect(unjudged).to.have.length(Number(after) - Number(before) - 1);
        expect(mute).to.include.members(unjudged.map(Number));
        expect(new Set(asked).size).to.equal(asked.length);
      }),
      SEEDED,
    ));
});

describe('gapBetween', () => {
  for (const [older, newer, gap] of [
    ['1.32.2', '1.32.3', undefined],
    ['1.20.1', '1.20.3', '1.20.2'],
    ['1.18.4', '1.18.8', '1.18.5 to 1.18.7'],
    ['1.20.3', '1.21.0', 'any 1.20 after 1.20.3'],
    ['1.25.3', '1.29.4', 'any 1.25 after 1.25.3, all of 1.26 to 1.28, 1.29.0 to 1.29.3'],
    ['1.7.24', '2.1.9', 'any 1.x after 1.7.24, all of 2.0, 2.1.0 to 2.1.8'],
  ])
    it(`names what lies between ${older} and ${newer}`, () => void expect(gapBetween(older, newer)).to.equal(gap));
});
