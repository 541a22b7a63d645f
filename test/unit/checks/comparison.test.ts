import { expect } from 'chai';
import fc from 'fast-check';
import { compare, LATENCY_EVIDENCE, MAX_LATENCY_ROUNDS, MAX_ROUNDS } from '../../../lib/judge/checks/comparison.ts';

const RUNS = 3000;

/** Park and Miller's generator: even on (0, 1), and the same on every run. */
function seeded(seed) {
  return () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
}

const normal = (mean, sd) => (random) => mean + sd * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
const phase = (least, period) => (random) => least + period * random();
const bimodal = (low, high, share) => (random) => normal(random() < share ? high : low, 50)(random);
const skewed = (median, spread) => (random) => median * Math.exp(normal(0, spread)(random));

/** Ten pods, each of which waits for garbage collection with this chance. Gives their mean and their slowest. */
const racing = (chance) => (random) => {
  const base = phase(3000, 5000)(random);
  const times = Array.from({ length: 10 }, () => (random() < chance ? 55_000 : phase(base, 2000)(random)));
  return [times.reduce((sum, ms) => sum + ms) / times.length, Math.max(...times)];
};
/** Two figures of a round that have nothing to do with each other, which gives the most false alarms. */
const both = (time) => (random) => [time(random), time(random)];

const SPEC = { least: 2, most: MAX_ROUNDS };
const latency = (asked) => ({ least: asked, most: MAX_LATENCY_ROUNDS, evidence: LATENCY_EVIDENCE });

/** The share of runs that end in each comparison, with rounds added as the harness adds them. The worst figure decides. */
function simulate(agentTime, referenceTime, { least, most, evidence } = SPEC) {
  const random = seeded(20_240_607);
  const shares = { worse: 0, undetermined: 0, better: 0, same: 0 };
  for (let run = 0; run < RUNS; run++) {
    const [agent, reference] = [[], []];
    let comparison = 'undetermined';
    while (agent.length < least || (agent.length < most && comparison === 'undetermined')) {
      agent.push([agentTime(random)].flat());
      reference.push([referenceTime(random)].flat());
      if (agent.length < least) continue;
      const words = agent[0].map((_, figure) => {
        const [ours, theirs] = [agent, reference].map((rounds) => rounds.map((round) => round[figure]));
        return compare(ours, theirs, evidence).comparison;
      });
      comparison = Object.keys(shares).find((word) => words.includes(word));
    }
    shares[comparison] += 1 / RUNS;
  }
  return shares;
}

describe('compare', () => {
  it('gives up on an empty side, and asks for more than one round', () => {
    expect(compare([], [1, 2])).to.eql({ comparison: 'undetermined', settled: true });
    expect(compare([1, 2], [])).to.eql({ comparison: 'undetermined', settled: true });
    expect(compare([9000], [8000])).to.eql({ comparison: 'undetermined', settled: false, differenceMs: 1000, marginMs: 2000 });
  });

  it('calls two close rounds the same, without taking equal rounds for certainty', () => {
    const { intervalMs, ...rest } = compare([2000, 2000], [2000, 2000]);
    expect(rest).to.eql({ comparison: 'same', settled: true, differenceMs: 0, marginMs: 1000 });
    // With two degrees of freedom the quantile has a closed form.
    expect(intervalMs[1]).to.be.closeTo((0.8 / Math.sqrt(2 * 0.9 * 0.1)) * (1000 / Math.sqrt(12)), 0.01);
    expect(compare([3100, 3100, 3100], [2000, 2000, 2000])).to.include({ comparison: 'undetermined', settled: false });
  });

  it('needs four rounds a side for worse or better, however wide the gap', () => {
    const [slow, fast] = [
      [55_000, 55_100, 54_900, 55_000],
      [4000, 4100, 3900, 4000],
    ];
    expect(compare(slow, fast.slice(1))).to.include({ comparison: 'undetermined', settled: false });
    expect(compare(fast.slice(1), slow)).to.include({ comparison: 'undetermined', settled: false });
    expect(compare(slow, fast)).to.include({ comparison: 'worse', settled: true });
    expect(compare(fast, slow)).to.include({ comparison: 'better', settled: true });
  });

  it('allows a quarter more on a long time', () => {
    expect(compare([35_000, 35_000], [30_000, 30_000])).to.include({ comparison: 'same', marginMs: 7500 });
  });

  it('refuses a time that is no number', () => {
    expect(() => compare([1, NaN], [1, 2])).to.throw('not NaN');
  });

  it('settles by the last round, and its interval bears it out', () => {
    const side = fc
      .tuple(fc.nat(20_000), fc.array(fc.nat(2000), { minLength: 2, maxLength: MAX_ROUNDS }))
      .map(([base, noise]) => noise.map((ms) => base + ms));
    fc.assert(
      fc.property(side, side, (agent, reference) => {
        const {
          comparison,
          settled,
          differenceMs,
          intervalMs: [low, high],
          marginMs,
        } = compare(agent, reference);
        expect(differenceMs).to.be.within(low, high);
        expect(settled).to.equal(comparison !== 'undetermined' || Math.min(agent.length, reference.length) === MAX_ROUNDS);
        if (comparison === 'worse') expect(low).to.be.above(marginMs);
        if (comparison === 'better') expect(high).to.be.below(-marginMs);
        if (comparison === 'same') expect(high).to.be.at.most(marginMs);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  const noises = {
    'narrow normal noise': normal(2000, 300),
    'wide normal noise': normal(8000, 2000),
    'the phase of a 1 s period': phase(2000, 1000),
    'the phase of a 60 s period': phase(2000, 60_000),
    'two modes 1 s apart': bimodal(2000, 3000, 0.5),
    'two modes 2 s apart': bimodal(2000, 4000, 0.5),
    'a 10 s stall in one round of five': bimodal(2000, 12_000, 0.2),
    'two modes 3 s apart': bimodal(1000, 4000, 0.5),
    'two modes 51 s apart': bimodal(4000, 55_000, 0.5),
    'a 60 s stall in one round of three': bimodal(1000, 60_000, 1 / 3),
    'a long tail': skewed(4000, 1),
  };
  for (const [name, time] of Object.entries(noises)) {
    it(`calls an equal agent worse in under 1% of runs, with ${name}`, () => {
      expect(simulate(time, time).worse, 'in a spec').to.be.below(0.01);
      // Five rounds asked for give every look and no early `same`. From the limit on there is only one look.
      for (const asked of [1, 5, MAX_LATENCY_ROUNDS])
        expect(simulate(both(time), both(time), latency(asked)).worse, `--rounds ${asked}`).to.be.below(0.01);
    });
  }

  it('calls a steady equal agent the same', () => {
    expect(simulate(normal(2000, 300), normal(2000, 300)).same).to.be.above(0.98);
  });

  it('finds 2 s more on 2 s', () => {
    expect(simulate(normal(4000, 300), normal(2000, 300)).worse).to.be.above(0.95);
  });

  it('finds 2 s more in noisier rounds, under podproof latency', () => {
    expect(simulate(both(normal(4000, 400)), both(normal(2000, 400)), latency(3)).worse).to.be.above(0.99);
  });

  it('finds a wait for garbage collection that four rounds in five have, as on 1.20.1, under podproof latency', () => {
    expect(simulate(racing(0.15), racing(0), latency(3)).worse).to.be.above(0.95);
  });

  it('finds 55 s against 4 s, either way round', () => {
    expect(simulate(normal(55_000, 5000), normal(4000, 500)).worse).to.be.above(0.99);
    expect(simulate(normal(4000, 500), normal(55_000, 5000)).better).to.be.above(0.99);
  });
});
