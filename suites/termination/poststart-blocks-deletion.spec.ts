import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  andReported,
  container,
  exec,
  inPod,
  podOf,
  POLITE,
  sidecar,
  type Signature,
  spec,
  STALL,
  WORK,
} from '../../lib/index.ts';

const GRACE_SECONDS = 2;
// Far beyond the deadline, and yet finite, so that an affected node is rid of the pods in the end.
const HOOK_SECONDS = 60;

const STOP = { ms: GRACE_SECONDS * 1000 + WORK, why: 'the grace period and 10 s of work' };

const isRunning = ({ status }: V1Pod): boolean => status?.phase === 'Running';

export default spec(
  {
    id: 'poststart-blocks-deletion',
    title: 'A deleted pod is stopped although its postStart hook still runs',
    story:
      "A pod's worker runs the postStart hook itself, with no time limit, and deletion does not interrupt it. Until the hook " +
      'returns the container gets neither SIGTERM nor SIGKILL, whatever the grace period.',
    symptom: 'A pod that shows ContainerCreating stays Terminating past its grace period, and its process gets no signal.',
    upstream: 'kubernetes/kubernetes#116032',
    remedy:
      "End the hook's process (kubectl exec works), and the pod will go. Give each postStart hook a time limit of its own. " +
      'The fix for hooks in the release notes of 1.36.0 (kubernetes/kubernetes#136598) does not cover this.',
    signature: signature(),
    breaks: ['grace-is-kept'],
    tags: ['termination', 'open'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: { 'stopped-by-grace': "Each pod's containers have ended once its grace period is over" },
    known: ['stopped-by-grace'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'stopped-by-grace' },
  },
  async ({ pods, control, has, given, check, excuse }) => {
    const seesCalls = has('cri-faults');
    const wait = `sleep ${control ? 0 : HOOK_SECONDS}`;
    const execHook = { lifecycle: { postStart: exec(wait) } };
    const httpHook = { lifecycle: { postStart: { httpGet: { port: 8080 } } } };
    // Containers start in order, so the server's own hook keeps the request back until port 8080 (hex 1F90) is open.
    const server = container(
      'server',
      `{ ${wait}; printf 'HTTP/1.0 204 OK\\r\\n\\r\\n'; sleep 86400; } | nc -l -p 8080 & ${POLITE}`,
      {
        lifecycle: { postStart: exec('until grep -qs :1F90 /proc/net/tcp /proc/net/tcp6; do sleep 0.1; done') },
      },
    );
    const cases = {
      exec: { containers: [container('hooked', POLITE, execHook)] },
      ...(seesCalls && { http: { containers: [server, container('hooked', POLITE, httpHook)] } }),
      ...(has('sidecars') && {
        sidecar: { initContainers: [sidecar('hooked', POLITE, execHook)], containers: [container('app', POLITE)] },
      }),
    };

    const stopped = await Promise.all(
      Object.entries(cases).map(async ([name, containers]) => {
        const pod = await pods.create(podOf(name, { ...containers, terminationGracePeriodSeconds: GRACE_SECONDS }));
        excuse(pod, 'The kubelet still waits for its postStart hook');
        // The hook is the worker's very next step.
        if (!seesCalls) {
          await given(pod.event('Started'));
          return pod.ended((await pod.delete()).at);
        }
        await given(pod.answered('StartContainer', { container: 'hooked' }));
        if (name !== 'http') await given(pod.called('ExecSync'));
        return pod.stopped((await pod.delete()).at);
      }),
    );

    await check('stopped-by-grace', () => expect(stopped).to.happenWithin(seesCalls ? STOP : andReported(STOP)));
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet still waited for a postStart hook after the pod was deleted, and stopped no container meanwhile',
    (pod) => {
      const hooked = pod.containers.filter(({ lifecycle }) => lifecycle?.postStart?.exec);
      if (!pod.hasCalls) {
        const wasInHook = hooked.length > 0 && pod.eventAt('Started') < pod.deletedAt && pod.shownAt(isRunning) > pod.deletedAt;
        const stalledAt = pod.deletedAt + STALL;
        return wasInHook && Math.min(pod.eventAt('Killing'), pod.goneAt) > stalledAt && pod.kubeletSpokeAfter(stalledAt);
      }
      const open = pod.pending('ExecSync', pod.deletedAt, pod.deletedAt + STALL);
      const hooks = hooked.flatMap(({ name, lifecycle }) => pod.execs(lifecycle!.postStart, name));
      return hooks.some((hook) => open.includes(hook)) && pod.withheld(['StopContainer'], pod.deletedAt);
    },
  );
}
