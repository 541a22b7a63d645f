import { cpSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { report } from '../../../lib/cli/commands/report.ts';
import { baseline } from '../../../lib/cli/commands/baseline.ts';
import { judge } from '../../../lib/cli/commands/judge.ts';
import { run as runCommand } from '../../../lib/cli/commands/run.ts';
import { chooseSpecs, codeWithoutRerun } from '../../../lib/cli/choose-specs.ts';
import { underBaseline } from '../../../lib/judge/verdict/baseline.ts';
import { exitCodeOf } from '../../../lib/judge/verdict/policy.ts';
import { judgeAgain } from '../../../lib/judge/verdict/saved.ts';
import { rejection, scratch, SEEDED } from '../../fixtures/support.ts';
import { saveRun } from '../report/save-run.ts';
import { agent, result, run } from '../verdict/examples.ts';

const [A, B, C] = ['slow-deletion', 'pause-image-gc', 'static-pod-readd'];
const CHECK = 'deleted-in-time';
const ids = ({ specs }) => specs.map(({ id }) => id);

describe('a second command on a run', () => {
  const { path, file } = scratch();
  const { log, error } = console;
  beforeEach(() => Object.assign(console, { log() {}, error() {} }));
  afterEach(() => Object.assign(console, { log, error }));
  const saved = (name, results, more = {}) => saveRun(path(name), run(results, more));
  const out = () => path('out');

  it('is never greener, whatever the run, where it brings no evidence and no other terms', () => {
    const verdicts = fc.constantFrom('pass', 'pass', 'known', 'skipped', 'fail', 'inconclusive');
    const runs = fc
      .record({
        verdicts: fc.tuple(verdicts, verdicts),
        regressions: fc.constantFrom(undefined, [], [CHECK], ['node-starts']),
        expires: fc.constantFrom(undefined, '2020-01-01', '2999-01-01'),
        terms: fc.record(
          { strict: fc.boolean(), failOn: fc.constant('regression'), required: fc.subarray([A, B]) },
          { requiredKeys: [] },
        ),
      })
      .map(({ verdicts, regressions, expires, terms }) => {
        const accepting = expires && {
          file: 'b',
          accepted: [{ spec: A, check: CHECK, expires }],
          ran: [A, B],
          today: '2027-01-01',
        };
        const results = verdicts.map((verdict, index) => result(verdict, { spec: [A, B][index], regressions, complete: true }));
        return run(
          results.map((each) => underBaseline(each, accepting)),
          terms,
        );
      });
    const greenness = (code) => [1, 3, 0].indexOf(code);
    const property = fc.property(runs, fc.constantFrom({}, { strict: true }, { failOn: 'any' }), (first, terms) => {
      const again = judgeAgain(first, terms);
      expect(greenness(exitCodeOf(again))).to.be.at.most(greenness(exitCodeOf(first)));
      expect(exitCodeOf(judgeAgain(again, {}))).to.equal(exitCodeOf(again));
    });
    fc.assert(property, { ...SEEDED, numRuns: 3000 });
  });

  it('plays again a spec that was asked for and skipped, and no baseline accepts the skip', async () => {
    const dir = await saved('first', [result('skipped', { spec: A }), result('pass', { spec: B })], { required: [A, B] });
    const choice = await chooseSpecs('run', [], { rerunFailed: dir });
    expect([ids(choice), choice.required]).to.eql([[A], [A]]);
    expect(await baseline([dir], { out: path('b.yaml') })).to.equal(3);
    expect(await judge([dir], { baseline: path('b.yaml'), out: out() })).to.equal(3);
    expect(await report([dir], { out: path('merged') })).to.equal(3);
  });

  it("gives the run's own code where --rerun-failed finds nothing to play", async () => {
    const rerun = (dir, names = []) => runCommand(names, { provider: 'native', rerunFailed: dir, out: out() });
    expect(await rerun(await saved('passed', [result('pass', { spec: A })]))).to.equal(0);
    expect(await rerun(await saved('cut', [result('pass', { spec: A })], { interrupted: true }))).to.equal(3);
    expect(await rerun(await saved('none', [result('skipped', { spec: A })]))).to.equal(3);
    expect(await rerun(await saved('failed', [result('fail', { spec: A }), result('pass', { spec: B })]), [B])).to.equal(1);
  });

  it('still owes a failed spec that the names leave out, in each shard', async () => {
    const rerunFailed = await saved(
      'first',
      [A, B, C].map((spec) => result('fail', { spec })),
    );
    for (const index of [1, 2]) {
      const choice = await chooseSpecs('run', [], { rerunFailed, skip: [C], shard: { index, count: 2 } });
      expect(choice.owed).to.have.members([...ids(choice), C]);
      expect(codeWithoutRerun(choice, {})).to.equal(undefined);
      expect(exitCodeOf(run([result('pass', { spec: ids(choice)[0] })], { required: choice.required }))).to.equal(3);
    }
  });

  it('stays strict', async () => {
    const dir = await saved('first', [result('known', { spec: A })], { strict: true });
    expect((await chooseSpecs('run', [], { rerunFailed: dir })).strict).to.equal(true);
    expect(await judge([dir], { out: out() })).to.equal(1);
    expect(await judge([dir], { baseline: file('b.yaml', 'accepted: []'), out: out() })).to.equal(1);
  });

  it('is not green under a baseline whose entry has expired, though it writes that baseline', async () => {
    file('b.yaml', `accepted:\n- { spec: ${A}, check: ${CHECK}, expires: 2020-01-01 }`);
    expect(
      await baseline([await saved('first', [result('fail', { spec: A, complete: true })])], { out: path('b.yaml') }),
    ).to.equal(1);
  });

  describe('in shards', () => {
    const shards = () =>
      Promise.all(
        [result('pass', { spec: A }), result('fail', { spec: B, complete: true })].map((each, index) =>
          saved(`shard-${index + 1}`, [each], { shard: { index: index + 1, plan: [[A], [B]] } }),
        ),
      );

    it('is not green on a part of them', async () => {
      const [first] = await shards();
      const codes = [
        await report([first], { out: out() }),
        await judge([first], { out: path('judged') }),
        await baseline([first], { out: path('b.yaml') }),
      ];
      expect(codes).to.eql([3, 3, 3]);
      expect(ids(await chooseSpecs('run', [], { rerunFailed: out() }))).to.eql([B]);
    });

    it('takes neither the run, a copy, a shard nor the merged report for its reference', async () => {
      const dirs = await shards();
      await report(dirs, { out: path('merged') });
      cpSync(path('merged'), path('copy'), { recursive: true });
      for (const reference of [dirs[1], path('merged'), path('copy')]) {
        const { message } = await rejection(judge(dirs, { reference, failOn: 'regression', out: out() }));
        expect(message).to.include('the very run that is judged');
      }
    });
  });

  it('lets no failure through as no regression, where the agent was its own reference', async () => {
    const dir = await saved('first', [result('fail', { spec: A, regressions: [] })], { agent: agent(), reference: agent() });
    expect(await judge([dir], { failOn: 'regression', out: out() })).to.equal(3);
  });
});
