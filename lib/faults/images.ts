import { inventoryShows } from '../recording/moments/node-moments.ts';
import { SYNC_BACKOFF, WORK } from '../recording/periods.ts';
import { withSlack } from '../judge/checks/load.ts';
import { messageOf } from '../errors.ts';
import { imageName } from '../node/names.ts';
import type { Node, RegistryTrouble } from '../node/node.ts';
import type { Inventory } from '../recording/entry.ts';
import { firstEntry, type Moment } from '../recording/moments/moment.ts';
import { awaitMoment, recordInventory } from '../node/testbed.ts';
import { evidenceOf, type Fault } from './fault.ts';

export function imageIn({ images }: Inventory, name: string): Inventory['images'][number] | undefined {
  return images.find(({ tags }) => tags.includes(name));
}

export function imageGone(name: string, since: number): Moment {
  return inventoryShows(`the runtime no longer has ${name}`, since, (inventory) => !imageIn(inventory, name));
}

/** Labels an image as a node's builder does to keep it. containerd reports it as pinned from 1.6.22 and 1.7.3. */
export async function pinImage(node: Node, name: string): Promise<void> {
  await node.runtime.pinImage(name);
}

/** Removes an image by its id, through the runtime, as a prune job does. */
export function prunedImage(role: string): Fault {
  const name = imageName(role);
  return {
    kind: 'prune-image',
    target: name,
    async apply(testbed) {
      const image = imageIn(await recordInventory(testbed), name);
      if (!image) throw new Error(`The runtime has no image ${name} to prune.`);
      await testbed.node.runtime.removeImage(image.id);
    },
    async evidence(testbed, since) {
      const gone = imageGone(name, since);
      return (await awaitMoment(testbed, gone, withSlack(WORK))) === undefined ? undefined : gone.what;
    },
    undo: ({ node }) => node.runtime.loadImage(role),
  };
}

/** The registry answers 401, as one does to a runtime that pulls without the kubelet's credentials. */
export function refusedImage(name: string): Fault {
  return {
    kind: 'refuse-image',
    target: name,
    apply: ({ node }) => node.registry.refuse(name),
    async evidence({ node, recording }, since) {
      const error = await node.runtime.pullImage(name).then(() => undefined, messageOf);
      const refused = recording.entries.some((entry) => entry.kind === 'registry' && entry.t >= since && entry.status === 401);
      return error !== undefined && refused ? 'a trial pull through the runtime got 401 from the registry' : undefined;
    },
    undo: ({ node }) => node.registry.allow(name),
  };
}

const TROUBLES = {
  trickle: 'began to send a layer a byte at a time',
  silence: 'left a request unanswered',
  'broken-redirect': 'sent a request on to an address that hangs up',
};

/** The registry misbehaves for one image, until the fault is undone. It lands when the image is next pulled. */
export function troubledRegistry(name: string, how: Exclude<RegistryTrouble, 'refuse'>): Fault {
  return {
    kind: 'slow-registry',
    target: name,
    apply: ({ node }) => node.registry.refuse(name, how),
    evidence(testbed, since) {
      const hit = firstEntry(
        `the registry ${TROUBLES[how]}`,
        since,
        (entry) => entry.kind === 'registry' && entry.stalled === true,
      );
      return evidenceOf(testbed, hit, SYNC_BACKOFF + WORK);
    },
    undo: ({ node }) => node.registry.allow(name),
  };
}
