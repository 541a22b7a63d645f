import { expect } from 'chai';
import { container, inPod, podOf, POLITE, type Signature, spec, statusOf } from '../../lib/index.ts';

export default spec(
  {
    id: 'binary-secret-env',
    title: 'A container starts with a binary Secret in its environment',
    story:
      "From 1.34 the kubelet's CRI client insists that strings are UTF-8. A container whose environment has other bytes, as " +
      'a raw key does, ran on 1.33 and can no longer be made.',
    symptom: "CreateContainerError, with 'grpc: error while marshaling: string field contains invalid UTF-8'.",
    upstream: 'kubernetes/kubernetes#139132',
    remedy: 'Mount the Secret as a file, or keep its value in base64.',
    upgrades: [{ program: 'kubelet', to: '1.36.2', backports: ['1.34.9', '1.35.6'] }],
    signature: signature(),
    tags: ['config', 'open'],
    needs: [],
    sharesCluster: true,
    checks: { starts: 'The container starts' },
    known: ['starts'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'starts' },
  },
  async ({ pods, objects, control, given, check }) => {
    const key = Buffer.from(control ? 'key' : 'k\xfe\xfdy', 'latin1').toString('base64');
    await objects.create({ kind: 'Secret', metadata: { name: 'key' }, data: { key } });
    const env = [{ name: 'KEY', valueFrom: { secretKeyRef: { name: 'key', key: 'key' } } }];
    const pod = await pods.create(podOf('app', { containers: [container('app', POLITE, { env })] }));
    await given(pod.settled());
    const { running, waiting } = statusOf(pod.latest(), 'app')?.state ?? {};
    await check('starts', () => expect(running).to.exist, { pass: 'It ran', fail: `It did not start: ${waiting?.message}` });
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet could not send a container with a binary Secret in its environment to the runtime',
    (pod) =>
      pod.hadEvent('Failed', /invalid UTF-8/) &&
      pod.containers.some(({ env }) => env?.some(({ valueFrom }) => valueFrom?.secretKeyRef)),
  );
}
