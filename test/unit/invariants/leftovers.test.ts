import { expect } from 'chai';
import { judgeDeadline } from '../../../lib/judge/checks/deadline.ts';
import { departedPods, nothingLeftOf } from '../../../lib/judge/invariants/leftovers.ts';
import { cri, gone, inventory, mirrorOf, onNode, pod, uidOf } from '../../fixtures/entries.ts';

const SANDBOX = 'a1'.repeat(32);
const CONTAINER = 'b2'.repeat(32);
const LIFE = [
  pod(1, 'web', 'Running'),
  cri(2, 'StartContainer', 'web', { sandboxId: SANDBOX, containerId: CONTAINER }),
  gone(3, 'web'),
];

const container = (state, name = 'web') => ({
  id: CONTAINER,
  sandboxId: SANDBOX,
  name: 'app',
  pod: onNode(name),
  imageRef: '',
  state,
});
const sandbox = (ready, name = 'web', id = SANDBOX) => ({ id, pod: onNode(name), ready });
const address = { ip: '10.201.0.2', sandboxId: SANDBOX };

function judge(inventories, { life = LIFE, forgotten = [] } = {}) {
  const entries = [...life, ...inventories];
  return judgeDeadline(entries, [nothingLeftOf(departedPods(entries), forgotten, 10)], { ms: 5000, why: 'a test' });
}

describe('nothing-left-behind', () => {
  const volume = `/var/lib/kubelet/pods/${uidOf('web')}/volumes/kubernetes.io~empty-dir/cache`;
  const shm = `/run/containerd/sandboxes/${SANDBOX}/shm`;
  const rootfs = `/run/containerd/k8s.io/${CONTAINER}/rootfs`;
  const group = `/sys/fs/cgroup/kubepods/pod${uidOf('web')}`;
  const slice = '/sys/fs/cgroup/kubepods.slice/kubepods-poduid_of_web_0.slice';
  const KINDS = [
    ['a running container', { containers: [container('running')] }, 'container app'],
    ['a ready sandbox', { sandboxes: [sandbox(true)] }, 'sandbox a1a1a1a1a1a1'],
    ['an address', { addresses: [address] }, 'address 10.201.0.2'],
    ["a volume's mount", { mounts: [volume] }, `mount ${volume}`],
    ["a sandbox's mount", { mounts: [shm] }, `mount ${shm}`],
    ["a container's mount", { mounts: [rootfs] }, `mount ${rootfs}`],
    ['a shim', { shims: [{ pid: 7, sandboxId: SANDBOX }] }, 'shim 7'],
    ['a cgroup', { cgroups: [group] }, `cgroup ${group}`],
    ['a systemd slice', { cgroups: [slice] }, `cgroup ${slice}`],
  ];

  for (const [kind, held, words] of KINDS) {
    it(`fails on ${kind} that stays, and passes once it goes`, () => {
      const seen = `The node had not cleaned up the deleted pod after 5 s. It still held ${words} of pod web`;
      expect(judge([inventory(20, held)])).to.include({ verdict: 'fail', seen });
      expect(judge([inventory(20, held), inventory(520)]).verdict).to.equal('pass');
    });
  }

  it('leaves exited containers and stopped sandboxes to garbage collection', () => {
    expect(judge([inventory(20, { containers: [container('exited')], sandboxes: [sandbox(false)] })]).verdict).to.equal('pass');
  });

  it('does not count what belongs to a pod that is still there', () => {
    const held = {
      containers: [container('running', 'other')],
      sandboxes: [sandbox(true, 'other', 'c3')],
      addresses: [{ ip: '10.201.0.3', sandboxId: 'c3' }],
      cgroups: [`/sys/fs/cgroup/kubepods/pod${uidOf('other')}`],
    };
    expect(judge([inventory(20, held)], { life: [...LIFE, pod(4, 'other', 'Running')] }).verdict).to.equal('pass');
  });

  it('needs an inventory from after the deletion to pass', () => {
    expect(judge([inventory(5)]).verdict).to.equal('fail');
    expect(judge([inventory(5)]).seen).to.include('No inventory of the node was taken');
  });

  it('knows whose an address is from an earlier inventory, where there is no proxy', () => {
    const life = [inventory(1, { sandboxes: [sandbox(true)] }), gone(3, 'web')];
    expect(judge([inventory(20, { addresses: [address] })], { life }).verdict).to.equal('fail');
  });

  it("excuses the address and mounts of a sandbox that a fault took, but not the pod's own", () => {
    const forgotten = [SANDBOX];
    expect(judge([inventory(20, { addresses: [address], mounts: [shm] })], { forgotten }).verdict).to.equal('pass');
    expect(judge([inventory(20, { mounts: [volume] })], { forgotten }).verdict).to.equal('fail');
    expect(judge([inventory(20, { containers: [container('running')] })], { forgotten }).verdict).to.equal('fail');
  });

  it("knows a static pod by the node's UID, and does not count one whose mirror came back", () => {
    const removed = [gone(1, 'web', mirrorOf('web', 'first'))];
    expect(judge([inventory(20, { cgroups: [group] })], { life: removed }).verdict).to.equal('fail');
    expect(departedPods([...removed, pod(2, 'web', 'Running', mirrorOf('web', 'second'))])).to.deep.equal([]);
  });

  it('names five leftovers and counts the rest', () => {
    const mounts = Array.from({ length: 8 }, (_, index) => `${volume}${index}`);
    expect(judge([inventory(20, { mounts })]).seen).to.match(/cache4 of pod web, and 3 more$/);
  });
});
