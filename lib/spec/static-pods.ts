import type { V1Pod } from '@kubernetes/client-node';
import { podRunning } from '../recording/moments/pod-moments.ts';
import type { ManifestOnNode } from '../faults/files.ts';
import type { Moment } from '../recording/moments/moment.ts';
import type { Testbed } from '../node/testbed.ts';
import { type PodView, podView } from './pod-view.ts';
import { given } from './waiting.ts';

/** What the API shows of it is its mirror pod. */
export interface StaticPod extends PodView, ManifestOnNode {
  /** The runtime has started a container for it, whatever the API shows. */
  newContainerStarted(since: number): Moment;
  /** Its mirror pod shows a running container that it had not shown before `since`. */
  mirrorShowsNewContainer(since: number): Moment;
  /** Writes another manifest to the same file, and gives the time. */
  replace(manifest: V1Pod): Promise<number>;
  /** Removes the file, and gives the time. */
  remove(): Promise<number>;
}

export class StaticPods {
  private readonly created: StaticPod[] = [];

  constructor(
    private readonly testbed: Testbed,
    private readonly namespace: string,
  ) {}

  async create(manifest: V1Pod): Promise<StaticPod> {
    const { node, recording } = this.testbed;
    const { namespace } = this;
    const name = `${manifest.metadata!.name}-${node.name}`;
    const path = `${node.paths.staticPods}/${namespace}.${manifest.metadata!.name}.json`;
    const textOf = (pod: V1Pod): string => JSON.stringify({ ...pod, metadata: { ...pod.metadata, namespace } });
    const change = async (verb: 'create' | 'update' | 'delete', content?: V1Pod): Promise<number> => {
      const at = recording.now();
      recording.add({ kind: 'request', verb, pod: name }, at);
      await (content ? node.writeFile(path, textOf(content)) : node.removeFile(path));
      return at;
    };
    const view = podView(this.testbed, name, await change('create', manifest));
    const idsShownBefore = (time: number): string[] =>
      view
        .history()
        .filter(({ t }) => t < time)
        .flatMap(({ pod }) => pod.status?.containerStatuses?.flatMap(({ containerID }) => containerID ?? []) ?? []);
    const pod: StaticPod = {
      ...view,
      path,
      text: textOf(manifest),
      newContainerStarted: (since) => ({
        ...view.answered('StartContainer', { since }),
        what: `pod ${name} has a new container`,
      }),
      mirrorShowsNewContainer: (since) => podRunning(name, since, idsShownBefore(since)),
      replace: (content) => change('update', content),
      remove: () => change('delete'),
    };
    this.created.push(pod);
    return pod;
  }

  /** Writes the manifest, and waits until the mirror pod runs. */
  async start(manifest: V1Pod): Promise<StaticPod> {
    const pod = await this.create(manifest);
    await given(this.testbed, pod.running());
    return pod;
  }

  async deleteAll(): Promise<StaticPod[]> {
    await Promise.all(this.created.map((pod) => pod.remove()));
    return this.created;
  }
}
