import { resolve } from 'node:path';
import { expect } from 'chai';
import { answerForAll, answerForSpec } from '../../../lib/cli/mocha/answers.ts';
import { result, run } from '../verdict/examples.ts';

const FILE = '/package/suites/a.spec.ts';
const answer = (each, policy = {}): any => answerForSpec(run([each], policy), FILE, '/out/a');

describe("a verdict in mocha's terms", () => {
  it('passes only for a pass, and a known failure fails under strict', () => {
    const verdicts = ['pass', 'known', 'skipped', 'fail', 'inconclusive'] as const;
    expect(verdicts.map((verdict) => answer(result(verdict)).state)).to.eql(['passed', 'pending', 'pending', 'failed', 'failed']);
    expect(answer(result('known'), { strict: true }).state).to.equal('failed');
  });

  it("gives expected, seen, the agent and the report, and the spec's file for a check with no line", () => {
    const { failure } = answer(result('fail'));
    expect(failure).to.include({ expected: 'deleted within 10 s', actual: 'deleted after 59.9 s' });
    for (const words of [failure.expected, failure.actual, 'kubelet 1.20.1', '/out/a/index.html'])
      expect(failure.message).to.include(words);
    expect(failure.frames).to.eql([`fail-spec (${FILE}:1:1)`]);
  });

  it("has a frame for each failed check's line, in the catalogue or in a user's helper", () => {
    const [check] = result('fail').checks;
    const checks = [
      check,
      { ...check, id: 'own', location: 'suites/a.spec.ts:41' },
      { ...check, id: 'helped', location: 'b.ts:7' },
    ];
    expect(answer(result('fail', { checks })).failure.frames).to.eql([`own (${FILE}:41:1)`, `helped (${resolve('b.ts')}:7:1)`]);
  });

  it('gives the reason why nothing could be judged', () => {
    expect(answer(result('inconclusive')).failure.message).to.include('Why it is inconclusive.');
  });

  it('fails a run in which every spec was skipped, and no other with a skip', () => {
    const stateOf = (...verdicts) => answerForAll(verdicts.map((verdict) => run([result(verdict)]))).state;
    expect([stateOf('skipped', 'skipped'), stateOf('skipped', 'pass'), stateOf()]).to.eql(['failed', 'passed', 'passed']);
  });
});
