import { messageOf } from '../../errors.ts';
import { Channel } from './channel.ts';
import { podOfLabels, type Codec, type ContainerState } from './codec.ts';
import { formatTimeout, frame, outcomeOf, payloadOf, requestHeaders } from './grpc.ts';
import type { CriContainer, CriImage, CriSandbox } from '../../recording/cri.ts';

/** The kubelet's default `runtimeRequestTimeout`: a runtime that is slow but good enough for it is good enough here. */
const DEADLINE_MS = 120_000;

const STATES: Partial<Record<ContainerState, CriContainer['state']>> = {
  CONTAINER_CREATED: 'created',
  CONTAINER_RUNNING: 'running',
  CONTAINER_EXITED: 'exited',
};

export interface CriClient {
  sandboxes(): Promise<CriSandbox[]>;
  containers(): Promise<CriContainer[]>;
  images(): Promise<CriImage[]>;
  version(): Promise<{ name: string; version: string }>;
  /** Whether the runtime and its network are ready. False, not an error, while it is down or starting. */
  ready(): Promise<boolean>;
  removeImage(idOrName: string): Promise<void>;
  pullImage(name: string): Promise<void>;
  stopSandbox(id: string): Promise<void>;
  killContainer(id: string): Promise<void>;
  removeContainer(id: string): Promise<void>;
  close(): void;
}

class CriError extends Error {
  readonly code: string;

  constructor(method: string, code: string, message: string) {
    super(`CRI call ${method} failed with ${code}: ${message}`);
    this.code = code;
  }
}

export function connectCri(codec: Codec, socket: string, { deadlineMs = DEADLINE_MS } = {}): CriClient {
  const channel = new Channel(socket);
  let spoken = 'v1';

  function send(api: string, service: string, method: string, request: Uint8Array): Promise<Buffer> {
    const headers = { ...requestHeaders(`/runtime.${api}.${service}/${method}`), 'grpc-timeout': formatTimeout(deadlineMs) };
    return new Promise((resolve, reject) => {
      let reply: Buffer | undefined;
      const timer = setTimeout(() => {
        exchange.cancel();
        reject(new CriError(method, 'DeadlineExceeded', `${socket} gave no answer in ${deadlineMs} ms`));
      }, deadlineMs);
      const exchange = channel.call(headers, frame(request), {
        onMessage: (message) => (reply = message),
        onEnd(trailers) {
          clearTimeout(timer);
          const { code, error = '' } = outcomeOf(trailers);
          if (code !== 'OK') reject(new CriError(method, code, error));
          else if (reply) resolve(reply);
          else reject(new CriError(method, 'Internal', 'the reply holds no message'));
        },
      });
    });
  }

  async function call(method: string, request = codec.encode('Empty', {})): Promise<Buffer> {
    const service = method.includes('Image') ? 'ImageService' : 'RuntimeService';
    // Either way round, since a restart may bring another release of the runtime.
    const other = spoken === 'v1' ? 'v1alpha2' : 'v1';
    try {
      return payloadOf(await send(spoken, service, method, request));
    } catch (error) {
      if (!(error instanceof CriError && error.code === 'Unimplemented')) throw error;
      const reply = await send(other, service, method, request);
      spoken = other;
      return payloadOf(reply);
    }
  }

  const list = async (method: string): Promise<Uint8Array[]> => codec.decode('List', await call(method)).items;
  const command = async (method: string, request: Uint8Array): Promise<void> => void (await call(method, request));

  return {
    async sandboxes() {
      return (await list('ListPodSandbox')).map((item) => {
        const { id, metadata, state } = codec.decode('Sandbox', item);
        return { id, pod: metadata ?? podOfLabels({}), ready: state === 'SANDBOX_READY' };
      });
    },
    async containers() {
      return (await list('ListContainers')).map((item) => {
        const { id, sandboxId, metadata, labels, imageRef, state } = codec.decode('Container', item);
        return {
          id,
          sandboxId,
          name: metadata?.name ?? '',
          pod: podOfLabels(labels),
          imageRef,
          state: STATES[state] ?? 'unknown',
        };
      });
    },
    images: async () => (await list('ListImages')).map((item) => codec.decode('Image', item)),
    async version() {
      const reply = codec.decode('VersionResponse', await call('Version', codec.encode('VersionRequest', { version: '0.1.0' })));
      return { name: reply.runtimeName, version: reply.runtimeVersion };
    },
    async ready() {
      try {
        const conditions = codec.decode('StatusResponse', await call('Status')).status?.conditions ?? [];
        return ['RuntimeReady', 'NetworkReady'].every((wanted) =>
          conditions.some(({ type, status }) => type === wanted && status),
        );
      } catch (error) {
        // containerd listens before it has recovered its state, and says so with no code of its own.
        const starting = messageOf(error).includes('not initialized yet');
        if (starting || (error instanceof CriError && error.code === 'Unavailable')) return false;
        throw error;
      }
    },
    removeImage: (image) => command('RemoveImage', codec.encode('ImageRef', { image: { image } })),
    pullImage: (image) => command('PullImage', codec.encode('ImageRef', { image: { image } })),
    stopSandbox: (sandboxId) => command('StopPodSandbox', codec.encode('SandboxRef', { sandboxId })),
    killContainer: (containerId) => command('StopContainer', codec.encode('StopContainerRequest', { containerId, timeout: 0 })),
    removeContainer: (containerId) => command('RemoveContainer', codec.encode('ContainerRef', { containerId })),
    close: () => channel.close(),
  };
}
