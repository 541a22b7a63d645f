import type { V1LifecycleHandler } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  andReported,
  appsHaveExited,
  container,
  type Deadline,
  exec,
  inPod,
  type Moment,
  podOf,
  RELIST,
  type Signature,
  spec,
  type SpecContext,
  STUBBORN,
  WORK,
} from '../../lib/index.ts';

const GRACE_SECONDS = 6;
// What the kubelet allows between SIGTERM and SIGKILL, however much of the grace period the hook took.
const EXTENSION_SECONDS = 2;

const SILENT_SERVER = 'nc -ll -p 8080 -e sleep 86400';

// Where only the API is seen, a doubled grace period must stand out from the time that a report may take.
const LONG_GRACE_SECONDS = 40;

const killAfter = (graceSeconds: number, grace = 'the grace period'): Deadline => ({
  ms: (graceSeconds + EXTENSION_SECONDS) * 1000 + RELIST + WORK,
  why: `${grace}, its 2 s extension, a relist, and 10 s of work`,
});
const KILL = killAfter(GRACE_SECONDS);

interface Stop {
  name: string;
  /** The seconds that StopContainer allowed, and those that the hook had left. */
  allowed: number;
  left: number;
  ended: Moment;
}

async function judgeByTheClock({ pods, check }: SpecContext<'grace-is-shared' | 'killed-in-time'>): Promise<void> {
  const app = container('app', STUBBORN, { lifecycle: { preStop: exec('sleep 86400') } });
  const pod = await pods.start(podOf('hung-exec', { terminationGracePeriodSeconds: LONG_GRACE_SECONDS, containers: [app] }));
  const ended = pod.ended((await pod.delete()).at);
  await check('grace-is-shared', () => expect(ended).to.happenWithin(andReported(killAfter(LONG_GRACE_SECONDS))));
  const atLast = killAfter(2 * LONG_GRACE_SECONDS, 'twice the grace period');
  await check('killed-in-time', () => expect(ended).to.happenWithin(andReported(atLast)));
}

export default spec(
  {
    id: 'prestop-doubles-grace',
    title: 'The time that a preStop hook takes comes out of the grace period',
    story:
      'The kubelet gave a preStop hook the whole grace period, and then gave the container the whole grace period again. ' +
      'A pod whose hook hung and whose process ignored SIGTERM took twice as long to stop as its owner had allowed.',
    symptom:
      'A pod stays Terminating for twice its grace period. The kubelet logs "PreStop hook not completed in grace period", ' +
      'and then "Killing container with a grace period" with the full period.',
    upstream: 'kubernetes/kubernetes#115817',
    remedy: 'Give the hook a time limit of its own, and have the process exit on SIGTERM.',
    upgrades: [{ program: 'kubelet', to: '1.28.0' }],
    signature: signature(),
    breaks: ['grace-is-kept'],
    tags: ['termination'],
    needs: [],
    sharesCluster: true,
    apiOnly: true,
    checks: {
      'grace-is-shared': 'After a hook, the container gets only what is left of the grace period, or 2 s',
      'killed-in-time': 'Every container has ended',
    },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.6.20' },
      fails: 'grace-is-shared',
    },
  },
  async (context) => {
    const { pods, has, given, check } = context;
    if (!has('cri-faults')) return judgeByTheClock(context);

    const stopAfterHook = async (
      name: string,
      preStop: V1LifecycleHandler,
      hookSeconds: number,
      script = STUBBORN,
    ): Promise<Stop> => {
      const app = container('app', script, { lifecycle: { preStop } });
      const pod = await pods.start(podOf(name, { terminationGracePeriodSeconds: GRACE_SECONDS, containers: [app] }));
      const { at } = await pod.delete();
      // An earlier call would mean that the hook had failed, and had used none of the grace period.
      const afterHook = { since: at + hookSeconds * 1000 };
      await given(pod.called('StopContainer', afterHook), KILL.ms);
      const allowed = pod.calls('StopContainer', afterHook)[0]!.call.timeoutSeconds ?? 0;
      return { name, allowed, left: Math.max(GRACE_SECONDS - hookSeconds, EXTENSION_SECONDS), ended: pod.stopped(at) };
    };

    const stops = await Promise.all([
      stopAfterHook('hung-exec', exec('sleep 86400'), GRACE_SECONDS),
      stopAfterHook('hung-http', { httpGet: { port: 8080 } }, GRACE_SECONDS, `${SILENT_SERVER} & ${STUBBORN}`),
      stopAfterHook('slow-exec', exec('sleep 3'), 3),
      ...(has('sleep-hooks') ? [stopAfterHook('slow-sleep', { sleep: { seconds: 3 } }, 3)] : []),
    ]);

    const overdrawn = stops
      .filter(({ allowed, left }) => allowed > left)
      .map(
        ({ name, allowed, left }) => `After its hook, pod ${name} got ${allowed} s more to stop, when only ${left} s were left`,
      );
    await check('grace-is-shared', () => expect(overdrawn).to.deep.equal([]), {
      pass: 'After its hook, no pod got more than the rest of its grace period, or 2 s',
      fail: overdrawn,
    });
    await check('killed-in-time', () => expect(stops.map(({ ended }) => ended)).to.happenWithin(KILL));
  },
);

function signature(): Signature {
  return inPod("After waiting for a preStop hook, the kubelet gave the container the pod's whole grace period again", (pod) =>
    pod.containers.some(({ name, lifecycle }) => {
      if (!pod.hasCalls) {
        const late = Math.min(pod.shownAt(appsHaveExited), pod.goneAt) - pod.deletedAt - 2 * pod.graceSeconds * 1000;
        return lifecycle?.preStop && late >= 0 && late < WORK;
      }
      const [hook] = pod.execs(lifecycle?.preStop, name);
      const [stop] = pod.calls('StopContainer', name);
      return hook && stop && stop.t - hook.t > EXTENSION_SECONDS * 1000 && stop.call.timeoutSeconds === pod.graceSeconds;
    }),
  );
}
