import type { V1Container } from '@kubernetes/client-node';
import { expect } from 'chai';
import { container, EVICTION_CHECK, inPod, podOf, POLITE, sidecar, type Signature, spec, WORK } from '../../lib/index.ts';

const EVICTED = { ms: 3 * EVICTION_CHECK + WORK, why: 'fresh statistics, two eviction checks, and 10 s of work' };

const limited = (size: string): Partial<V1Container> => ({
  resources: { requests: { 'ephemeral-storage': '1Mi' }, limits: { 'ephemeral-storage': size } },
});

export default spec(
  {
    id: 'sidecar-ignores-storage-limit',
    title: "A sidecar's limit on ephemeral storage is enforced",
    story:
      "The eviction manager reads the storage limits of app containers only. A sidecar can write as much as all the pod's " +
      'limits together allow.',
    symptom: 'A sidecar writes far more than its ephemeral-storage limit, and its pod is not evicted.',
    upstream: 'kubernetes/kubernetes#138371',
    remedy: 'Give every container a limit, so that at least their sum is enforced.',
    upgrades: [{ program: 'kubelet', to: '1.37.0' }],
    signature: signature(),
    tags: ['eviction', 'open'],
    needs: ['sidecars'],
    sharesCluster: true,
    checks: { evicted: 'The pod is evicted' },
    known: ['evicted'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'evicted' },
  },
  async ({ pods, control, check }) => {
    // Logs count towards the limit wherever the image store lies. The app's large limit keeps the pod's own out of reach.
    const script = `busybox yes ${'x'.repeat(99)} | head -n 20000; ${POLITE}`;
    const app = container('app', POLITE, limited('50Mi'));
    const parts = control
      ? { containers: [app, container('writer', script, limited('1Mi'))] }
      : { containers: [app], initContainers: [sidecar('writer', script, limited('1Mi'))] };
    const pod = await pods.create(podOf('app', parts));
    await check('evicted', () => expect(pod.event('Evicted')).to.happenWithin(EVICTED));
  },
);

function signature(): Signature {
  return inPod('The kubelet did not evict a pod whose sidecar has a limit on its storage', (pod) =>
    pod.sidecars.some(
      ({ name, resources }) =>
        resources?.limits?.['ephemeral-storage'] &&
        pod.withheld(['StopContainer'], pod.succeededAt('StartContainer', name), { ms: 3 * EVICTION_CHECK }),
    ),
  );
}
