import { expect } from 'chai';
import { container, inPod, POLITE, politePod, type Signature, spec, UNTIL_RETRIED } from '../../lib/index.ts';

export default spec(
  {
    id: 'ephemeral-new-secret',
    title: 'An ephemeral container can use a Secret that its pod did not',
    story:
      'The API server lets a node read only the Secrets that its pods name. It did not look again when an ephemeral ' +
      "container was added, so the kubelet was refused that one's Secret.",
    symptom:
      "An ephemeral container waits with CreateContainerConfigError and 'failed to sync secret cache: timed out waiting for " +
      "the condition'.",
    upstream: 'kubernetes/kubernetes#114984',
    remedy: 'Use a Secret that the pod already names.',
    upgrades: [{ program: 'control plane', to: '1.33.0' }],
    signature: signature(),
    tags: ['config'],
    needs: ['ephemeral-containers'],
    sharesCluster: true,
    checks: { starts: 'The ephemeral container runs' },
    proof: {
      affected: { kubelet: '1.32.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.33.4', runtime: 'containerd@1.7.24' },
      fails: 'starts',
    },
  },
  async ({ pods, objects, check }) => {
    await objects.create({ kind: 'Secret', metadata: { name: 'debug' }, stringData: { KEY: 'none' } });
    const pod = await pods.start(politePod('app'));

    const debug = container('debug', POLITE, { envFrom: [{ secretRef: { name: 'debug' } }] });
    const addedAt = await pod.patchAt('ephemeralcontainers', { spec: { ephemeralContainers: [debug] } });
    const runs = pod.shows(
      'runs its ephemeral container',
      ({ status }) => Boolean(status?.ephemeralContainerStatuses?.[0]?.state?.running),
      addedAt,
    );
    await check('starts', () => expect(runs).to.happenWithin(UNTIL_RETRIED));
  },
);

function signature(): Signature {
  return inPod("The kubelet was not allowed to read an ephemeral container's Secret", (pod) =>
    pod.showed(({ status }) =>
      /failed to sync secret cache/.test(status?.ephemeralContainerStatuses?.[0]?.state?.waiting?.message ?? ''),
    ),
  );
}
