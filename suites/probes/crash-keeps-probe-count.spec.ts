import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import { container, exec, inPod, podOf, type Signature, spec, statusOf, UNREPORTED } from '../../lib/index.ts';

const THRESHOLD = 8;
/** In each of two runs. The probes that the crash cuts off may count as well, so this leaves room for them. */
const FAILURES = 5;
/** Before 1.21 the kubelet acts on a failed startup probe only at its next periodic sync, up to 90 s later. */
const PATIENCE = 180_000;
const CRASHES_AT_SIGTERM = "trap 'exit 1' TERM; sleep 86400 & wait";

/** After its failures it crashes the first run, and passes in any later one. Each run has a new /tmp. */
function probeScript(firstFailures: number): string {
  return `
    if [ -e /scratch/crashed ]; then failures=${FAILURES}; else failures=${firstFailures}; fi
    echo >> /tmp/probes
    [ \`wc -l < /tmp/probes\` -gt $failures ] || exit 1
    if mkdir /scratch/crashed; then while kill 1; do sleep 1; done; fi
    touch /tmp/up`;
}

export default spec(
  {
    id: 'crash-keeps-probe-count',
    title: 'A container that starts again after a crash gets its whole failureThreshold',
    story:
      "A probe's worker counts failures in a row, and begins again only after a success or a kill of its own. If the container " +
      'crashes meanwhile, the next one inherits the count, and is killed after fewer failures than its failureThreshold.',
    symptom:
      'A container that is slow to start crashes once. The next is killed with "failed startup probe" or "failed liveness ' +
      'probe" well before failureThreshold times periodSeconds have passed.',
    upstream: UNREPORTED,
    remedy: 'Give the probe twice the failureThreshold that one start needs, or cover the start with initialDelaySeconds.',
    signature: signature(),
    breaks: ['healthy-pods-undisturbed'],
    tags: ['probes', 'open'],
    needs: ['cri-faults'],
    sharesCluster: true,
    checks: { 'second-run-lives': `A second run whose probe fails ${FAILURES} times, of ${THRESHOLD} allowed, turns ready` },
    known: ['second-run-lives'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'second-run-lives' },
  },
  async ({ pods, control, has, given, check }) => {
    const timing = { periodSeconds: 1, timeoutSeconds: 60 };
    const probe = { ...exec(probeScript(control ? 0 : FAILURES)), ...timing, failureThreshold: THRESHOLD };
    const readinessProbe = { ...exec('test -e /tmp/up'), ...timing };
    const restartsOf = (pod?: V1Pod): number => statusOf(pod, 'app')?.restartCount ?? 0;
    const isDecided = (pod: V1Pod): boolean => restartsOf(pod) > (statusOf(pod, 'app')?.ready ? 0 : 1);

    const killed = await Promise.all(
      ['liveness', ...(has('startup-probes') ? ['startup'] : [])].map(async (name) => {
        const app = container('app', CRASHES_AT_SIGTERM, { [`${name}Probe`]: probe, readinessProbe });
        const pod = await pods.create(podOf(name, { containers: [app] }));
        await given(pod.shows('has restarted', (shown) => restartsOf(shown) > 0));
        await given(pod.shows('is ready, or has restarted again', isDecided), PATIENCE);
        return restartsOf(pod.latest()) > 1 ? [name] : [];
      }),
    );

    await check('second-run-lives', () => expect(killed.flat()).to.be.empty, {
      pass: 'Each second run turned ready',
      fail: killed
        .flat()
        .map((name) => `The second run in pod ${name} was killed before its probe had failed ${THRESHOLD} times`),
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet killed a container for its probe, by adding the failures of the run before it to its own', (pod) =>
    pod.containers.some(({ name, livenessProbe, startupProbe }) =>
      [livenessProbe, startupProbe].some((probe) => {
        const { failureThreshold = 3 } = probe ?? {};
        return pod.calls('StopContainer', name).some(({ t, call: { containerId } }) => {
          const answers = pod.execAnswers(probe, name).filter((each) => each.t < t && each.outcome.code === 'OK');
          const inARow = answers.slice(answers.findLastIndex(({ outcome }) => !outcome.exitCode) + 1);
          const own = inARow.filter(({ call }) => call.containerId === containerId).length;
          return t < pod.deletedAt && own > 0 && own < failureThreshold && inARow.length >= failureThreshold;
        });
      }),
    ),
  );
}
