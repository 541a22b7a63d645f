// The life that podproof gives any pod: a start, a crash, the faults of its node, and a deletion.
import type { V1Container, V1Pod, V1PodSpec, V1Probe } from '@kubernetes/client-node';
import { expect } from 'chai';
import { sum } from 'd3-array';
import { killedContainer } from '../faults/sandbox.ts';
import type { Deadline } from '../judge/checks/deadline.ts';
import { UNTIL_SHOWN } from '../judge/checks/usual-deadlines.ts';
import { conditionOf, isTerminal, statusOf } from '../recording/moments/pod-moments.ts';
import { SYNC_BACKOFF } from '../recording/periods.ts';
import type { CaseContext, Fixture } from './cases.ts';
import type { Pod } from './pods.ts';
import { politePod } from './workloads.ts';

/** A real image may be large. */
const PULL_SECONDS = 300;
const START_SECONDS = 2;

const containersOf = ({ initContainers = [], containers }: V1PodSpec): V1Container[] => [...initContainers, ...containers];

function after(seconds: number, what: string): Deadline {
  return { ms: seconds * 1000 + UNTIL_SHOWN.ms, why: `${seconds} s for ${what}, ${UNTIL_SHOWN.why}` };
}

/** The longest that its containers, their hooks and their probes can make it wait. */
function startOf(spec: V1PodSpec, more = 0): Deadline {
  const ofProbe = (probe?: V1Probe): number =>
    probe ? (probe.initialDelaySeconds ?? 0) + (probe.periodSeconds ?? 10) * ((probe.successThreshold ?? 1) + 1) : 0;
  const ofHook = ({ lifecycle: { postStart } = {} }: V1Container): number =>
    postStart?.sleep?.seconds ?? Number(/sleep (\d+)/.exec(String(postStart?.exec?.command))?.[1] ?? 0);
  return after(
    more +
      sum(containersOf(spec), (each) => START_SECONDS + ofHook(each) + ofProbe(each.startupProbe) + ofProbe(each.readinessProbe)),
    'its starts and probes',
  );
}

/** One for each fault. The node has started a pod since, so it is at work again. */
const WITNESSES = [0, 1].map((nth): Fixture<unknown> => async (t) => {
  const pod = await t.create(politePod(`podproof-witness-${nth + 1}`, { hostNetwork: true }));
  return t.until(pod.ready(), after((2.5 * SYNC_BACKOFF) / 1000, 'a restart and a failed sync'));
});

export class Life {
  private faults = 0;

  private constructor(
    private readonly t: CaseContext,
    readonly pod: Pod,
    private readonly spec: V1PodSpec,
    /** A real image may wait for ever for the rest of its application, so it only has to run. */
    private readonly isReal: boolean,
  ) {}

  static async begin(t: CaseContext, manifest: V1Pod, isReal = false): Promise<Life> {
    const life = new Life(t, await t.create(manifest), manifest.spec!, isReal);
    await life.untilUp(0, 0, isReal ? PULL_SECONDS : 0);
    return life;
  }

  get restarts(): boolean {
    return (this.spec.containers[0]!.restartPolicy ?? this.spec.restartPolicy) !== 'Never';
  }

  private async untilUp(since: number, restarts: number, more = 0): Promise<V1Pod> {
    const { t, pod, spec, isReal } = this;
    const isUp = (shown: V1Pod): boolean =>
      statusOf(shown, spec.containers[0]!.name)?.restartCount === restarts &&
      (isReal
        ? spec.containers.every(({ name }) => statusOf(shown, name)?.state?.running)
        : conditionOf(shown, 'Ready') === 'True');
    return t.shows(pod, `${isReal ? 'runs' : 'is Ready'}${restarts > 0 ? ' after its crash' : ''}`, isUp, {
      since,
      within: startOf(spec, more),
    });
  }

  /** Kills its first app container. */
  async crash(): Promise<void> {
    const { t, pod, spec } = this;
    const { name } = spec.containers[0]!;
    await t.faults.inject(killedContainer(pod, name));
    if (this.restarts) await this.untilUp(0, 1);
    else
      await t.shows(
        pod,
        `shows container ${name} as ended`,
        (shown) => (spec.containers.length > 1 ? statusOf(shown, name)?.state?.terminated : isTerminal(shown)),
        { within: this.ending },
      );
  }

  /** Carries it through its node's next fault. Gives a sentence for each container that turned unready meanwhile. */
  async endure(what: string, fault = this.t.during()): Promise<string[]> {
    const { t, pod, spec } = this;
    const [before, since] = [pod.latest()!, t.now()];
    await fault;
    await t.use(WITNESSES[this.faults++]!);
    const names = containersOf(spec).map(({ name }) => name);
    const harm = (): string[] => [
      ...names.flatMap((name) =>
        pod.calls('CreateContainer', { container: name }).some((call) => call.t > since) ? `Container ${name} was restarted` : [],
      ),
      ...pod
        .history(since)
        .flatMap(({ pod: { status } }) => (status?.phase === 'Failed' ? `The pod was ended: ${status.reason}` : []))
        .slice(0, 1),
    ];
    const expectUnharmed = (): void => {
      if (harm().length > 0) expect.fail(`${harm().join('. ')}, after ${what}`);
    };
    expectUnharmed();
    await this.untilUp(t.now(), statusOf(before, spec.containers[0]!.name)!.restartCount).finally(expectUnharmed);
    const unready = names.filter(
      (name) => statusOf(before, name)?.ready && pod.history(since).some((state) => !statusOf(state.pod, name)?.ready),
    );
    return unready.map((name) => `Container ${name} of pod ${pod.name} turned unready after ${what}, and then ready again.`);
  }

  async end(): Promise<void> {
    await this.t.until((await this.t.delete(this.pod)).gone, this.ending);
  }

  private get ending(): Deadline {
    return after((this.spec.terminationGracePeriodSeconds ?? 30) + 2, 'its grace period');
  }
}
