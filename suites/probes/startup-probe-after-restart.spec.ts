import type { V1Container } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  conditionOf,
  container,
  type Entry,
  exec,
  firstEntry,
  inPod,
  type Pod,
  podOf,
  POLITE,
  politePod,
  sidecar,
  type Signature,
  spec,
  statusOf,
} from '../../lib/index.ts';

const TOO_EARLY = 'no startup probe has passed';
const EARLY_PROBES = 4;
const CRASHES = "trap 'exit 0' TERM; until [ -e /tmp/crash ]; do sleep 1; done; exit 1";

/** Each new container has a new /tmp. `ending` ends the first, and the second turns ready at its first timely liveness probe. */
function probes(ending: string): Partial<V1Container> {
  const timing = { periodSeconds: 1, timeoutSeconds: 30 };
  const liveness = `
    # One or two may slip in before the startup probe's worker has seen the container: see restart-inherits-started.
    [ -e /tmp/started ] || { echo >> /tmp/early; [ $(wc -l < /tmp/early) -lt ${EARLY_PROBES} ] || { echo ${TOO_EARLY}; exit 1; }; exit; }
    if [ -e /scratch/ended ] && [ ! -e /tmp/probed ]; then touch /tmp/ready; exit; fi
    # By the second liveness probe, the startup probe's worker has seen that the container started.
    mkdir /tmp/probed || { touch /scratch/ended; ${ending}; }`;
  return {
    startupProbe: { ...exec('! mkdir /tmp/warm && touch /tmp/started'), ...timing, failureThreshold: 30 },
    livenessProbe: { ...exec(liveness), ...timing, periodSeconds: 2, failureThreshold: 1 },
    readinessProbe: { ...exec('test -e /tmp/ready'), ...timing },
  };
}

export default spec(
  {
    id: 'startup-probe-after-restart',
    title: 'A restarted container gets its startup probe again',
    story:
      "The kubelet ended a startup probe's worker for good once the container had started. After a restart the liveness " +
      'probe ran at once, so a container that is slow to start was killed again and again.',
    symptom:
      'A pod starts well, but after its first restart goes into CrashLoopBackOff, with "Liveness probe failed" events and no ' +
      'further "Startup probe failed".',
    upstream: 'kubernetes/kubernetes#101064',
    remedy: "Delete the pod, and give its liveness probe an initialDelaySeconds that covers the container's start.",
    upgrades: [{ program: 'kubelet', to: '1.21.1', backports: ['1.18.19', '1.19.11', '1.20.7'] }],
    signature: signature(),
    breaks: ['ready-is-earned'],
    tags: ['probes'],
    needs: ['startup-probes'],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      'startup-probe-first': 'A restarted container gets its startup probe, and not its liveness probe in place of that',
    },
    proof: {
      affected: { kubelet: '1.21.0', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.21.2', runtime: 'containerd@1.6.20' },
      fails: 'startup-probe-first',
    },
  },
  async ({ pods, has, given, check, entries, now }) => {
    const createdAt = now();
    async function skipsStartupProbe(pod: Pod): Promise<string[]> {
      const isEarly = (entry: Entry): boolean =>
        entry.kind === 'event' && entry.object === pod.name && entry.message.includes(TOO_EARLY);
      const isTimely = (entry: Entry): boolean =>
        entry.kind === 'pod' && entry.pod.metadata?.name === pod.name && conditionOf(entry.pod, 'Ready') === 'True';
      await given(pod.shows('has restarted', (shown) => Boolean(statusOf(shown, 'probed')?.restartCount)));
      await given(
        firstEntry(
          `pod ${pod.name} gets a liveness probe after its restart`,
          createdAt,
          (entry) => isEarly(entry) || isTimely(entry),
        ),
      );
      return entries.some(isEarly) ? [pod.name] : [];
    }

    const [unhealthy, crashing] = [probes('exit 1'), probes('touch /tmp/crash')];
    const manifests = [
      podOf('fails-liveness', { containers: [container('probed', POLITE, unhealthy)] }),
      podOf('crashes', { containers: [container('probed', CRASHES, crashing)] }),
      ...(has('sidecars')
        ? [politePod('sidecar-fails-liveness', { initContainers: [sidecar('probed', POLITE, unhealthy)] })]
        : []),
    ];
    const skipped = await Promise.all(manifests.map(async (manifest) => skipsStartupProbe(await pods.create(manifest))));
    await check('startup-probe-first', () => expect(skipped.flat()).to.be.empty, {
      pass: 'Each restarted container got its startup probe, and passed it',
      fail: skipped
        .flat()
        .map((name) => `After its restart, pod ${name} got ${EARLY_PROBES} liveness probes, and no startup probe had passed`),
    });
  },
);

function signature(): Signature {
  return inPod(
    "The kubelet let a container's first run pass its startup probe, and began a later run with its liveness probe",
    (pod) =>
      pod.hadEvent('Unhealthy', new RegExp(`^Liveness probe failed: ${TOO_EARLY}`)) &&
      pod.eventAt('Unhealthy', /^Startup probe failed/) < pod.eventAt('Unhealthy', new RegExp(TOO_EARLY)),
  );
}
