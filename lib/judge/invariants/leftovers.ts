import type { Entry, Inventory } from '../../recording/entry.ts';
import type { Moment } from '../../recording/moments/moment.ts';
import { entriesOf } from '../../recording/recording.ts';
import { inventoryShows } from '../../recording/moments/node-moments.ts';
import { uidOnNode } from '../../recording/moments/pod-moments.ts';
import { worded } from '../../recording/moments/wording.ts';

/** A pod that has left the API, with the ids of the sandboxes and containers that it ever had. */
export interface DepartedPod {
  name: string;
  uid: string;
  ids: Set<string>;
}

export interface Leftover {
  kind: string;
  text: string;
}

export function departedPods(entries: readonly Entry[]): DepartedPod[] {
  const lastEvents = new Map(entriesOf(entries, 'pod').map((entry) => [uidOnNode(entry.pod), entry]));
  const departed = new Map<string, DepartedPod>();
  for (const [uid, { event, pod }] of lastEvents) {
    if (event === 'DELETED') departed.set(uid, { name: pod.metadata?.name ?? '', uid, ids: new Set() });
  }
  const note = (uid: string | undefined, id: string | undefined): unknown => id && departed.get(uid ?? '')?.ids.add(id);
  for (const { call } of entriesOf(entries, 'cri')) for (const id of [call.sandboxId, call.containerId]) note(call.pod?.uid, id);
  for (const { inventory } of entriesOf(entries, 'inventory')) {
    for (const { pod, id } of [...inventory.sandboxes, ...inventory.containers]) note(pod.uid, id);
  }
  return [...departed.values()];
}

/**
 * Exited containers and stopped sandboxes are left out: the kubelet's garbage collection owns those, a minute at a time.
 * So is what belonged to a sandbox in `forgotten`, which a fault took from the runtime before it could be torn down.
 */
export function leftoversIn(inventory: Inventory, pods: DepartedPod[], forgotten: string[]): Leftover[] {
  return pods.flatMap(({ name: pod, uid, ids }) => {
    const ownIds = [...ids].filter((id) => !forgotten.includes(id));
    const marks = [uid, uid.replaceAll('-', '_'), ...ownIds];
    const owns = (path: string): boolean => marks.some((mark) => path.includes(mark));
    const ofSandbox = ({ sandboxId }: { sandboxId: string }): boolean => ownIds.includes(sandboxId);
    const held = {
      container: inventory.containers.filter((each) => each.pod.uid === uid && each.state === 'running').map(({ name }) => name),
      sandbox: inventory.sandboxes.filter((each) => each.pod.uid === uid && each.ready).map(({ id }) => id.slice(0, 12)),
      address: inventory.addresses.filter(ofSandbox).map(({ ip }) => ip),
      shim: (inventory.shims ?? []).filter(ofSandbox).map(({ pid }) => String(pid)),
      mount: inventory.mounts.filter(owns),
      cgroup: inventory.cgroups.filter(owns),
    };
    return Object.entries(held).flatMap(([kind, names]) =>
      names.map((name) => ({ kind, text: `${kind} ${name} of pod ${pod}` })),
    );
  });
}

export function forgottenIn(entries: readonly Entry[]): string[] {
  return entriesOf(entries, 'sandbox-forgotten').map(({ id }) => id);
}

const MAX_NAMED = 5;

export function nothingLeftOf(pods: DepartedPod[], forgotten: string[], since: number): Moment {
  const deleted = pods.length === 1 ? 'the deleted pod' : `the ${pods.length} deleted pods`;
  const clean: Moment = {
    ...inventoryShows(
      `nothing is left of ${deleted}`,
      since,
      (inventory) => leftoversIn(inventory, pods, forgotten).length === 0,
    ),
    explain(entries) {
      const last = entriesOf(entries, 'inventory').findLast(({ t }) => t >= since);
      if (!last) return 'No inventory of the node was taken in that time';
      const left = leftoversIn(last.inventory, pods, forgotten).map(({ text }) => text);
      const more = left.length > MAX_NAMED ? `, and ${left.length - MAX_NAMED} more` : '';
      return `It still held ${left.slice(0, MAX_NAMED).join(', ')}${more}`;
    },
  };
  return worded(clean, `Nothing was left of ${deleted}`, `The node had not cleaned up ${deleted}`);
}
