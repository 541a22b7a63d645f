import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  atRestart,
  conditionOf,
  container,
  exec,
  heldCalls,
  podOf,
  POLITE,
  politePod,
  type Signature,
  spec,
  STATUS_SYNC,
  statusOf,
  stopped,
  WORK,
} from '../../lib/index.ts';

// The timeout outlasts the hold, so no probe ever fails.
const PROBE = { ...exec('true'), periodSeconds: 1, timeoutSeconds: 120 };

// A kubelet with the fix takes a container for a new one, and so for unready, if it started under 10 s before the kubelet did.
const SETTLED_MS = 11_000;

const READY = {
  ms: 2000 + STATUS_SYNC + WORK,
  why: 'a period of each probe, a status sync, and 10 s of work',
};

export default spec(
  {
    id: 'restart-flips-ready',
    title: 'A Ready pod stays Ready when the kubelet restarts',
    story:
      'The kubelet keeps probe results only in memory, and after a restart takes each probe to have failed until it has run. ' +
      'So every pod with a readiness probe on the node leaves its Services, although nothing happened to it.',
    symptom:
      'After a kubelet restart, healthy pods go from READY 1/1 to 0/1 and back, with "ContainersNotReady" and no failed probe.',
    upstream: 'kubernetes/kubernetes#100277',
    remedy:
      'Restart kubelets one at a time, and keep replicas on several nodes. Short probe periods shorten the gap. Where the ' +
      'feature gate ChangeContainerStatusOnKubeletRestart exists, leave it off.',
    upgrades: [
      {
        program: 'kubelet',
        to: '1.35.0',
        advice:
          'Upgrade the kubelet to 1.35 or later (kubernetes/kubernetes#134746). A container that is under 10 s old ' +
          'still turns unready.',
      },
    ],
    signature: signature(),
    breaks: ['ready-is-earned'],
    tags: ['restart', 'open'],
    needs: ['services', 'cri-faults'],
    checks: {
      'stays-ready': 'A pod whose probes never fail stays Ready',
      'stays-started': 'A container that has passed its startup probe stays started',
      'ready-once-probed': 'The pods are Ready once their probes have answered',
    },
    known: ['stays-ready', 'stays-started'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'stays-ready' },
  },
  async ({ pods, faults, control, has, given, letPass, check, now }) => {
    const startupProbe = has('startup-probes') ? PROBE : undefined;
    const servers = await Promise.all([
      pods.create(podOf('readiness', { containers: [container('app', POLITE, { readinessProbe: PROBE })] })),
      pods.create(podOf('startup-too', { containers: [container('app', POLITE, { readinessProbe: PROBE, startupProbe })] })),
    ]);
    for (const pod of servers) await given(pod.ready());
    const readyAt = now();
    await letPass(SETTLED_MS);

    // A probe that answers at once could mend the status before the kubelet has sent it.
    const outage = control ? undefined : await faults.inject(stopped('kubelet'));
    const holds = await Promise.all(servers.map((pod) => faults.apply(heldCalls({ method: 'ExecSync', pod }))));
    const heldAt = now();
    await outage?.undo();
    for (const pod of servers) await given(pod.called('ExecSync', { since: heldAt }));

    // By the time that it reports a new pod, the kubelet has sent what it made of the old ones.
    await pods.start(politePod('newcomer'));
    const everShowed = (isSo: (pod: V1Pod) => boolean): string[] =>
      servers.filter((pod) => pod.history(readyAt).some((state) => isSo(state.pod))).map(({ name }) => name);
    const unready = everShowed((pod) => conditionOf(pod, 'Ready') !== 'True');
    const unstarted = everShowed((pod) => statusOf(pod, 'app')?.started === false);
    await check('stays-ready', () => expect(unready).to.be.empty, {
      pass: 'Both pods stayed Ready',
      fail: unready.map((name) => `Pod ${name} turned unready, although no probe had failed`),
    });
    await check('stays-started', () => expect(unstarted).to.be.empty, {
      pass: 'No container was shown as not started',
      fail: unstarted.map((name) => `The running container of pod ${name} was shown as not started`),
    });

    const releasedAt = now();
    for (const hold of holds) await hold.undo();
    await check('ready-once-probed', () => expect(servers.map((pod) => pod.ready(releasedAt))).to.happenWithin(READY));
  },
);

function signature(): Signature {
  return atRestart(
    'A restarted kubelet reported a running container as unready before any of its probes had answered',
    (pod, since) =>
      pod.containers.some(({ name }) => {
        const before = statusOf(pod.states.findLast(({ t }) => t < since)?.pod, name);
        const unreadyAt = pod.shownAt(
          (shown) => Boolean(statusOf(shown, name)?.state?.running) && !statusOf(shown, name)?.ready,
          since,
        );
        const probes = pod
          .answers('ExecSync', name)
          .filter(({ t, outcome }) => t > since && t <= unreadyAt && outcome.code === 'OK');
        // A status can wait for its turn, and so come after probes that have passed since it was made.
        const isNews = probes.some(({ t, outcome }) => outcome.exitCode !== 0 || t + STATUS_SYNC < unreadyAt);
        return before?.ready && unreadyAt < Infinity && !isNews;
      }),
  );
}
