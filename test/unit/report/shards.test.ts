import { expect } from 'chai';
import { matrixTable } from '../../../lib/report/formats/matrix-table.ts';
import { joinShards } from '../../../lib/report/store/shards.ts';
import { matrixOf } from '../../../lib/report/write-matrix.ts';
import { exitCodeOfAll } from '../../../lib/judge/verdict/policy.ts';
import { headlineOf } from '../../../lib/report/headline.ts';
import { runSchema } from '../../../lib/judge/results.ts';
import { agent, result, run } from '../verdict/examples.ts';

const plan = [['a', 'b'], ['c'], ['d']];

function shard(index, verdict = 'pass', overrides = {}) {
  const results = plan[index - 1].map((spec) => result(verdict, { spec }));
  const files = new Map([
    [`specs/${plan[index - 1][0]}/log`, 'log'],
    ['allure/index.html', 'allure'],
  ]);
  return { run: run(results, { shard: { index, plan }, required: plan[index - 1], ...overrides }), files };
}

describe('joinShards', () => {
  it('makes one run of them, which can be read again', () => {
    const { saved, remarks } = joinShards([shard(3), shard(1), shard(2)]);
    expect(saved).to.have.length(1);
    expect(remarks).to.eql([]);
    const read = runSchema.parse(JSON.parse(saved[0].json));
    expect(read.results.map(({ spec }) => spec)).to.eql(['a', 'b', 'c', 'd']);
    expect(read)
      .to.deep.include({ required: ['a', 'b', 'c', 'd'] })
      .and.not.have.property('shard');
    expect([...saved[0].files.keys()]).to.include.members(['specs/a/log', 'specs/d/log', 'allure/shard-2.html']);
    expect(exitCodeOfAll([read])).to.equal(0);
  });

  it('names a missing shard, whose specs are inconclusive', () => {
    const { saved, remarks } = joinShards([shard(2), shard(3)]);
    expect(remarks).to.eql(['Shard 1 of 3 is missing for kubelet 1.20.1 on containerd 1.7.24. It has a, b.']);
    expect(saved[0].run.results.map(({ verdict }) => verdict)).to.eql(['inconclusive', 'inconclusive', 'pass', 'pass']);
    expect(headlineOf(saved[0].run)).to.equal('2 of 4 specs ran: 2 inconclusive, 2 pass.');
    expect(exitCodeOfAll([saved[0].run])).to.equal(3);
  });

  it('takes the later of two copies, and says so', () => {
    const later = shard(2, 'fail', { startedAt: '2025-03-05T00:00:00.000Z' });
    const { saved, remarks } = joinShards([shard(1), later, shard(2), shard(3)]);
    expect(remarks[0]).to.include('Shard 2 of 3 was given 2 times');
    expect(exitCodeOfAll([saved[0].run])).to.equal(1);
  });

  it("fills no gap with another agent's shard, and leaves whole runs alone", () => {
    const patched = { ...agent('1.20.1'), kubelet: { ...agent('1.20.1').kubelet, sha256: 'c3' } };
    const whole = { run: run([result('pass')]) };
    const { saved, remarks } = joinShards([shard(1), shard(2), shard(3, 'pass', { agent: patched }), whole]);
    expect(saved).to.have.length(3).and.include(whole);
    expect(remarks).to.have.length(3);
  });

  it("lets no pass under another profile stand for a shard's failure", () => {
    const under = (profile) => ({ ...agent(), label: `${agent().label}, as in ${profile}` });
    const mended = shard(1, 'pass', { agent: under('remedy.yaml'), startedAt: '2025-03-05T00:00:00.000Z' });
    const { saved } = joinShards([shard(1, 'fail', { agent: under('node.yaml') }), mended]);
    expect(saved.map(({ run }) => run.results[0].verdict)).to.eql(['fail', 'pass']);
  });

  it('joins shards whose machines have the same kubelet at different paths', () => {
    const shards = [1, 2, 3].map((index) => shard(index, 'pass', { agent: agent(`/runner-${index}/kubelet`) }));
    expect(joinShards(shards).saved).to.have.length(1);
  });

  it('refuses a shard that is beyond its plan', () => {
    expect(runSchema.safeParse(run([], { shard: { index: 4, plan } })).success).to.equal(false);
  });
});

describe('a matrix', () => {
  const column = (kubelet, ...verdicts) => ({
    name: kubelet,
    run: run(
      verdicts.map((verdict, index) => result(verdict, { spec: `spec-${index}` })),
      { agent: agent(kubelet) },
    ),
  });
  const columns = [column('1.20.1', 'fail', 'skipped'), column('1.34.3', 'pass', 'known')];

  it('is a grid in the terminal', () => {
    expect(
      matrixTable(columns, new Proxy({}, { get: () => String }))
        .split('\n')
        .slice(0, 4),
    ).to.eql(['SPEC    1.20  1.34', '        .1    .3', 'spec-0  ✗     ✓', 'spec-1  –     !']);
  });

  it('has a cell for each column in JSON, with the checks that failed', () => {
    const { columns: heads, rows } = matrixOf(columns);
    expect(heads.map(({ folder }) => folder)).to.eql(['runs/1.20.1', 'runs/1.34.3']);
    expect(rows[0].cells.map(({ verdict, failed }) => [verdict, failed])).to.eql([
      ['fail', ['deleted-in-time']],
      ['pass', []],
    ]);
  });
});
