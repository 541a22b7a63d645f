import { join } from 'node:path';
import { expect } from 'chai';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { builtImageName } from '../../lib/providers/kind/choose-image.ts';
import { KindCluster } from '../../lib/providers/kind/kind-cluster.ts';
import { startPrivateEngine } from '../../lib/providers/kind/private-engine.ts';
import { describeNative, podproof, resultsIn, scratchFolder } from '../cluster/support.ts';

describeNative('podproof capture, from a kind worker as kubeadm left it', () => {
  const scratch = scratchFolder();
  const { signal } = new AbortController();
  let owner, cluster;

  after(async () => {
    await cluster?.remove();
    await owner?.stop();
  });

  const succeed = async (...args) => {
    const { exitCode, all } = await podproof(scratch.dir, args, owner.engine.env);
    expect(exitCode, all).to.equal(0);
  };
  const capture = (out) => succeed('capture', '--exec', `docker exec -i ${cluster.workers[0].name}`, '--out', out);
  const verdicts = async (profile, provider, spec) => {
    const flags = ['--agent', `${profile}/profile.yaml`, '--provider', provider, '--reference', 'none', '--out', 'out'];
    const { all } = await podproof(scratch.dir, ['run', spec, ...flags], owner.engine.env);
    return { all, verdicts: [...new Set(resultsIn(join(scratch.dir, 'out')).results.map(({ verdict }) => verdict))] };
  };

  it('gives a profile that passes the core, and one that fails after a setting is broken', async () => {
    const programs = openPrograms();
    owner = await startPrivateEngine(programs, signal);
    await succeed('build-image');
    const [kind, kubernetes] = await Promise.all([programs.resolve({ name: 'kind' }), programs.resolve({ name: 'kubernetes' })]);
    cluster = await KindCluster.reserve(owner.engine, builtImageName(kubernetes.version));
    await cluster.create(join((await programs.install(kind)).binDir, 'kind'), signal);

    await capture('sound');
    await cluster.workers[0].run([
      'sh',
      '-c',
      'printf "\\nfeatureGates: { ExecProbeTimeout: false }\\n" >> /var/lib/kubelet/config.yaml',
    ]);
    await capture('broken');
    const unpin =
      'for image in $(ctr -n k8s.io images list -q); do ctr -n k8s.io images label $image io.cri-containerd.pinned=; done';
    await cluster.workers[0].run(['sh', '-c', unpin]);
    await capture('unpinned');
    await cluster.remove();
    cluster = undefined;

    for (const [profile, provider, spec, verdict] of [
      ['sound', 'native', 'core', 'pass'],
      ['broken', 'native', 'exec-probe-timeout', 'fail'],
      ['unpinned', 'native', 'pause-image-gc', 'fail'],
      ['broken', 'kind', 'exec-probe-timeout', 'fail'],
    ]) {
      const given = await verdicts(profile, provider, spec);
      expect(given.verdicts, given.all).to.eql([verdict]);
    }
  }).timeout(30 * 60_000);
});
