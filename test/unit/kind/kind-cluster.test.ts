import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { parse } from 'yaml';
import { Inconclusive } from '../../../lib/errors.ts';
import { KindCluster, withoutSecrets } from '../../../lib/providers/kind/kind-cluster.ts';
import { KindWorker } from '../../../lib/providers/kind/kind-worker.ts';
import { HANG, rejection, SEEDED, standInEngine, standInMachine } from './stand-ins.ts';

const TOKEN = 'abcdef.0123456789abcdef';

describe('a kind cluster that fails half-way', () => {
  const { script, path } = standInMachine();
  const never = new AbortController().signal;
  const failingKind = () =>
    script('kind', `echo 'Preparing nodes'; echo 'ERROR: kubeadm join --token ${TOKEN} failed' >&2; exit 1`);

  it('gives the command and its output, without the token', async () => {
    const cluster = await KindCluster.reserve(standInEngine(), 'mine:1');
    const message = await rejection(cluster.create(failingKind(), never), Inconclusive);
    for (const part of [
      'exit code 1',
      'kind create cluster',
      '--image=mine:1',
      'Preparing nodes',
      'join --token [token] failed',
    ]) {
      expect(message).to.include(part);
    }
  });

  it('had asked kubeadm for failCgroupV1: false, if it was told to allow cgroup v1', async () => {
    const kind = script(
      'kind',
      `for word; do case $word in --config=*) /bin/cp "\${word#*=}" '${path('given')}';; esac; done; exit 1`,
    );
    const patchesWhen = async (allowsCgroupV1: boolean) => {
      await rejection((await KindCluster.reserve(standInEngine(), 'mine:1', { allowsCgroupV1 })).create(kind, never));
      return parse(readFileSync(path('given'), 'utf8')).kubeadmConfigPatches?.map((patch: string) => parse(patch));
    };
    expect(await patchesWhen(true)).to.eql([{ kind: 'KubeletConfiguration', failCgroupV1: false }]);
    expect(await patchesWhen(false)).to.equal(undefined);
  });

  it("ends with kubeadm's reason, and not with its stack trace", async () => {
    const reason = 'error: error execution phase wait-control-plane: context deadline exceeded';
    const frames = '\ngithub.com/spf13/cobra.(*Command).execute\n\tgithub.com/spf13/cobra@v1.9.1/command.go:1015'.repeat(12);
    const kind = script('kind', `echo '${reason}${frames}'; exit 1`);
    const cluster = await KindCluster.reserve(standInEngine(), 'mine:1');
    expect((await rejection(cluster.create(kind, never))).split('\n').at(-1)).to.equal(reason);
    expect((await cluster.startLogs())['kind.log']).to.include(frames);
  });

  it('has logs to save, though a node is missing, and is then removed whole', async () => {
    const engine = standInEngine(([verb, object]) => {
      if (object.endsWith('-worker')) throw new Error('No such container');
      return { logs: `booted with ${TOKEN}`, ps: 'c0ffee', network: cluster.name }[verb];
    });
    const cluster = await KindCluster.reserve(engine, 'mine:1');
    await rejection(cluster.create(failingKind(), never));
    const logs = await cluster.startLogs();
    expect(logs['kind.log']).to.include('Preparing nodes');
    expect(logs['control-plane.log']).to.include('booted with [token]');
    expect(logs['worker.log']).to.include('No such container');

    await cluster.remove();
    expect(engine.calls.filter((call) => call.includes('rm'))).to.eql([
      ['rm', '--force', '--volumes', 'c0ffee'],
      ['network', 'rm', cluster.name],
    ]);
    expect(existsSync(cluster.state.dir)).to.be.false;
  });

  it('gave kind a labelled network and a kubeconfig of its own', async () => {
    const engine = standInEngine(undefined, { env: { WHICH_ENGINE: 'private' } });
    const cluster = await KindCluster.reserve(engine, 'mine:1');
    const kind = script(
      'kind',
      `printf '%s\\n' "$WHICH_ENGINE on $KIND_EXPERIMENTAL_DOCKER_NETWORK" "$@" > '${path('words')}'; exit 1`,
    );
    await rejection(cluster.create(kind, never));
    const words = readFileSync(path('words'), 'utf8').split('\n');
    expect(words).to.include.members([`private on ${cluster.name}`, `--kubeconfig=${cluster.state.dir}/kubeconfig`, '--retain']);
    expect(engine.calls[0]).to.include.members(['network', 'create', `io.podproof.pid=${process.pid}`, cluster.name]);
  });

  it("has kind use Podman, with the image's stored name, and blames a rootless engine", async () => {
    const engine = standInEngine(([verb]) => (verb === 'image' ? 'localhost/mine:1' : ''), { name: 'podman', rootless: true });
    const cluster = await KindCluster.reserve(engine, 'mine:1');
    const kind = script('kind', 'echo "$KIND_EXPERIMENTAL_PROVIDER on $KIND_EXPERIMENTAL_PODMAN_NETWORK"; exit 1');
    expect(await rejection(cluster.create(kind, never), Inconclusive))
      .to.include(`podman on ${cluster.name}`)
      .and.include('--image=localhost/mine:1')
      .and.include('The engine is rootless');
    expect(cluster.state.label.engine).to.equal('podman');
  });

  it('takes the nodes away from kind on Ctrl-C, and reports the interruption', async () => {
    const kind = script('kind', HANG);
    const engine = standInEngine(([verb]) => (verb === 'rm' ? void rmSync(kind, { force: true }) : 'c0ffee'));
    const cluster = await KindCluster.reserve(engine, 'mine:1');
    const interruption = new AbortController();
    const creating = cluster.create(kind, interruption.signal);
    interruption.abort(new Error('Interrupted.'));
    expect(await rejection(creating)).to.equal('Interrupted.');
    await cluster.remove();
    expect(engine.calls).to.deep.include(['rm', '--force', '--volumes', 'c0ffee']);
  });
});

describe('restarting a kind worker', () => {
  standInMachine();

  it('gives the kubelet the address that the worker came back with', async () => {
    let log = 'Reached target Multi-User System.\n';
    const engine = standInEngine(([verb]) => {
      if (verb === 'restart') log += log;
      return { logs: log, inspect: '10.89.0.14' }[verb];
    });
    const worker = new KindWorker(engine, 'worker');
    worker.baseline = { kubeletArgs: ['--node-ip=10.89.0.3', '--cluster-dns=10.89.0.3'] };
    await worker.restart(new AbortController().signal);
    expect(worker.baseline.kubeletArgs).to.eql(['--node-ip=10.89.0.14', '--cluster-dns=10.89.0.3']);
  });
});

describe("secrets in kind's output", () => {
  const prose = fc.stringMatching(/^[A-Za-z0-9 :=\n-]{0,30}$/);

  it('hides any bootstrap token, and nothing around it', () => {
    const property = fc.property(prose, fc.stringMatching(/^[a-z0-9]{6}\.[a-z0-9]{16}$/), prose, (before, token, after) => {
      expect(withoutSecrets(`${before}"${token}" ${token}\n${after}`)).to.equal(`${before}"[token]" [token]\n${after}`);
    });
    fc.assert(property, SEEDED);
  });

  it("hides any user and password in a proxy's address", () => {
    const property = fc.property(prose, fc.stringMatching(/^[\w.]{1,12}:[\w@%!$&*+:.-]{1,40}$/), (before, credentials) => {
      const line = (secret) => `${before} -e HTTPS_PROXY=http://${secret}@proxy.example:3128 -e NO_PROXY=a`;
      expect(withoutSecrets(line(credentials))).to.equal(line('[credentials]'));
    });
    fc.assert(property, SEEDED);
  });

  it('leaves addresses and digests alone', () => {
    const text = `https://podproof-a1-control-plane:6443/healthz kindest/node:v1.34.3@sha256:${'0a'.repeat(32)}`;
    expect(withoutSecrets(text)).to.equal(text);
  });
});
