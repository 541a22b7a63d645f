import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { failedIds } from '../../lib/judge/result-queries.ts';
import { startLiveCluster } from './live-cluster.ts';
import { describeNative, podproof, resultsIn, scratchFolder, until } from './support.ts';

const AFFECTED = { kubelet: '1.25.3', runtime: 'containerd@1.6.20' };

describeNative('the existing provider, with a label selector @nightly', () => {
  const scratch = scratchFolder();

  it('judges one node of each kind, and is not green for a kind that it cannot judge', async () => {
    const cluster = await startLiveCluster(AFFECTED);
    try {
      const { status } = await cluster.core.readNode({ name: 'node' });
      const addNode = (name, nodeInfo) =>
        cluster.core.createNode({ body: { metadata: { name, labels: { 'kubernetes.io/os': 'linux' } }, status: { nodeInfo } } });
      const run = async (selector) => (await cluster.runAs('bound', scratch.dir, ['deleted-pod-terminal-phase'], selector)).run;

      await addNode('alike-and-down', status.nodeInfo);
      const { exitCode, all } = await run('kubernetes.io/os=linux');
      expect(exitCode, all).to.equal(1);
      expect(all).to.include('on the node node, for itself and 1 more like it');
      const { rows } = JSON.parse(readFileSync(join(scratch.dir, 'out', 'matrix.json'), 'utf8'));
      expect(rows.map(({ cells }) => cells.map(({ failed }) => failed))).to.eql([[['phase-is-terminal']]]);

      await addNode('other-and-down', { ...status.nodeInfo, osImage: 'Another' });
      for (const [selector, words] of [
        ['kubernetes.io/os=linux', 'other-and-down is not Ready'],
        ['pool=none', 'matches pool=none'],
      ]) {
        const refused = await run(selector);
        expect([refused.exitCode, refused.all.includes(words)], refused.all).to.eql([2, true]);
      }
    } finally {
      await cluster.stop();
    }
  });
});

describeNative('the existing provider, on a kubelet with a bug', () => {
  const scratch = scratchFolder();
  let cluster, core;
  before(async () => ({ core } = cluster = await startLiveCluster(AFFECTED, ['node'])));
  after(() => cluster?.stop());

  const runAs = (name, ...specs) => cluster.runAs(name, scratch.dir, specs);
  const pods = async () => (await core.listPodForAllNamespaces()).items;
  const namespaces = async () =>
    (await core.listNamespace({ labelSelector: 'podproof/run' })).items.map(({ metadata }) => metadata);
  // With no controller manager, a deleted namespace stays Terminating.
  const leftBehind = async () => [
    ...(await pods()),
    ...(await namespaces()).filter(({ deletionTimestamp }) => !deletionTimestamp),
    ...readdirSync(scratch.dir).filter((name) => name.startsWith('podproof-')),
  ];

  it('finds the bug with just the documented rights, under restricted, and leaves nothing @nightly', async () => {
    const { token, run } = await runAs('bound', 'deleted-pod-terminal-phase', 'exec-probe-timeout', 'ready-before-started');
    const { exitCode, all } = await run;
    expect(exitCode, all).to.equal(1);
    const { results: ran, agent } = resultsIn(join(scratch.dir, 'out'));
    expect(Object.fromEntries(ran.map(({ spec, checks }) => [spec, failedIds(checks)]))).to.eql({
      'deleted-pod-terminal-phase': ['phase-is-terminal'],
      'exec-probe-timeout': [],
      'ready-before-started': [],
    });
    expect(ran.map(({ verdict }) => verdict)).to.have.members(['fail', 'pass', 'pass']);
    expect(agent.kubelet.version).to.equal('1.25.3');
    expect((await namespaces()).map(({ labels }) => labels['pod-security.kubernetes.io/enforce'])).to.eql(
      ran.map(() => 'restricted'),
    );
    expect(await leftBehind()).to.eql([]);
    for (const file of ['results.json', 'index.html', ran[0].rounds[0].recording])
      expect(readFileSync(join(scratch.dir, 'out', file), 'utf8')).to.not.include(token);
  });

  it('leaves to clean what a killed run made @nightly', async () => {
    const { run } = await runAs('bound', 'deleted-pod-terminal-phase');
    await until(async () => run.exitCode !== null || (await pods()).some(({ status }) => status.phase === 'Running'));
    run.kill('SIGKILL');
    await run;
    expect(await pods()).to.not.be.empty;
    const { exitCode, all } = await podproof(scratch.dir, ['clean']);
    expect([exitCode, await leftBehind()], all).to.eql([0, []]);
  });

  it('names the rights that a user lacks', async () => {
    const { exitCode, all } = await (await runAs('unbound')).run;
    expect(exitCode).to.equal(2);
    expect(all).to.include('forbids this user to create namespaces, get namespaces');
  });
});
