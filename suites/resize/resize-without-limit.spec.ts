import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import { container, inPod, podOf, POLITE, type Signature, spec, statusOf, UNTIL_SHOWN } from '../../lib/index.ts';
import { isInfeasible } from './common.ts';

const requestOf = (pod: V1Pod): string | undefined => pod.spec?.containers[0]?.resources?.requests?.cpu;

export default spec(
  {
    id: 'resize-without-limit',
    title: 'A CPU request is resized in place although the container has no limit',
    story:
      'The kubelet looked for resizes only in containers that have limits. It accepted the resize of any other, and never ' +
      'carried it out.',
    symptom: "A pod's status.resize stays InProgress.",
    upstream: 'kubernetes/kubernetes#126388',
    remedy: 'Give every container limits on CPU and memory, or make the pod again.',
    upgrades: [{ program: 'kubelet', to: '1.32.0' }],
    signature: signature(),
    tags: ['resize'],
    needs: ['pod-resize', 'cri-faults'],
    sharesCluster: true,
    checks: { resized: 'The runtime is given the new request, and the status shows it' },
    proof: {
      affected: { kubelet: '1.31.4', runtime: 'containerd@1.7.24', featureGates: { InPlacePodVerticalScaling: true } },
      fixed: { kubelet: '1.33.4', runtime: 'containerd@1.7.24' },
      fails: 'resized',
    },
  },
  async ({ pods, check }) => {
    const pod = await pods.start(
      podOf('app', { containers: [container('app', POLITE, { resources: { requests: { cpu: '10m' } } })] }),
    );
    const since = await pod.resize('app', { requests: { cpu: '50m' } });
    const shown = pod.shows('shows the new request', (now) => statusOf(now, 'app')?.resources?.requests?.cpu === '50m', since);
    await check('resized', () =>
      expect([pod.answered('UpdateContainerResources', { since }), shown]).to.happenWithin(UNTIL_SHOWN),
    );
  },
);

function signature(): Signature {
  return inPod('The kubelet did not pass on the resize of a container that has no limits', (pod) => {
    const resizedAt = pod.shownAt((shown) => requestOf(shown) !== requestOf(pod.states[0]!.pod));
    return (
      !pod.spec.containers[0]?.resources?.limits &&
      !pod.showed(isInfeasible) &&
      pod.withheld(['UpdateContainerResources'], resizedAt)
    );
  });
}
