import QuickLRU from 'quick-lru';
import { POD_UID_LABEL, podOfLabels, type Codec, type Labels } from './codec.ts';
import { SERVED, WITHHELD } from '../names.ts';
import type { CriCall, CriConfig, CriOutcome, CriPod } from '../../recording/cri.ts';

/** What a call is about. */
export type CallTarget = Omit<CriCall, 'id' | 'method' | 'rule'>;
/** What a reply adds to its call and to its outcome. */
export interface Learnt {
  target?: CallTarget;
  outcome?: Pick<CriOutcome, 'state' | 'exitCode'>;
}

/** Reads the calls of one gRPC service. */
export type CallReader = Pick<Attribution, 'readRequest' | 'readReply'>;

/** Far above the 110 pods of a default node. Ids stay after their removal, because the kubelet goes on asking about them. */
const REMEMBERED_IDS = 20_000;

/** Learns from the traffic which pod and container each id stands for. Both readers throw on bytes that are not protobuf. */
export class Attribution {
  readonly #codec: Codec;
  readonly #pods: QuickLRU<string, CriPod>;
  readonly #sandboxes: QuickLRU<string, CriPod>;
  readonly #containers: QuickLRU<string, Pick<CallTarget, 'pod' | 'sandboxId' | 'container'>>;

  constructor(codec: Codec, maxSize = REMEMBERED_IDS) {
    this.#codec = codec;
    this.#pods = new QuickLRU({ maxSize });
    this.#sandboxes = new QuickLRU({ maxSize });
    this.#containers = new QuickLRU({ maxSize });
  }

  readRequest(method: string, bytes: Uint8Array): CallTarget {
    return known(this.#targetOf(method, bytes));
  }

  readReply(call: CriCall, bytes: Uint8Array): Learnt {
    const codec = this.#codec;
    switch (call.method) {
      case 'RunPodSandbox': {
        const { sandboxId } = codec.decode('SandboxRef', bytes);
        this.#learnSandbox(sandboxId, call.pod);
        return { target: { sandboxId } };
      }
      case 'CreateContainer': {
        const { containerId } = codec.decode('ContainerRef', bytes);
        this.#containers.set(containerId, { pod: call.pod, sandboxId: call.sandboxId, container: call.container });
        return { target: { containerId } };
      }
      case 'PodSandboxStatus': {
        const { status } = codec.decode('PodSandboxStatusResponse', bytes);
        if (!status) return {};
        this.#learnSandbox(status.id, status.metadata);
        return { target: known(this.#sandbox(status.id)), outcome: { state: status.state } };
      }
      case 'ContainerStatus': {
        const { status } = codec.decode('ContainerStatusResponse', bytes);
        if (!status) return {};
        const { id, metadata, labels, state, exitCode } = status;
        if (!this.#containers.has(id)) this.#learnContainer(id, metadata?.name, labels);
        return { target: known(this.#container(id)), outcome: state === 'CONTAINER_EXITED' ? { state, exitCode } : { state } };
      }
      case 'ExecSync':
        return { outcome: codec.decode('ExecSyncResponse', bytes) };
      // The kubelet lists everything each second, so only the id of an item is read unless it is new.
      case 'ListPodSandbox':
      case 'StreamPodSandboxes':
        for (const item of codec.decode('List', bytes).items) {
          const { sandboxId } = codec.decode('SandboxRef', item);
          this.#learnSandbox(sandboxId, this.#sandboxes.get(sandboxId) ?? codec.decode('Sandbox', item).metadata);
        }
        return {};
      case 'ListContainers':
      case 'StreamContainers':
        for (const item of codec.decode('List', bytes).items) {
          if (this.#containers.get(codec.decode('ContainerRef', item).containerId)?.sandboxId) continue;
          const { id, metadata, labels, sandboxId } = codec.decode('Container', item);
          this.#learnContainer(id, metadata?.name, labels, sandboxId);
        }
        return {};
      default:
        return {};
    }
  }

  #targetOf(method: string, bytes: Uint8Array): CallTarget {
    const codec = this.#codec;
    switch (method) {
      case 'RunPodSandbox': {
        const { sandboxConfig, runtimeHandler } = codec.decode('RunPodSandboxRequest', bytes);
        return { pod: this.#learnPod(sandboxConfig?.metadata), config: settingsOf({ ...sandboxConfig, runtimeHandler }) };
      }
      case 'StopPodSandbox':
      case 'RemovePodSandbox':
      case 'PodSandboxStatus':
      case 'PodSandboxStats':
      case 'UpdatePodSandboxResources':
      case 'PortForward':
        return this.#sandbox(codec.decode('SandboxRef', bytes).sandboxId);
      case 'CreateContainer': {
        const { sandboxId, config, sandboxConfig } = codec.decode('CreateContainerRequest', bytes);
        this.#learnSandbox(sandboxId, sandboxConfig?.metadata);
        const resources = config?.linux?.resources ?? undefined;
        const isWithheld = config?.env.some(({ name }) => name === WITHHELD);
        const withheld = isWithheld && {
          command: undefined,
          args: undefined,
          env: config!.env.map(({ name }) => ({ name, value: 'withheld' })),
        };
        const serves = config?.command.some((word) => word.includes(SERVED));
        const serverLog = serves ? `${sandboxConfig?.logDirectory}/${config!.logPath}` : undefined;
        return {
          ...this.#sandbox(sandboxId),
          container: config?.metadata?.name,
          image: config?.image?.image,
          resources,
          serverLog,
          config: settingsOf({ ...config, ...withheld, linux: undefined, security: config?.linux?.security }),
        };
      }
      case 'UpdateContainerResources': {
        const { containerId, resources } = codec.decode('UpdateContainerResourcesRequest', bytes);
        return { ...this.#container(containerId), resources: resources ?? undefined };
      }
      case 'StartContainer':
      case 'RemoveContainer':
      case 'ContainerStatus':
      case 'ContainerStats':
      case 'ReopenContainerLog':
      case 'CheckpointContainer':
      case 'Exec':
      case 'Attach':
        return this.#container(codec.decode('ContainerRef', bytes).containerId);
      case 'StopContainer': {
        const { containerId, timeout } = codec.decode('StopContainerRequest', bytes);
        return { ...this.#container(containerId), timeoutSeconds: timeout };
      }
      case 'ExecSync': {
        const { containerId, command, timeout } = codec.decode('ExecSyncRequest', bytes);
        return { ...this.#container(containerId), command, timeoutSeconds: timeout };
      }
      case 'ListPodSandbox':
      case 'StreamPodSandboxes':
        return this.#filtered(codec.decode('ListPodSandboxRequest', bytes).filter);
      case 'ListContainers':
      case 'StreamContainers':
        return this.#filtered(codec.decode('ListContainersRequest', bytes).filter);
      case 'PullImage': {
        const { image, auth, sandboxConfig } = codec.decode('PullImageRequest', bytes);
        return {
          image: image?.image,
          pod: this.#learnPod(sandboxConfig?.metadata),
          hasCredentials: auth.length > 0 || undefined,
        };
      }
      case 'ImageStatus':
      case 'RemoveImage':
        return { image: codec.decode('ImageRef', bytes).image?.image };
      default:
        return {};
    }
  }

  #sandbox(sandboxId: string): CallTarget {
    return { sandboxId, pod: this.#sandboxes.get(sandboxId) };
  }

  #container(containerId: string): CallTarget {
    return { containerId, ...this.#containers.get(containerId) };
  }

  #filtered(filter: { containerId?: string; sandboxId: string; labels: Labels } | null): CallTarget {
    if (filter?.containerId) return this.#container(filter.containerId);
    if (filter?.sandboxId) return this.#sandbox(filter.sandboxId);
    return { pod: this.#pods.get(filter?.labels[POD_UID_LABEL] ?? '') };
  }

  #learnPod(pod: CriPod | null | undefined): CriPod | undefined {
    if (!pod?.name) return undefined;
    if (pod.uid) this.#pods.set(pod.uid, pod);
    return pod;
  }

  #learnSandbox(id: string, metadata: CriPod | null | undefined): void {
    const pod = this.#learnPod(metadata);
    if (pod) this.#sandboxes.set(id, pod);
  }

  #learnContainer(id: string, container: string | undefined, labels: Labels, sandboxId?: string): void {
    const pod = this.#sandboxes.get(sandboxId ?? '') ?? this.#learnPod(podOfLabels(labels));
    this.#containers.set(id, { pod, sandboxId, container });
  }
}

/** Leaves out what is not known, so that spreading one target over another erases nothing. */
function known(target: CallTarget): CallTarget {
  return Object.fromEntries(Object.entries(target).filter(([, value]) => value !== undefined && value !== ''));
}

/** Without what the call says elsewhere, and without the parts that are absent or empty. */
function settingsOf(config: object): CriConfig {
  const isEmpty = (value: unknown): boolean =>
    value === null || value === '' || value === false || (typeof value === 'object' && Object.keys(value).length === 0);
  const text = JSON.stringify({ ...config, metadata: undefined, image: undefined }, (key, value: unknown) =>
    key && isEmpty(value) ? undefined : value,
  );
  return JSON.parse(text) as CriConfig;
}
