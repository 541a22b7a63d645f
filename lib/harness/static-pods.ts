import type { V1Pod } from '@kubernetes/client-node';
import { latestPod } from '../checks/explain.ts';
import { callSucceeded, podGone, podRunning } from '../checks/pod-moments.ts';
import type { ManifestOnNode } from '../faults/manifest.ts';
import type { Moment } from '../recording/moment.ts';
import type { Scene } from '../recording/scene.ts';
import { given } from './waiting.ts';

export interface StaticPod extends ManifestOnNode {
  /** The runtime has started a container for it, whatever the API shows. */
  newContainerStarted(since: number): Moment;
  /** Its mirror pod shows a running container other than the first. */
  mirrorShowsNewContainer(since: number): Moment;
}

export class StaticPods {
  private readonly started: StaticPod[] = [];

  constructor(
    private readonly scene: Scene,
    private readonly namespace: string,
  ) {}

  /** Writes the manifest, and waits until the mirror pod runs. */
  async start(manifest: V1Pod): Promise<StaticPod> {
    const { node, recording } = this.scene;
    const name = `${manifest.metadata!.name}-${node.name}`;
    const path = `${node.paths.staticPods}/${manifest.metadata!.name}.json`;
    const text = JSON.stringify({ ...manifest, metadata: { ...manifest.metadata, namespace: this.namespace } });
    const createdAt = recording.now();
    recording.add({ kind: 'request', verb: 'create', pod: name }, createdAt);
    await node.writeFile(path, text);
    await given(this.scene, podRunning(name, createdAt));

    const firstIds = latestPod(recording.entries, name)?.status?.containerStatuses?.map(({ containerID }) => containerID ?? '');
    const pod: StaticPod = {
      name,
      path,
      text,
      newContainerStarted: (since) => callSucceeded(name, 'StartContainer', 'has a new container', since),
      mirrorShowsNewContainer: (since) => podRunning(name, since, firstIds),
    };
    this.started.push(pod);
    return pod;
  }

  async deleteAll(): Promise<Moment[]> {
    const { node, recording } = this.scene;
    return Promise.all(
      this.started.map(async ({ name, path }) => {
        const since = recording.now();
        recording.add({ kind: 'request', verb: 'delete', pod: name }, since);
        await node.removeFile(path);
        return podGone(name, since);
      }),
    );
  }
}
