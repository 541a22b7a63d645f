import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { readBaseline } from '../../../lib/report/store/baseline-file.ts';
import { baseline } from '../../../lib/cli/commands/baseline.ts';
import { judge } from '../../../lib/cli/commands/judge.ts';
import { sideFrom } from '../../../lib/cli/commands/upgrade.ts';
import { upgradeScreen } from '../../../lib/report/formats/upgrade.ts';
import { exitCodeOf } from '../../../lib/judge/verdict/policy.ts';
import { combineRepeats } from '../../../lib/judge/verdict/combine.ts';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { rejection, scratch } from '../../fixtures/support.ts';
import { saveRun } from '../report/save-run.ts';
import { agent, result, run } from '../verdict/examples.ts';

/** A spec whose checks `a` and `b` gave these verdicts. */
const gave = (spec, a, b = 'pass', more = {}) => {
  const verdict = [a, b].includes('fail') ? 'fail' : 'pass';
  return result(verdict, { spec, checks: [check('a', a), check('b', b)], complete: true, ...more });
};

describe('a baseline', () => {
  const { path, file, read } = scratch();
  let printed: string[];
  const quietly = async (command) => {
    const log = console.log;
    printed = [];
    console.log = (line) => printed.push(line);
    return command().finally(() => (console.log = log));
  };
  const saved = (name, results) => saveRun(path(name), run(results));
  const accept = async (...results) => quietly(async () => baseline([await saved('first', results)], { out: path('b.yaml') }));
  const gate = async (results, options = {}) =>
    quietly(async () => judge([await saved('next', results)], { baseline: path('b.yaml'), out: path('out'), ...options }));

  it('accepts the failures of today, and no other', async () => {
    expect(await accept(gave('x', 'fail'), gave('y', 'pass'), result('known'))).to.equal(0);
    expect(readBaseline(path('b.yaml')).accepted.map(({ spec, check }) => [spec, check])).to.eql([['x', 'a']]);
    expect(await gate([gave('x', 'fail'), gave('y', 'pass')], { summary: path('summary.md') })).to.equal(0);
    expect(read('out/junit.xml')).to.include('failures="0"').and.include('The baseline accepts this failure');
    expect(read('summary.md')).to.include('! accepted');
    expect(await gate([gave('x', 'fail', 'fail')])).to.equal(1);
    expect(await gate([gave('x', 'fail'), gave('y', 'fail')])).to.equal(1);
  });

  it('accepts nothing that was not judged whole, and no skip of a spec that ran', async () => {
    expect(await accept(gave('x', 'fail'), gave('z', 'fail', 'pass', { complete: false }), result('inconclusive'))).to.equal(3);
    expect(read('b.yaml')).not.to.include('spec: z');
    const inconclusive = result('inconclusive', { spec: 'x' });
    for (const other of [
      gave('x', 'fail', 'pass', { complete: undefined }),
      inconclusive,
      combineRepeats([gave('x', 'fail'), inconclusive]),
      result('skipped', { spec: 'z' }),
    ])
      expect(await gate([other, gave('y', 'pass')]), other.verdict).to.equal(3);
    expect(await gate([result('skipped', { spec: 'new' }), gave('y', 'pass')])).to.equal(0);
  });

  it('stops accepting after the day on which an entry expires', async () => {
    const today = new Date().toISOString().slice(0, 10);
    for (const [expires, code] of [
      [`${Number(today.slice(0, 4)) + 1}-01-01`, 0],
      ['2020-01-01', 1],
    ]) {
      file('b.yaml', `\ufeffaccepted:\r\n- { spec: x, check: a, expires: ${expires} }\r\n`);
      expect(await gate([gave('x', 'fail')])).to.equal(code);
    }
    expect(printed.join()).to.include('entries that have expired: x (a)');
  });

  it('names the entries that now pass, and is updated with its comments and reasons', async () => {
    await accept(gave('x', 'fail'), gave('y', 'fail'), gave('other', 'fail'));
    const edited = readFileSync(path('b.yaml'), 'utf8').replace('  - spec: y', '  # See the ticket.\n  - spec: y');
    writeFileSync(path('b.yaml'), edited.replaceAll(/reason:.*/g, 'reason: We wait # for the vendor'));
    const next = [gave('x', 'pass'), gave('y', 'fail', 'fail')];
    await gate(next);
    expect(printed.join()).to.include('now pass, which podproof baseline removes: x (a)');
    await accept(...next);
    expect(readBaseline(path('b.yaml')).accepted.map(({ spec, check }) => `${spec} ${check}`)).to.eql(['y a', 'other a', 'y b']);
    expect(read('b.yaml'))
      .to.include('# See the ticket.')
      .and.include('We wait # for the vendor')
      .and.include('# The failures that');
  });

  it('is refused with the line of its flaw, and then not written', async () => {
    for (const [text, words] of [
      ['accepted:\n- spec: x\n  check: a\n  expires: 01/02/2027', 'line 4, expires: Expected a day as year-month-day'],
      ['accepted:\n- spec: x', 'line 2, check'],
      ['accepted:\n- spec: x\n  check: a\n  expiry: 2020-01-01', 'expiry'],
      ['kubelet: { version: 1.30 }', 'kubelet'],
    ]) {
      file('b.yaml', text);
      expect((await rejection(accept(gave('x', 'fail')))).message).to.include(words);
      expect(read('b.yaml')).to.equal(text);
    }
    expect(() => readBaseline(path('none.yaml'))).to.throw('does not exist');
  });

  describe('or another saved run', () => {
    const against = async (then, now) =>
      gate(now, { baseline: undefined, reference: await saved('then', then), failOn: 'regression' });

    it('lets through only what that run failed too, and says what is fixed', async () => {
      expect(await against([gave('x', 'fail'), gave('y', 'fail')], [gave('x', 'fail'), gave('y', 'pass')])).to.equal(0);
      expect(printed.join()).to.include('passes what the reference fails: y (a)');
      expect(await against([gave('x', 'fail')], [gave('x', 'fail', 'fail')])).to.equal(1);
      expect(await against([gave('x', 'pass')], [gave('x', 'fail', 'pass', { verdict: 'known' })])).to.equal(1);
    });

    it('judges nothing by a spec that either run lacks, and never by times', async () => {
      expect(await against([gave('y', 'pass')], [gave('x', 'fail')])).to.equal(3);
      expect(await against([gave('x', 'pass')], [result('skipped', { spec: 'x' }), gave('y', 'pass')])).to.equal(3);
      const timed = (ms) => [gave('x', 'pass', 'pass', { samples: { deletionMs: [ms] } })];
      expect(await against(timed(1000), timed(9000))).to.equal(0);
      expect(read('out/index.html')).to.include('9 s, and 1 s in the other run');
    });

    it('never writes over either', async () => {
      expect((await rejection(gate([gave('x', 'pass')], { baseline: undefined, out: path() }))).message).to.include(
        'would replace',
      );
    });
  });
});

describe('an upgrade', () => {
  const round = (side, verdict, more = {}) =>
    outcome(verdict, [], { samples: {}, round: { side, durationMs: 1, logs: [] }, ...more });
  const unstarted = (side) =>
    round(side, 'inconclusive', {
      checks: [],
      round: { side, durationMs: 1, logs: [], notStarted: 'It said: unknown flag: --old.' },
    });
  const upgraded = (pairs, more = {}) =>
    run(
      Object.entries<any>(pairs).map(([id, [before, after]]) =>
        judgeSpec(exampleSpec({ id, relative: [] }), '', {
          use: { kind: 'other', trusted: false },
          agent: [after],
          reference: [before],
        }),
      ),
      { failOn: 'regression', ...more },
    );
  const pair = (before, after) => [round('reference', before), round('agent', after)];

  it('says what it breaks, drops, fixes and leaves broken', () => {
    const having = (...notInEffect) => ({ ...agent(), configuration: { overridden: [], confirmed: 1, notInEffect } });
    const sides = { reference: having('kubelet.typo'), agent: having('kubelet.typo', 'kubelet.gone') };
    const saved = upgraded({ broken: pair('pass', 'fail'), fixed: pair('fail', 'pass'), stays: pair('fail', 'fail') }, sides);
    expect(upgradeScreen(saved).split('\n\n').slice(1, 7)).to.eql([
      'It breaks:\n  broken: deleted gave fail',
      'It changes: not compared',
      'It makes slower: not compared',
      'Of your settings, it no longer takes:\n  kubelet.gone',
      `It fixes:\n  fixed: ${saved.results[1].title}`,
      'It leaves broken:\n  stays: deleted',
    ]);
    expect([exitCodeOf(saved), exitCodeOf(upgraded({ stays: pair('fail', 'fail') }))]).to.eql([1, 0]);
  });

  it('does not say that it leaves broken what only the new side met', () => {
    const checks = [{ id: 'nothing-left-behind', verdict: 'fail', causes: ['a-bug'] }];
    const rounds = [{ side: 'reference', verdict: 'pass' }];
    expect(upgradeScreen(run([result('known', { checks, rounds, regressions: [] })], { failOn: 'regression' })))
      .to.include('It leaves broken: nothing')
      .and.include('run upgrade a-bug');
  });

  it('calls nothing no slower but the specs whose times it compared', () => {
    const timed = (comparison, more = {}) =>
      result('pass', { spec: comparison, comparison, referenceSamples: { ms: [1] }, ...more });
    const slower = (...results) => upgradeScreen(run(results, { failOn: 'regression' })).split('\n\n')[3];
    expect(slower(timed('same'), timed('undetermined'), result('pass'))).to.match(/nothing of what was timed: same$/);
    expect(slower(timed('undetermined'), timed('same', { referenceSamples: undefined }))).to.equal(
      'It makes slower: not compared',
    );
    expect(upgradeScreen(run([result('inconclusive')]))).to.include('It breaks: not judged');
  });

  it('tells first of a side that does not start, and fails if that is the new one alone', () => {
    const cases = [
      [round('reference', 'pass'), unstarted('agent')],
      [unstarted('reference'), round('agent', 'pass')],
      [unstarted('reference'), unstarted('agent')],
    ].map((sides) => upgraded({ a: sides }));
    expect(cases.map(exitCodeOf)).to.eql([1, 3, 3]);
    expect(upgradeScreen(cases[0]).split('\n\n')[1]).to.equal('The new side does not start. It said: unknown flag: --old.');
    expect(upgradeScreen(cases[1])).to.include('The old side does not start');
  });

  it('takes each side as a version, a profile or a node image', () => {
    const kinds = ['v1.31.4+k3s1', 'containerd@2.1', 'node.yaml', 'systemd', 'kindest/node:v1.34.3'].map(
      (text) => Object.keys(sideFrom(text, undefined))[0],
    );
    expect(kinds).to.eql(['kubelet', 'runtime', 'agent', 'agent', 'nodeImage']);
    expect(() => sideFrom('node.yaml', 'other.yaml')).to.throw('Leave one out');
    expect(() => sideFrom('latest', undefined)).to.throw('is no version');
  });
});
