import { expect } from 'chai';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { BUGS } from '../../../lib/bugs/catalogue.ts';
import { groupsOf } from '../../../lib/bugs/fleet.ts';
import { fleetText } from '../../../lib/report/bugs/fleet.ts';
import { listingIn } from '../../../lib/spec/manifests/listings.ts';

const WIDE = `NAME  STATUS  ROLES   AGE  VERSION           OS-IMAGE            KERNEL-VERSION  CONTAINER-RUNTIME
a     Ready   <none>  3d   v1.30.3-eks-1a2b  Talos (v1.7.0)      6.1.0           containerd://1.7.24
b     Ready   <none>  3d   v1.30.3+k3s1      Ubuntu 22.04.4 LTS  5.15.0-1        containerd://1.7.24-k3s1
c     NotReady,SchedulingDisabled  <none>  3d  v1.34.3  Fedora   6.1.0           cri-o://1.34.0`;
const node = (name, kubeletVersion) => ({
  kind: 'Node',
  metadata: { name },
  status: { nodeInfo: { kubeletVersion, containerRuntimeVersion: 'containerd://1.7.24' } },
});
const pod = (name, nodeName) => ({
  kind: 'Pod',
  metadata: {
    name,
    namespace: 'shop',
    labels: { 'pod-template-hash': 'abc' },
    ownerReferences: [{ kind: 'ReplicaSet', name: 'web-abc' }],
  },
  spec: { nodeName, initContainers: [{ name: 'init' }], containers: [{ name: 'app' }] },
});
const groupsIn = (text) => groupsOf(listingIn(text).nodes, listingIn(text).pods, BUGS);
const idsOf = ({ bugs }) => bugs.map(({ bug }) => bug.id);

describe("a cluster's nodes", () => {
  it("are grouped by their releases, whatever the vendor's suffix", () => {
    const [old, crio] = groupsIn(WIDE);
    expect([old.nodes, old.versions, crio.nodes]).to.eql([['a', 'b'], { kubelet: '1.30.3', containerd: '1.7.24' }, ['c']]);
    expect(idsOf(old)).to.include.members(['init-stuck-created', 'crash-leaks-address']);
    expect(idsOf(crio)).not.to.include.members(['crash-leaks-address']);
    expect(old.bugs[0].bug.impact).to.equal('data-lost');
  });

  it('leave open what depends on a runtime that is not told', () => {
    const [group] = groupsIn('a  Ready  <none>  3d  v1.30.3');
    expect(group.undecided).to.include('crash-leaks-address');
    expect(fleetText([group]))
      .to.include('-o wide')
      .and.include('is no verdict')
      .and.include('podproof run');
  });

  it('get the smallest upgrade that removes the most', () => {
    const [patch] = groupsIn(WIDE)[0].upgrades;
    expect(patch).to.include({ program: 'kubelet', to: '1.30.12' });
    expect(patch.removes).to.include.members(['deleted-claim-unmounted', 'init-stuck-created']);
  });

  it('name each workload once, for the nodes that it is on', () => {
    const list = { kind: 'List', items: [node('a', 'v1.30.3'), node('b', 'v1.30.4'), pod('web-1', 'a'), pod('web-2', 'a')] };
    for (const text of [JSON.stringify(list), stringify(list)]) {
      const exposed = groupsIn(text).map(({ bugs }) => bugs.find(({ bug }) => bug.id === 'init-stuck-created').workloads);
      expect(exposed).to.eql([[{ workload: 'shop/Deployment/web', through: 'an init container' }], []]);
    }
  });

  it('are never told of an upgrade that leaves as many bugs', () => {
    const property = fc.property(fc.integer({ min: 17, max: 38 }), fc.nat(15), (minor, patch) => {
      const groupAt = (release) => groupsIn(`a Ready <none> 3d v${release} containerd://1.7.24`)[0];
      const now = groupAt(`1.${minor}.${patch}`);
      return now.upgrades.every(({ program, to }) => program !== 'kubelet' || groupAt(to).bugs.length < now.bugs.length);
    });
    fc.assert(property, { seed: 1, numRuns: 10 });
  }).timeout(30_000);

  it('are refused with the cause, and without the text', () => {
    expect(() => listingIn('{"items": [{"token": "s3cr3t')).to.throw(/^It is cut short, or is not JSON\.$/);
    expect(() => listingIn(JSON.stringify(node('a', undefined)))).to.throw('has no status.nodeInfo.kubeletVersion');
  });
});
