import { expect } from 'chai';
import { parse } from 'yaml';
import { clusterConfig } from '../../../lib/providers/kind/kind-cluster.ts';
import { setTimeScale } from '../../../lib/time-scale.ts';

describe("kind's configuration", () => {
  afterEach(() => setTimeScale());
  const patches = async (allowsCgroupV1: boolean): Promise<unknown[]> =>
    parse(await clusterConfig({ allowsCgroupV1 })).kubeadmConfigPatches.map((patch: string) => parse(patch));

  it('leaves kubeadm alone on a usual machine', async () => {
    expect(parse(await clusterConfig({}))).to.have.all.keys('kind', 'apiVersion', 'nodes', 'networking');
  });

  it('has a control plane and the workers that are asked for, with the feature gates', async () => {
    const { nodes, featureGates } = parse(await clusterConfig({ workers: 2, featureGates: { Some: true } }));
    expect([nodes.map(({ role }) => role), featureGates]).to.eql([['control-plane', 'worker', 'worker'], { Some: true }]);
  });

  it('has kubeadm wait longer under --time-scale, on cgroup v1 too', async () => {
    setTimeScale(2.5);
    const [kubelet, beta3, beta4] = await patches(true);
    expect(kubelet).to.include({ failCgroupV1: false });
    expect(beta3).to.nested.include({ 'apiServer.timeoutForControlPlane': '600s' });
    expect(beta4).to.nested.include({ 'timeouts.controlPlaneComponentHealthCheck': '600s' });
  });
});
