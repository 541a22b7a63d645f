import { expect } from 'chai';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import {
  appsHaveExited,
  container,
  heldCalls,
  inPod,
  POLITE,
  politePod,
  sidecar,
  type Signature,
  spec,
  statusOf,
  stopped,
  stoppedSandbox,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'reinit-runs-early',
    title: 'After a reboot a pod is Pending from its init container until its sidecar has started',
    story:
      "The kubelet leaves a sidecar that has exited out of a pod's phase. After a reboot that is so of the old sandbox's, " +
      'so the pod is Running once its init container has ended, though nothing runs and it is not yet initialised.',
    symptom:
      'After a node reboots, a pod with an init container and a sidecar goes from Pending to Running, and back to Pending.',
    upstream: 'kubernetes/kubernetes#127793',
    remedy: "Go by the pod's Ready condition, not its phase.",
    signature: signature(),
    tags: ['init', 'open'],
    needs: ['sidecars', 'services', 'runtime-edits', 'cri-faults'],
    checks: { 'stays-pending': "The status that shows the init container's end, and no new sidecar, has phase Pending" },
    known: ['stays-pending'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'stays-pending' },
  },
  async ({ pods, faults, control, given, check }) => {
    const manifest = politePod('rebooted', { initContainers: [container('init', 'true'), sidecar('sidecar', POLITE)] });
    const ofInit = (shown?: V1Pod): string | undefined => statusOf(shown, 'init')?.state?.terminated?.containerID;

    // The control is the pod's first start.
    const hold = await faults.apply(heldCalls({ method: 'CreateContainer', container: 'sidecar', skip: control ? 0 : 1 }));
    const pod = await (control ? pods.create(manifest) : pods.start(manifest));
    const former = control ? undefined : ofInit(pod.latest());
    if (!control) {
      const outage = await faults.inject(stopped('kubelet'));
      await faults.inject(stoppedSandbox(pod));
      await outage.undo();
    }
    await hold.landed();
    await given(pod.shows('has run its init container in this sandbox', (shown) => (ofInit(shown) ?? former) !== former));

    const phase = pod.latest()?.status?.phase;
    await check('stays-pending', () => expect(phase).to.equal('Pending'), {
      pass: 'The pod was Pending while its sidecar was being created',
      fail: `Pod rebooted was ${phase} while its sidecar was being created`,
    });
  },
);

function signature(): Signature {
  return inPod(
    "In a new sandbox, a status with phase Running showed an init container's end beside the old sandbox's exited sidecar",
    (pod) =>
      pod.showed((shown) => {
        const sandboxOf = (name: string): string | undefined => pod.instanceWithId(statusOf(shown, name)?.containerID)?.sandboxId;
        const [init] = pod.spec.initContainers ?? [];
        const current = init && statusOf(shown, init.name)?.state?.terminated && sandboxOf(init.name);
        const isOld = ({ name }: V1Container): boolean => !statusOf(shown, name)?.state?.running && sandboxOf(name) !== current;
        return Boolean(current) && shown.status?.phase === 'Running' && pod.sidecars.some(isOld) && appsHaveExited(shown);
      }),
  );
}
