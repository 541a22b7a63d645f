import { CoreV1Api, type V1Pod } from '@kubernetes/client-node';
import { podGone, podRunning, podTerminating } from '../checks/pod-moments.ts';
import type { ClusterAccess } from '../node/provider.ts';
import type { Moment } from '../recording/moment.ts';
import type { Scene } from '../recording/scene.ts';
import { given } from './waiting.ts';

export interface Deletion {
  terminating: Moment;
  gone: Moment;
}

export interface Pod {
  readonly name: string;
  /** Timed from its creation, unless another time is given. */
  running(since?: number): Moment;
  /** Its moments are timed from the request. */
  delete(): Promise<Deletion>;
}

/** The spec's API pods. They name their node, so no scheduler is needed. */
export class Pods {
  private readonly api: CoreV1Api;
  private readonly undeleted = new Set<Pod>();

  constructor(
    private readonly scene: Scene,
    private readonly access: ClusterAccess,
  ) {
    this.api = access.kubeConfig.makeApiClient(CoreV1Api);
  }

  async create(manifest: V1Pod): Promise<Pod> {
    const { recording, node } = this.scene;
    const { namespace } = this.access;
    const name = manifest.metadata!.name!;
    const createdAt = recording.now();
    recording.add({ kind: 'request', verb: 'create', pod: name }, createdAt);
    await this.api.createNamespacedPod({ namespace, body: { ...manifest, spec: { ...manifest.spec!, nodeName: node.name } } });
    const pod: Pod = {
      name,
      running: (since = createdAt) => podRunning(name, since),
      delete: async () => {
        const since = recording.now();
        this.undeleted.delete(pod);
        recording.add({ kind: 'request', verb: 'delete', pod: name }, since);
        await this.api.deleteNamespacedPod({ namespace, name });
        return { terminating: podTerminating(name, since), gone: podGone(name, since) };
      },
    };
    this.undeleted.add(pod);
    return pod;
  }

  /** Creates a pod that the spec takes for granted, and waits until it runs. */
  async start(manifest: V1Pod): Promise<Pod> {
    const pod = await this.create(manifest);
    await given(this.scene, pod.running());
    return pod;
  }

  async deleteAll(): Promise<Moment[]> {
    return Promise.all([...this.undeleted].map(async (pod) => (await pod.delete()).gone));
  }
}
