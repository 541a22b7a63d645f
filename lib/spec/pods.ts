import { availableParallelism } from 'node:os';
import { posix } from 'node:path';
import { CoreV1Api, PatchStrategy, type V1Pod, type V1ResourceRequirements } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { isTerminal, podTerminating } from '../recording/moments/pod-moments.ts';
import { apiRequest, AS_MERGE_PATCH, unlessGone } from '../node/api.ts';
import { ApiRefusal } from '../node/api-refusal.ts';
import type { ClusterAccess } from '../node/provider.ts';
import { type Moment, timedFrom } from '../recording/moments/moment.ts';
import { awaitMoment, type Testbed } from '../node/testbed.ts';
import { type PodView, podView } from './pod-view.ts';
import { given } from './waiting.ts';

/** For the pods that a spec leaves. With 0 the API server would remove them without the kubelet. */
export const LAST_GRACE_SECONDS = 1;

const STOPS_PER_CORE = 12;
const TURN_MS = 10_000;
/** One for all nodes, since they share the machine's cores. */
const stopping = pLimit(STOPS_PER_CORE * availableParallelism());

/** Its moments are timed from the request. */
export interface Deletion {
  at: number;
  terminating: Moment;
  gone: Moment;
}

export interface Pod extends PodView {
  /** A grace period of 0 forces it: the API forgets the pod at once. */
  delete(gracePeriodSeconds?: number): Promise<Deletion>;
  /** Applies a JSON merge patch, and gives the time of the request. */
  patch(body: object): Promise<number>;
  /** The same with a strategic merge patch, in which containers are matched by name. `''` is the pod itself. */
  patchAt(subresource: '' | 'status' | 'resize' | 'ephemeralcontainers', body: object): Promise<number>;
  /** Changes a container's resources in place. */
  resize(container: string, resources: V1ResourceRequirements): Promise<number>;
}

/** The spec's API pods. They name their node, so no scheduler is needed. */
export class Pods {
  private readonly api: CoreV1Api;
  private readonly created: Pod[] = [];

  constructor(
    private readonly testbed: Testbed,
    private readonly access: ClusterAccess,
  ) {
    this.api = access.kubeConfig.makeApiClient(CoreV1Api);
  }

  async create(manifest: V1Pod): Promise<Pod> {
    const { recording, node } = this.testbed;
    const { namespace, confine = (pod): V1Pod => pod } = this.access;
    const name = manifest.metadata!.name!;
    const request = (verb: 'create' | 'delete' | 'update'): number => {
      const at = recording.now();
      recording.add({ kind: 'request', verb, pod: name }, at);
      return at;
    };
    const view = podView(this.testbed, name, request('create'));
    await this.api.createNamespacedPod({
      namespace,
      body: confine({ ...manifest, spec: { ...manifest.spec!, nodeName: node.name } }),
    });
    const pod: Pod = {
      ...view,
      delete: async (gracePeriodSeconds) => {
        const at = request('delete');
        await this.api.deleteNamespacedPod({ namespace, name, gracePeriodSeconds });
        return { at, terminating: podTerminating(name, at), gone: view.gone(at) };
      },
      patch: async (body) => {
        const at = request('update');
        await this.api.patchNamespacedPod({ namespace, name, body }, AS_MERGE_PATCH);
        return at;
      },
      resize(container, resources) {
        const body = { spec: { containers: [{ name: container, resources }] } };
        // The subresource came with 1.32.
        return pod.patchAt('resize', body).catch((error: unknown) => {
          if (error instanceof ApiRefusal && error.status === 404) return pod.patchAt('', body);
          throw error;
        });
      },
      patchAt: async (subresource, body) => {
        const at = request('update');
        const path = posix.join(`/api/v1/namespaces/${namespace}/pods`, name, subresource);
        await apiRequest(
          this.access.kubeConfig,
          { method: 'PATCH', path, body, type: PatchStrategy.StrategicMergePatch },
          recording.signal,
        );
        return at;
      },
    };
    this.created.push(pod);
    return pod;
  }

  /** Creates a pod that the spec takes for granted, and waits until it runs. */
  async start(manifest: V1Pod): Promise<Pod> {
    const pod = await this.create(manifest);
    await given(this.testbed, pod.running());
    return pod;
  }

  async deleteAll(): Promise<void> {
    await Promise.all(this.left.map(clearAway));
  }

  /** Full nodes that lose all their pods at once overload the machine, and miss deadlines by podproof's own doing. */
  async deleteInTurns(): Promise<void> {
    const stop = async (pod: Pod): Promise<void> => {
      await clearAway(pod);
      await awaitMoment(this.testbed, timedFrom(this.testbed.recording.now(), pod.shows('has ended', isTerminal)), TURN_MS);
    };
    await Promise.all(this.left.map((pod) => stopping(stop, pod)));
  }

  private get left(): Pod[] {
    return this.created.filter((pod) => pod.history().at(-1)?.event !== 'DELETED');
  }
}

async function clearAway(pod: Pod): Promise<void> {
  const { finalizers, deletionTimestamp } = pod.latest()?.metadata ?? {};
  if (finalizers) await pod.patch({ metadata: { finalizers: null } }).catch(unlessGone);
  if (!deletionTimestamp) await pod.delete(LAST_GRACE_SECONDS).catch(unlessGone);
}
