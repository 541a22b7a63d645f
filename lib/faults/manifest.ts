import { inventoryShows } from '../moments/node-moments.ts';
import { FILE_CHECK, WORK } from '../moments/periods.ts';
import { withSlack } from '../checks/slack.ts';
import { awaitMoment } from '../node/scene.ts';
import type { Fault, NamedPod } from './fault.ts';

export interface ManifestOnNode extends NamedPod {
  readonly path: string;
  readonly text: string;
}

/** Removes a static pod's manifest. Undoing it puts the same bytes back, so the pod returns with the same UID. */
export function removedManifest({ name, path, text }: ManifestOnNode): Fault {
  return {
    kind: 'remove-manifest',
    target: `pod ${name}`,
    pod: name,
    apply: ({ node }) => node.removeFile(path),
    async evidence(scene, since) {
      const stopped = inventoryShows(`the containers of pod ${name} exited`, since, ({ containers }) =>
        containers.every(({ pod, state }) => pod.name !== name || state !== 'running'),
      );
      return (await awaitMoment(scene, stopped, withSlack(FILE_CHECK + WORK))) === undefined ? undefined : stopped.what;
    },
    undo: ({ node }) => node.writeFile(path, text),
  };
}
