import { expect } from 'chai';
import fc from 'fast-check';
import { MAX_ROUNDS } from '../../../lib/judge/checks/comparison.ts';
import { playSpec } from '../../../lib/runner/run-plan.ts';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { summaryOf } from '../../../lib/report/wording.ts';
import { runSchema } from '../../../lib/judge/results.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { SEEDED } from '../../fixtures/support.ts';
import { run } from '../verdict/examples.ts';

const DEFAULT = { kind: 'other', trusted: true };
const USERS = { kind: 'other', trusted: false };

/** Each side plays its list of rounds in order, and then repeats the last. */
async function judged(use, agent, reference = []) {
  const played = [];
  const rounds = await playSpec(exampleSpec(), use, async (side, number) => {
    played.push(`${side}-${number}`);
    const script = side === 'agent' ? agent : reference;
    const next = script[number - 1] ?? script.at(-1);
    return { ...next, round: { ...next.round, side } };
  });
  const result = judgeSpec(exampleSpec(), 'podproof run example', rounds);
  const checks = Object.fromEntries(result.checks.map(({ id, verdict }) => [id, verdict]));
  return {
    result,
    played,
    checks,
    summary: [result.verdict, result.comparison, played.filter((name) => name.startsWith('agent')).length],
  };
}

const taking = (...times) => times.map((ms) => outcome('pass', [ms]));
const [PASS, FAIL, DOUBT] = ['pass', 'fail', 'inconclusive'].map((verdict) => outcome(verdict));

describe('playing and judging a spec', () => {
  describe('with no reference', () => {
    it("plays once, and gives the round's verdict with no comparison", async () => {
      for (const verdict of ['pass', 'fail', 'inconclusive']) {
        expect((await judged({ kind: 'none' }, [outcome(verdict)])).summary).to.deep.equal([verdict, undefined, 1]);
      }
    });

    it('says why the reference did not run', async () => {
      const { result } = await judged({ kind: 'none', note: 'It has no proxy.' }, [outcome('pass', [1], { notes: ['Seen.'] })]);
      expect(result.notes).to.deep.equal(['Seen.', 'It has no proxy.']);
    });
  });

  describe('with an agent that is the reference', () => {
    it('plays once, and compares nothing', async () => {
      const { played, summary } = await judged({ kind: 'identical', trusted: true }, [PASS]);
      expect(played).to.deep.equal(['agent-1']);
      expect(summary).to.deep.equal(['pass', undefined, 1]);
    });

    it("doubts the machine when the default reference fails, but fails a user's own", async () => {
      const { result } = await judged({ kind: 'identical', trusted: true }, [FAIL]);
      expect(result.verdict).to.equal('inconclusive');
      expect(result.reason).to.include('default reference failed').and.include('deleted gave fail');
      expect((await judged({ kind: 'identical', trusted: false }, [FAIL])).result.verdict).to.equal('fail');
    });
  });

  describe('against another reference', () => {
    it("stops after two rounds that agree, and keeps both sides' rounds and samples", async () => {
      const { result, played, summary } = await judged(DEFAULT, taking(2000, 2100), taking(2050, 1950));
      expect(summary).to.deep.equal(['pass', 'same', 2]);
      expect(played).to.deep.equal(['agent-1', 'reference-1', 'agent-2', 'reference-2']);
      expect(result.samples).to.deep.equal({ deletionMs: [2000, 2100] });
      expect(result.referenceSamples).to.deep.equal({ deletionMs: [2050, 1950] });
      expect(result.rounds.map(({ side }) => side)).to.deep.equal(['agent', 'agent', 'reference', 'reference']);
    });

    it('fails a clearly slower agent after four rounds, in a check of its own', async () => {
      const { summary, checks } = await judged(DEFAULT, taking(9000), taking(2000));
      expect(summary).to.deep.equal(['fail', 'worse', 4]);
      expect(checks).to.deep.equal({ deleted: 'pass', 'no-slower-than-reference': 'fail' });
    });

    it('passes a clearly faster agent', async () => {
      expect((await judged(DEFAULT, taking(2000), taking(9000))).summary).to.deep.equal(['pass', 'better', 4]);
    });

    it('adds rounds up to the limit while in doubt, and does not fail on doubt', async () => {
      const { summary, checks, result } = await judged(DEFAULT, taking(2000, 9000, 2000, 9000, 2000), taking(2000));
      expect(summary).to.deep.equal(['pass', 'undetermined', MAX_ROUNDS]);
      expect(checks['no-slower-than-reference']).to.equal('inconclusive');
      expect(summaryOf(result)).to.include('Not compared: deletionMs has too few or too uneven times');
    });

    it('does not pass an agent with a pod that was never deleted, though no check asked for it', async () => {
      const { result } = await judged(DEFAULT, [outcome('pass', [100], { partialSamples: ['deletionMs'] })], taking(2000));
      expect(result).to.include({ verdict: 'inconclusive', reason: "Not compared: one of the agent's pods was never deleted." });
    });

    it('counts a round once, however many pods it timed', async () => {
      const rounds = [9000, 2000, 9000, 2000, 9000].map((ms) => outcome('pass', Array(50).fill(ms)));
      expect((await judged(DEFAULT, rounds, [outcome('pass', Array(50).fill(2000))])).result.comparison).to.equal('undetermined');
    });

    it('lets the worst of several samples decide', async () => {
      const timed = (deletion, recovery) => [
        outcome('pass', [], { samples: { deletionMs: [deletion], recoveryMs: [recovery] } }),
      ];
      expect((await judged(DEFAULT, timed(2000, 9000), timed(9000, 2000))).summary).to.deep.equal(['fail', 'worse', 4]);
    });

    it('does not compare a sample that lacks the pods which never went', async () => {
      const stuck = outcome('fail', [100], { partialSamples: ['deletionMs'] });
      expect((await judged(DEFAULT, [stuck], taking(9000))).summary).to.deep.equal(['fail', 'undetermined', 1]);
    });

    it('does not let another round cure a failure', async () => {
      for (const rounds of [
        [FAIL, PASS],
        [PASS, FAIL],
        [FAIL, DOUBT],
      ]) {
        const { result, checks } = await judged(DEFAULT, rounds, [PASS]);
        expect([result.verdict, checks.deleted]).to.deep.equal(['fail', 'fail']);
      }
    });

    it('stops, inconclusive, when the default reference fails', async () => {
      for (const round of [PASS, FAIL]) {
        const { result, played } = await judged(DEFAULT, [round], [FAIL]);
        expect(result.verdict).to.equal('inconclusive');
        expect(result.reason).to.include('default reference failed');
        expect(played).to.have.length(2);
      }
    });

    it("judges the agent all the same when a user's reference fails, and notes it", async () => {
      const slow = outcome('fail', [60_000]);
      const { result, summary } = await judged(USERS, [PASS], [slow]);
      expect(summary).to.deep.equal(['pass', 'better', 4]);
      expect(result.notes.join()).to.include('The reference fails this spec');
      expect((await judged(USERS, [slow], [slow])).result.verdict).to.equal('fail');
    });

    it('does not pass an agent whose reference could not be run, but does fail one', async () => {
      const { result } = await judged(DEFAULT, [PASS], [DOUBT]);
      expect(result.verdict).to.equal('inconclusive');
      expect(result.reason).to.include('The reference could not be run. The cluster did not come up.');
      expect((await judged(DEFAULT, [FAIL], [DOUBT])).result.verdict).to.equal('fail');
    });

    it('stops when the agent could not be judged, and claims nothing of its speed', async () => {
      const { result, summary, checks } = await judged(DEFAULT, [DOUBT], [PASS]);
      expect(summary).to.deep.equal(['inconclusive', 'undetermined', 1]);
      expect(result.reason).to.equal('The cluster did not come up.');
      expect(checks).not.to.have.property('no-slower-than-reference');
    });
  });

  describe('with a relative check', () => {
    const reporting = (verdicts) =>
      verdicts.map((each) => outcome('pass', [2000], { checks: [check('deleted', 'pass'), check('reported', each)] }));

    for (const [agent, reference, expected] of [
      [['fail', 'fail'], ['pass', 'pass'], 'fail'],
      [['pass', 'pass'], ['fail', 'fail'], 'pass'],
      [['fail', 'pass'], ['pass', 'pass'], 'pass'],
      [['fail', 'fail'], ['pass', 'fail'], 'pass'],
    ]) {
      it(`gives ${expected} for ${agent.join(', ')} against ${reference.join(', ')}`, async () => {
        const { result, checks } = await judged(DEFAULT, reporting(agent), reporting(reference));
        expect([result.verdict, checks.reported]).to.deep.equal([expected, expected]);
      });
    }

    it('gives no judgement where either side could not judge it', async () => {
      for (const [agent, reference] of [
        [
          ['fail', 'inconclusive'],
          ['pass', 'pass'],
        ],
        [
          ['fail', 'fail'],
          ['pass', 'inconclusive'],
        ],
      ])
        expect((await judged(DEFAULT, reporting(agent), reporting(reference))).result.verdict).to.equal('inconclusive');
    });

    it('leaves it out where the reference did not run it', async () => {
      for (const use of [{ kind: 'none' }, { kind: 'identical', trusted: true }, DEFAULT]) {
        const { result, checks } = await judged(use, reporting(['fail']), [PASS]);
        expect(result.verdict).to.equal('pass');
        expect(checks).not.to.have.property('reported');
      }
    });
  });

  it('gives a valid result whose verdict its rounds and checks bear out', async () => {
    const round = fc.tuple(
      fc.constantFrom(...Array(8).fill('pass'), 'fail', 'inconclusive'),
      fc.array(fc.nat(9000), { maxLength: 2 }),
    );
    const script = fc.array(
      round.map((each) => outcome(...each)),
      { minLength: 1, maxLength: MAX_ROUNDS },
    );
    const property = fc.asyncProperty(fc.constantFrom(DEFAULT, USERS), script, script, async (use, agent, reference) => {
      const { result, played, checks } = await judged(use, agent, reference);
      const verdictsOf = (side) => result.rounds.filter((round) => round.side === side).map(({ verdict }) => verdict);
      runSchema.parse(run([result]));
      expect(result.rounds)
        .to.have.length(played.length)
        .and.have.length.at.most(2 * MAX_ROUNDS);
      if (result.verdict !== 'fail') expect(result.reason !== undefined).to.equal(result.verdict === 'inconclusive');
      if (result.verdict === 'fail') expect(Object.values(checks)).to.include('fail');
      if (result.verdict === 'pass') expect(new Set([...verdictsOf('agent'), checks.deleted])).to.have.all.keys('pass');
      if (use.trusted && verdictsOf('reference').includes('fail')) expect(result.verdict).to.equal('inconclusive');
    });
    await fc.assert(property, SEEDED);
  });
});
