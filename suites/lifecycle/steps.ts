// What many cases do.
import type { V1ContainerStateTerminated, V1Pod, V1PodCondition } from '@kubernetes/client-node';
import {
  type CaseContext,
  type CaseDefinition,
  conditionOf,
  type Deadline,
  entriesOf,
  expect,
  type Fixture,
  isTerminal,
  type Pod,
  type PodView,
  POLITE,
  statusOf,
  UNTIL_SHOWN,
} from '../../lib/index.ts';

export function sharedPod(manifest: V1Pod): Fixture<Pod> {
  return (t) => t.create(manifest);
}

/** The usual deadline, after a wait that the pod or the kubelet is meant to make. */
export function after(seconds: number, what: string): Deadline {
  return { ms: seconds * 1000 + UNTIL_SHOWN.ms, why: `${seconds} s of ${what}, ${UNTIL_SHOWN.why}` };
}

export const UNTIL_PRESSURE = after(25, "the kubelet's start, its look and its report");

export const conditionIn = (pod: V1Pod, type: string): V1PodCondition | undefined =>
  pod.status?.conditions?.find((each) => each.type === type);
export const isReady = (pod: V1Pod): boolean => conditionOf(pod, 'Ready') === 'True';
export const runs = (pod: V1Pod, name = 'app'): boolean => Boolean(statusOf(pod, name)?.state?.running);
export const waitsFor = (pod: V1Pod, name = 'app'): string | undefined => statusOf(pod, name)?.state?.waiting?.reason;

export function ended(t: CaseContext, pod: PodView, within?: Deadline): Promise<V1Pod> {
  return t.shows(pod, 'has ended', isTerminal, { within });
}

export function ready(t: CaseContext, pod: PodView, within?: Deadline): Promise<V1Pod> {
  return t.shows(pod, 'is Ready', isReady, { within });
}

export async function exitOf(t: CaseContext, pod: PodView, name = 'app'): Promise<V1ContainerStateTerminated> {
  const endOf = (shown: V1Pod): V1ContainerStateTerminated | undefined => statusOf(shown, name)?.state?.terminated;
  return endOf(await t.shows(pod, `shows container ${name} as ended`, endOf))!;
}

export function restartedTo(t: CaseContext, pod: PodView, count: number, name = 'app', within?: Deadline): Promise<V1Pod> {
  const isSo = (shown: V1Pod): boolean => runs(shown, name) && statusOf(shown, name)!.restartCount >= count;
  return t.shows(pod, `runs container ${name} after ${count} restarts`, isSo, { within });
}

/**
 * A restarted pod that has its last run. The kubelet's collection takes that if it comes during the restart, which is the bug of
 * restart-loses-last-run. It comes once a minute, so it cannot also meet the pod that then stands in.
 */
export async function withLastRun(t: CaseContext, pod: Pod, standIn: V1Pod, within?: Deadline): Promise<Pod> {
  const runIds = pod.answers('StartContainer', { container: 'app' }).map(({ call }) => call.containerId);
  if (!pod.calls('RemoveContainer').some(({ call }) => call.containerId === runIds.at(-2))) return pod;
  const other = await t.create(standIn);
  await restartedTo(t, other, runIds.length - 1, 'app', within);
  return other;
}

export function expectOneSandbox(pod: PodView): void {
  expect(pod.calls('RunPodSandbox'), 'its sandboxes').to.have.lengthOf(1);
}

/** The text of a file in `/scratch`, once it matches. */
export async function read(t: CaseContext, pod: PodView, file: string, pattern = /\n$/, within?: Deadline): Promise<string> {
  await t.shows(pod, 'has a container that ran', ({ status }) =>
    [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])].some(({ containerID }) => containerID),
  );
  await t.until(pod.scratchShows(file, pattern), within);
  return ((await pod.readScratch(file)) ?? '').trim();
}

export async function requests(pod: PodView, name: string): Promise<number> {
  return ((await pod.readScratch(`${name}.asked`)) ?? '').split('\n').length - 1;
}

/** When the kubelet made its nth such call for a container, or `Infinity`. */
export function calledAt(pod: PodView, method: string, container?: string, nth = 1): number {
  return pod.calls(method, { container })[nth - 1]?.t ?? Infinity;
}

/** Makes the kubelet sync the pod, and waits for its status to show that. What it would have done at once is then done. */
export async function synced(t: CaseContext, pod: Pod): Promise<V1Pod> {
  const type = `podproof.test/turn-${Math.round(t.now())}`;
  const since = await pod.patchAt('status', { status: { conditions: [{ type, status: 'True' }], hostIP: null, hostIPs: null } });
  return t.shows(pod, 'has its hostIP back', (shown) => conditionIn(shown, type) && shown.status?.hostIP, { since });
}

/** A script that writes what each command prints to `/scratch/NAME.facts`, and then runs on. */
export function reporting(name: string, commands: Record<string, string>): string {
  const lines = Object.entries(commands).map(([key, command]) => `echo "${key}=$( (${command}) 2>&1 | busybox tr '\\n' ' ')"`);
  return `(${lines.join('; ')}; echo end) > /scratch/${name}.facts; ${POLITE}`;
}

/** A case in which a container that is `reporting` must have printed this. */
export function fact(
  from: Fixture<PodView>,
  [name, key]: [container: string, key: string],
  expected: string | RegExp | ((pod: V1Pod, t: CaseContext) => string),
): CaseDefinition['steps'] {
  return async (t) => {
    const pod = await t.use(from);
    const shown = await t.shows(pod, `runs container ${name}`, (each) => runs(each, name));
    const lines = (await read(t, pod, `${name}.facts`, /^end$/m)).split('\n');
    const seen = lines
      .find((line) => line.startsWith(`${key}=`))
      ?.slice(key.length + 1)
      .trim();
    if (expected instanceof RegExp) expect(seen, key).to.match(expected);
    else expect(seen, key).to.equal(typeof expected === 'string' ? expected : expected(shown, t));
  };
}

/** The first state in which the kubelet has taken the pod, or rejected it. */
export function admitted(t: CaseContext, pod: PodView): Promise<V1Pod> {
  return t.shows(pod, 'runs or has ended', ({ status }) => status?.phase !== 'Pending');
}

/** Gives its name. */
export async function priorityClass(t: CaseContext, name: string, value: number): Promise<string> {
  const metadata = { name: `${t.namespace}-${name}` };
  return (await t.objects.create({ apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata, value })).name;
}

/** The folders of a pod's own cgroup. */
async function cgroupsOf(t: CaseContext, pod: PodView): Promise<string[]> {
  const { metadata } = await ready(t, pod);
  return (await t.inventory()).cgroups.filter((path) => path.split('/').at(-1)!.replaceAll('_', '-').includes(metadata!.uid!));
}

export async function cgroupOf(t: CaseContext, pod: PodView): Promise<string | undefined> {
  return (await cgroupsOf(t, pod))[0];
}

/** The memory limit of the pod's own cgroup. */
export async function podLimit(t: CaseContext, pod: PodView): Promise<number> {
  const files = (await cgroupsOf(t, pod)).flatMap((path) => [`${path}/memory.max`, `${path}/memory.limit_in_bytes`]);
  return Number((await Promise.all(files.map((file) => t.node.readFile(file)))).find(Boolean));
}

/** So much that the node cannot give it to two pods. */
export async function mostMemory(t: CaseContext): Promise<string> {
  const { memory } = (await t.nodeObject.read()).status!.allocatable!;
  return memory!.replace(/^\d+/, (amount) => String(Math.round(Number(amount) * 0.55)));
}

/** The messages of a pod's Events of one reason. */
export function eventsOf(t: CaseContext, { name }: PodView, reason: string): string[] {
  return entriesOf(t.entries, 'event').flatMap((event) =>
    event.object === name && event.reason === reason ? event.message : [],
  );
}
