import { expect } from 'chai';
import { type Agent, parseKubelet, parseRuntime } from '../../../lib/agent/agent.ts';
import { referenceAgent } from '../../../lib/agent/profile.ts';
import { resolveAgent } from '../../../lib/agent/resolve.ts';
import { containerdSuits, etcdFor } from '../../../lib/agent/programs/known.ts';
import { cgroupVersion } from '../../../lib/providers/native/cgroups.ts';
import { installAgent, releasesFor } from '../../../lib/providers/native/native-agent.ts';
import { rejection, scratch } from '../../fixtures/support.ts';
import { programsWith } from './stand-in-programs.ts';

const KUBERNETES = ['1.31.4', '1.35.8', '1.36.4', '1.37.3', '1.99.0'];
const EVERYTHING = programsWith({ kubernetes: KUBERNETES, containerd: ['2.1.9', '2.2.7', '2.3.4', '2.99.0'], etcd: ['3.5.30'] });

const asked = (kubelet: string, runtime?: string): Agent => ({
  kubelet: parseKubelet(kubelet),
  ...(runtime && { runtime: parseRuntime(runtime) }),
});

describe('pairing a native kubelet with a runtime', () => {
  it("fills in the reference's programs, with nothing to note", async () => {
    const { kubelet, runtime, notes } = await resolveAgent({}, EVERYTHING);
    expect([kubelet.version, runtime.version, notes]).to.eql([
      referenceAgent().kubelet.version,
      referenceAgent().runtime.version,
      [],
    ]);
  });

  for (const [kubelet, containerd] of [
    ['1.31', '1.7.24'],
    ['1.35', '2.2.7'],
    ['1.36', '2.3.4'],
    ['1.37', '2.3.4'],
  ]) {
    it(`gives ${kubelet} containerd ${containerd}, unless a version is named`, async () => {
      for (const runtime of [undefined, 'containerd']) {
        const agent = await resolveAgent(asked(kubelet, runtime), EVERYTHING);
        expect([agent.runtime.version, agent.notes]).to.eql([containerd, []]);
      }
      expect((await resolveAgent(asked(kubelet, 'containerd@2.1'), EVERYTHING)).runtime.version).to.equal('2.1.9');
    });
  }

  it('takes the next line that is recommended, and failing all, the newest containerd with a note', async () => {
    const programs = programsWith({ kubernetes: KUBERNETES, containerd: ['2.1.9'] });
    const [older, newer] = await Promise.all(['1.35', '1.36'].map((version) => resolveAgent(asked(version), programs)));
    expect([older.runtime.version, older.notes]).to.eql(['2.1.9', []]);
    expect(newer.runtime.version).to.equal('2.1.9');
    expect(newer.notes.join()).to.match(/^Kubelet 1\.36\.4 ran on containerd 2\.1\.9, which is older .* \(2\.3, 2\.2\)\.$/);
  });

  it("goes by a containerd's patch as well as its line", () => {
    const suits = ['1.7.27', '1.7.28', '2.0.9', '2.1.4', '2.1.5', '2.4.0'].filter((version) =>
      containerdSuits(version, '1.35.0'),
    );
    expect(suits).to.eql(['1.7.28', '2.1.5', '2.4.0']);
  });

  it('tries versions that are newer than podproof knows, and says so of each', async () => {
    const { label, notes } = await resolveAgent(asked('1.99', 'containerd@2.99'), EVERYTHING);
    expect(label).to.equal('kubelet 1.99.0 on containerd 2.99.0');
    expect(notes.map((note) => note.split(' is newer than')[0])).to.eql(['Kubelet 1.99.0', 'containerd 2.99.0']);
  });

  it('takes etcd 3.5 on arm64, and for an API server from 1.35', async () => {
    expect([etcdFor('1.34.3', 'amd64'), etcdFor('1.20.1', 'arm64')]).to.eql([undefined, '3.5']);
    const releases = await releasesFor(await resolveAgent({ controlPlane: '1.35' }, EVERYTHING), EVERYTHING);
    expect(releases.find(({ name }) => name === 'etcd').version).to.equal('3.5.30');
  });
});

describe("a vendor's version", () => {
  it('runs as its upstream release, with a note', async () => {
    const { label, notes } = await resolveAgent(asked('v1.31.4+k3s1'), EVERYTHING);
    expect(label).to.equal('kubelet 1.31.4 on containerd 1.7.24');
    expect(notes).to.have.length(1);
    expect(notes[0]).to.include("v1.31.4+k3s1, podproof ran the upstream release 1.31.4. The vendor's patches were not run");
  });

  it('never runs as another patch release, and is refused with those that can be had', async () => {
    const programs = programsWith({ containerd: ['1.6.23', '1.7.22', '1.7.30'] });
    const { message } = await rejection(resolveAgent(asked('1.34.3', 'containerd@1.7.23-k3s2'), programs));
    expect(message).to.match(/1\.7\.23 is not available.*: 1\.7\.22, 1\.7\.24, 1\.7\.30\.$/);
  });

  it('is refused if nothing of its minor is available, as is a plain version that is not', async () => {
    for (const [kubelet, missing] of [
      ['v1.30.4-eks-a737599', '1.30.4'],
      ['1.31.5', '1.31.5'],
    ])
      expect((await rejection(resolveAgent(asked(kubelet), EVERYTHING))).message).to.include(`${missing} is not available`);
  });
});

describe('a kubelet that the user built', () => {
  const { script } = scratch();
  const saying = (name: string, version: string): string => script(name, `echo Kubernetes v${version}`);
  const installed = async (path: string, programs = EVERYTHING) => {
    const agent = await resolveAgent({ kubelet: { path } }, programs);
    return { ...(await installAgent(agent, await releasesFor(agent, programs), programs)), notes: agent.notes.join('\n') };
  };
  const UP_TO_1_34 = programsWith({ containerd: ['2.3.4'], etcd: ['3.5.30'] });

  it('gets the API server beside it only where no release of its minor is available', async () => {
    const [kubelet, apiserver] = [saying('kubelet', '1.36.2'), saying('kube-apiserver', '1.36.2')];
    const { controlPlane, notes } = await installed(kubelet, UP_TO_1_34);
    expect(controlPlane).to.eql({ apiserver, version: '1.36.2' });
    expect(notes).to.include(apiserver).and.not.include('does not support');
    expect((await installed(kubelet)).controlPlane.apiserver).to.equal('/cache/kubernetes/1.36.4/kube-apiserver');
  });

  it('gets the nearest release, with a note, if the one beside it is missing or of another minor', async () => {
    const kubelet = saying('kubelet', '1.36.2');
    expect((await installed(kubelet, UP_TO_1_34)).notes).to.include('ran with the older control plane 1.34.3');
    saying('kube-apiserver', '1.30.0');
    expect((await installed(kubelet, UP_TO_1_34)).controlPlane.version).to.equal('1.34.3');
  });

  it('is let run on cgroup v1 from 1.35, or if it tells no version and has the setting', async function () {
    if (process.platform !== 'linux') this.skip();
    const help = (flag: string): string => `printf '  --kubeconfig string\\n  --${flag}\\n'`;
    const kubelets = [saying('a', '1.34.3'), saying('b', '1.35.0'), script('c', help('v')), script('d', help('fail-cgroupv1'))];
    const allowed = await Promise.all(kubelets.map(async (path) => (await installed(path)).allowsCgroupV1));
    const isV1 = cgroupVersion() === 1;
    expect(allowed).to.eql([false, isV1, false, isV1]);
  });
});
