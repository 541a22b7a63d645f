import type { V1Container, V1Lifecycle, V1Pod, V1Probe } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  conditionOf,
  container,
  exec,
  firstEntry,
  HOUSEKEEPING,
  inPod,
  messenger,
  type Pod,
  podOf,
  spec,
  type SpecContext,
  STALL,
  STATUS_SYNC,
  statusOf,
  WORK,
} from '../../lib/index.ts';

// Longer than the spec, since a container that is killed turns its pod unready on any kubelet.
const GRACE_SECONDS = 120;
// The witness takes this many probes longer to turn unready: a status sync, and half as much again.
const WITNESS_FAILURES = 15;

const awaits = (file: string): string => `until test -e /scratch/${file}; do sleep 1; done`;
const SERVER = `trap '' TERM; touch /tmp/ready; httpd -p 8080 -h /tmp; ${awaits('drain')}; rm /tmp/ready; ${awaits('exit')}`;
const EXEC = exec('test -e /tmp/ready');
const HTTP = { httpGet: { path: '/ready', port: 8080 } };

function server(name: string, probe: V1Probe, lifecycle?: V1Lifecycle, beside: V1Container[] = []): V1Pod {
  const readinessProbe = { periodSeconds: 1, timeoutSeconds: 30, failureThreshold: 1, ...probe };
  return podOf(name, {
    terminationGracePeriodSeconds: GRACE_SECONDS,
    containers: [container('app', SERVER, { readinessProbe, lifecycle }), ...beside],
  });
}

function isUnreadyButRunning(pod: V1Pod): boolean {
  return conditionOf(pod, 'Ready') === 'False' && Boolean(statusOf(pod, 'app')?.state?.running);
}

const signature = inPod('The kubelet stopped running the readiness probe of a deleted pod whose container still ran', (pod) => {
  const since = Math.max(pod.deletedAt, pod.eventAt('Killing')) + 2 * HOUSEKEEPING;
  const ranOn =
    pod.shownAt((shown) => conditionOf(shown, 'Ready') !== 'True', pod.deletedAt) > since + STALL && pod.goneAt > since + STALL;
  return pod.containers.some(({ readinessProbe }) => readinessProbe?.exec) && ranOn && pod.withheld(['ExecSync'], since);
});

// An affected kubelet stops the probes at its next housekeeping, and would notice a failure that came before it.
const DRAIN_AFTER = 2 * HOUSEKEEPING;

/** With no way to the pods' files, each pod drains by itself, and a deadline takes the witness's place. */
async function judgeByTheClock({ pods, given, check }: SpecContext<'turns-unready'>): Promise<void> {
  const unready = {
    ms: DRAIN_AFTER + 1000 + STATUS_SYNC + WORK,
    why: "the wait before the drain, the probe's period, a status sync, and 10 s of work",
  };
  const cues = messenger(
    `sleep ${DRAIN_AFTER / 1000}; touch /scratch/drain; sleep ${(1.5 * unready.ms) / 1000}; touch /scratch/exit`,
  );
  const turns = await Promise.all(
    Object.entries({ 'exec-probe': EXEC, 'http-probe': HTTP }).map(async ([name, probe]) => {
      const pod = await pods.create(server(name, probe, undefined, [cues]));
      await given(pod.ready());
      return pod.shows('is unready while its container runs', isUnreadyButRunning, (await pod.delete()).at);
    }),
  );
  await check('turns-unready', () => expect(turns).to.happenWithin(unready));
}

export default spec(
  {
    id: 'readiness-while-terminating',
    title: 'A terminating pod that fails its readiness probe turns unready',
    story:
      'The kubelet stopped all the probes of a pod as soon as the pod was deleted. A server that failed its readiness probe ' +
      'in order to drain stayed Ready until it died, and whatever followed that condition kept sending it requests.',
    symptom: 'A Terminating pod shows READY 1/1 for its whole grace period, although its readiness probe would fail.',
    upstream: 'kubernetes/kubernetes#110309',
    remedy: "Have load balancers go by the pod's deletionTimestamp, not by Ready alone.",
    upgrades: [
      { program: 'kubelet', to: '1.25.3' },
      {
        program: 'kubelet',
        to: '1.37.0',
        advice:
          'For exec probes the bug came back in 1.35.0, and again in 1.36.3 (kubernetes/kubernetes#140881). There, use an HTTP ' +
          'probe, or upgrade to 1.37.0, whose release notes list the fix.',
      },
    ],
    signature,
    breaks: ['probes-are-heeded'],
    tags: ['probes'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      'turns-unready': 'Ready turns False while the container still runs, after SIGTERM or in a preStop hook',
    },
    proof: {
      affected: { kubelet: '1.23.5', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fails: 'turns-unready',
    },
  },
  async (context) => {
    const { pods, has, given, letPass, check, now } = context;
    if (!has('pod-files')) return judgeByTheClock(context);

    const [witness, ...servers] = await Promise.all([
      pods.create(server('witness', { ...EXEC, failureThreshold: WITNESS_FAILURES })),
      pods.create(server('exec-probe', EXEC)),
      pods.create(server('http-probe', HTTP)),
      pods.create(server('drains-in-hook', HTTP, { preStop: exec(awaits('exit')) })),
    ]);
    const all = [...servers, witness];
    for (const pod of all) await given(pod.ready());

    const deletedAt = now();
    await Promise.all(servers.map((pod) => pod.delete()));
    for (const pod of servers) await given(pod.event('Killing', deletedAt));
    await letPass(DRAIN_AFTER);
    const drainedAt = now();
    for (const pod of all) await pod.writeScratch('drain');

    // The witness is not deleted. Its probes are the clock, which a busy machine slows as it does the others.
    const staysReady = (pod: Pod): boolean => !pod.history(drainedAt).some((state) => isUnreadyButRunning(state.pod));
    const hasSettled = (): boolean => !servers.some(staysReady) || !staysReady(witness);
    await given(firstEntry('the witness turns unready', drainedAt, ({ kind }) => kind === 'pod' && hasSettled()));
    const stillReady = servers.filter(staysReady).map(({ name }) => name);
    await check('turns-unready', () => expect(stillReady).to.be.empty, {
      pass: 'Each terminating pod turned unready while its container still ran',
      fail: stillReady.map((name) => `Terminating pod ${name} did not turn unready while its container ran`),
    });

    for (const pod of all) if (pod.latest()) await pod.writeScratch('exit');
  },
);
