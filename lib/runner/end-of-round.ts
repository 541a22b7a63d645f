import { type Deadline, stretched } from '../judge/checks/deadline.ts';
import { checkResult } from '../judge/checks/outcome.ts';
import { departedPods, forgottenIn, leftoversIn, nothingLeftOf } from '../judge/invariants/leftovers.ts';
import { END_CHECKS, FINAL_POD } from '../recording/end-checks.ts';
import { CONTAINER_GC, HOUSEKEEPING, RELIST, STATUS_SYNC, SYNC_BACKOFF, WORK } from '../recording/periods.ts';
import { podGone } from '../recording/moments/pod-moments.ts';
import { recordInventory, type Testbed } from '../node/testbed.ts';
import type { Moment } from '../recording/moments/moment.ts';
import { entriesOf } from '../recording/recording.ts';
import type { CheckResult } from '../judge/results.ts';
import { recordCheck } from '../spec/checker.ts';
import { watchDeadline } from '../spec/waiting.ts';
import { LAST_GRACE_SECONDS } from '../spec/pods.ts';
import type { Made } from '../spec/tools.ts';
import { politePod } from '../spec/workloads.ts';

const START: Deadline = {
  ms: RELIST + 1.5 * SYNC_BACKOFF + STATUS_SYNC + WORK,
  why: 'a relist, one retry, a status sync, and 10 s of work',
};
const CLEAN_UP: Deadline = { ms: RELIST + 2 * HOUSEKEEPING + WORK, why: 'a relist, two housekeeping passes, and 10 s of work' };

/** A pod that only waits for the garbage collector has the bug of slow-deletion, which is not held against every spec. */
function deletionDeadline(graceSeconds: number): Deadline {
  return {
    ms: graceSeconds * 1000 + RELIST + HOUSEKEEPING + CONTAINER_GC + STATUS_SYNC + WORK,
    why: `${graceSeconds} s of grace, a relist, housekeeping, a garbage collection, a status sync, and 10 s of work`,
  };
}

/** Shows that the node still works after a spec: with the faults undone, a new pod starts, and every pod goes without a trace. */
export class EndOfRound {
  readonly results: CheckResult[] = [];
  readonly strained: string[] = [];

  constructor(
    private readonly testbed: Testbed,
    private readonly made: Made,
    /** False where only the API can be seen. */
    private readonly seesNode: boolean,
  ) {}

  /** The checks that it must give. After one that did not hold, the next would only tell of the same trouble. */
  get owed(): string[] {
    const all = Object.keys(END_CHECKS).filter((id) => this.seesNode || id !== 'nothing-left-behind');
    return this.results.some(({ verdict }) => verdict !== 'pass') ? all.slice(0, this.results.length) : all;
  }

  async play(excused: string[], inTurns = false): Promise<void> {
    const { testbed, seesNode } = this;
    const { recording } = testbed;
    const { pods, staticPods, deployments, faults } = this.made;
    // Notes which sandboxes and containers are whose, while they still exist.
    if (seesNode) await recordInventory(testbed);
    await faults.undoAll();
    if (inTurns) await pods.deleteInTurns();

    const deletedAt = recording.now();
    const [removed] = await Promise.all([staticPods.deleteAll(), pods.deleteAll(), deployments.scaleToZero()]);
    // For minutes after disk pressure, the kubelet admits only critical pods.
    const priority = faults.hasApplied('disk-pressure') && { priorityClassName: 'system-node-critical' };
    const last = await pods.create(politePod(FINAL_POD, { ...priority }));
    if (!(await this.judge('node-still-starts-pods', [last.running()], START))) return;

    if (seesNode) await recordInventory(testbed);
    const staying = this.podsInApi().filter(({ name }) => name !== last.name && !excused.includes(name));
    const going = [
      (await last.delete(LAST_GRACE_SECONDS)).gone,
      ...staying.map(({ name }) => podGone(name, deletedAt)),
      // The API shows only a static pod's mirror, which may be missing.
      ...removed.filter(({ name }) => !excused.includes(name)).map((pod) => pod.stopped(deletedAt)),
    ];
    const grace = Math.max(LAST_GRACE_SECONDS, ...staying.map(({ graceSeconds }) => graceSeconds));
    if (!(await this.judge('node-still-removes-pods', going, deletionDeadline(grace))) || !seesNode) return;

    const departed = departedPods(recording.entries).filter(({ name }) => !excused.includes(name));
    const forgotten = forgottenIn(recording.entries);
    const since = recording.now();
    if (await this.judge('nothing-left-behind', [nothingLeftOf(departed, forgotten, since)], CLEAN_UP)) return;
    // What was cleared away late is missing from the last inventory.
    const { inventory } = entriesOf(recording.entries, 'inventory').findLast(({ t }) => t <= since + stretched(CLEAN_UP).ms)!;
    const holders = departed.filter((pod) => leftoversIn(inventory, [pod], forgotten).length > 0);
    if (holders.length > 0) this.results.at(-1)!.pods = holders.map(({ name }) => name);
  }

  /** A kubelet may keep to the first grace period that it saw, so the longest counts. */
  private podsInApi(): { name: string; graceSeconds: number }[] {
    const pods = new Map<string, number>();
    for (const { event, pod } of entriesOf(this.testbed.recording.entries, 'pod')) {
      const { name = '', deletionGracePeriodSeconds, annotations } = pod.metadata ?? {};
      const grace = annotations?.['kubernetes.io/config.mirror']
        ? pod.spec?.terminationGracePeriodSeconds
        : deletionGracePeriodSeconds;
      if (event === 'DELETED') pods.delete(name);
      else pods.set(name, Math.max(pods.get(name) ?? 0, grace ?? 0));
    }
    return [...pods].map(([name, graceSeconds]) => ({ name, graceSeconds }));
  }

  private async judge(id: keyof typeof END_CHECKS, moments: Moment[], deadline: Deadline): Promise<boolean> {
    const outcome = await watchDeadline(this.testbed, moments, stretched(deadline));
    recordCheck(this.testbed, id, outcome);
    this.results.push(checkResult(id, END_CHECKS[id], outcome));
    if (outcome.strained) this.strained.push(id);
    return outcome.verdict === 'pass';
  }
}
