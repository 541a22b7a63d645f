import type { V1Pod, V1ResourceRequirements } from '@kubernetes/client-node';
import { expect } from 'chai';
import { AWAIT_GO, container, exec, inPod, podOf, POLITE, type Signature, spec, statusOf, UNTIL_SHOWN } from '../../lib/index.ts';

const FILLS = `dd if=/dev/zero of=/dev/null bs=100M count=1 || exit 1; touch /tmp/up; ${POLITE}`;
/** The second back-off, in case the resize comes after the first. */
const BACK_OFF = 20_000;

const memory = (size: string): V1ResourceRequirements => ({ requests: { memory: size }, limits: { memory: size } });

/** How many runs of a container have ended. */
function endsOf(pod: V1Pod, name = 'app'): number {
  const { restartCount = 0, containerID, state, lastState } = statusOf(pod, name) ?? {};
  return restartCount + (containerID && (state?.terminated ?? lastState?.terminated)?.containerID === containerID ? 1 : 0);
}

export default spec(
  {
    id: 'resize-in-crash-loop',
    title: "A memory resize of a container in back-off raises its pod's limit too",
    story:
      "The kubelet changes a pod's cgroup only when it resizes a running container. One that is down gets the new limit at its " +
      "next start, inside a pod's cgroup that still has the old one.",
    symptom:
      'A container that was OOMKilled is resized in place, shows the new memory limit, and is OOMKilled again far below it.',
    upstream: 'kubernetes/kubernetes#138760',
    remedy: 'Make the pod again with the new limit.',
    signature: signature(),
    tags: ['resize', 'open'],
    needs: ['pod-resize', 'cri-faults', 'pod-files'],
    sharesCluster: true,
    checks: { fits: 'Under a limit of 256Mi, the container can take 100 MB' },
    known: ['fits'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'fits' },
  },
  async ({ pods, control, given, check }) => {
    const readinessProbe = { ...exec('test -e /tmp/up'), periodSeconds: 1, timeoutSeconds: 60 };
    const app = container('app', control ? `${AWAIT_GO}; ${FILLS}` : FILLS, { resources: memory('48Mi'), readinessProbe });
    const pod = await pods.create(podOf('app', { containers: [app] }));
    await given(control ? pod.running() : pod.shows('has crashed twice', (shown) => endsOf(shown) >= 2));

    const since = await pod.resize('app', memory('256Mi'));
    await given(pod.answered(control ? 'UpdateContainerResources' : 'CreateContainer', { since }), BACK_OFF + UNTIL_SHOWN.ms);
    const run = pod.calls('CreateContainer').length;
    await pod.writeScratch('go');
    const isReady = (shown?: V1Pod): boolean => statusOf(shown, 'app')?.ready ?? false;
    await given(pod.shows('is ready, or has crashed again', (shown) => isReady(shown) || endsOf(shown) >= run, since));

    await check('fits', () => expect(isReady(pod.latest())).to.be.true, {
      pass: 'It took them, and turned ready',
      fail: 'Its first run after the resize was killed',
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet raised a memory limit only by making the container again, and that run ended too', (pod) =>
    pod.spec.containers.some(({ name }) => {
      const limits = pod.calls('CreateContainer', name).map(({ call }) => call.resources?.memoryLimit ?? 0);
      const raised = limits.findIndex((limit) => limit > limits[0]!);
      return (
        raised > 0 &&
        pod.calls('UpdateContainerResources', name).length === 0 &&
        pod.showed((shown) => !shown.metadata?.deletionTimestamp && endsOf(shown, name) > raised)
      );
    }),
  );
}
