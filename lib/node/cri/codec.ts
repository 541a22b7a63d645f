import protobuf from 'protobufjs';
import type { CriImage, CriPod, CriResources } from '../../recording/cri.ts';

export type Labels = Record<string, string>;
export type ContainerState = 'CONTAINER_CREATED' | 'CONTAINER_RUNNING' | 'CONTAINER_EXITED' | 'CONTAINER_UNKNOWN';

type Named = { name: string } | null;
type ImageSpec = { image: string } | null;
type SandboxConfig = { metadata: CriPod | null; logDirectory: string } | null;

/** The messages of cri.proto as they decode: an absent message is null, and any other absent field has its zero value. */
export interface Messages {
  Empty: object;
  Sandbox: { id: string; metadata: CriPod | null; state: 'SANDBOX_READY' | 'SANDBOX_NOTREADY' };
  Container: { id: string; sandboxId: string; metadata: Named; imageRef: string; state: ContainerState; labels: Labels };
  Image: CriImage;
  SandboxRef: { sandboxId: string };
  ContainerRef: { containerId: string };
  ImageRef: { image: ImageSpec };
  List: { items: Uint8Array[] };
  VersionRequest: { version: string };
  RunPodSandboxRequest: { sandboxConfig: SandboxConfig; runtimeHandler: string };
  ListPodSandboxRequest: { filter: { sandboxId: string; labels: Labels } | null };
  CreateContainerRequest: {
    sandboxId: string;
    config: {
      metadata: Named;
      image: ImageSpec;
      command: string[];
      env: { name: string; value: string }[];
      logPath: string;
      linux: { resources: CriResources | null; security?: object | null } | null;
    } | null;
    sandboxConfig: SandboxConfig;
  };
  UpdateContainerResourcesRequest: { containerId: string; resources: CriResources | null };
  StopContainerRequest: { containerId: string; timeout: number };
  ListContainersRequest: { filter: { containerId: string; sandboxId: string; labels: Labels } | null };
  ExecSyncRequest: { containerId: string; command: string[]; timeout: number };
  PullImageRequest: { image: ImageSpec; auth: Uint8Array; sandboxConfig: SandboxConfig };
  VersionResponse: { runtimeName: string; runtimeVersion: string };
  StatusResponse: { status: { conditions: { type: string; status: boolean }[] } | null };
  PodSandboxStatusResponse: { status: Messages['Sandbox'] | null };
  ContainerStatusResponse: {
    status: { id: string; metadata: Named; state: ContainerState; exitCode: number; labels: Labels } | null;
  };
  ExecSyncResponse: { exitCode: number };
}

export interface Codec<Known = Messages> {
  encode<Name extends keyof Known & string>(name: Name, value: Partial<Known[Name]>): Uint8Array;
  /** Throws if the bytes are not protobuf. */
  decode<Name extends keyof Known & string>(name: Name, bytes: Uint8Array): Known[Name];
}

/** Takes the text of a .proto file, because the bundle that runs in a node has no files beside it. */
export function loadCodec<Known = Messages>(protoText: string): Codec<Known> {
  const { root } = protobuf.parse(protoText);
  return {
    encode(name, value) {
      const type = root.lookupType(name);
      return type.encode(type.fromObject(value)).finish();
    },
    decode(name, bytes) {
      const type = root.lookupType(name);
      return type.toObject(type.decode(bytes), { defaults: true, enums: String, longs: Number }) as Known[typeof name];
    },
  };
}

export const POD_UID_LABEL = 'io.kubernetes.pod.uid';

/** The pod that the kubelet's labels name. Its fields are empty for a container that no kubelet made. */
export function podOfLabels(labels: Labels): CriPod {
  return {
    namespace: labels['io.kubernetes.pod.namespace'] ?? '',
    name: labels['io.kubernetes.pod.name'] ?? '',
    uid: labels[POD_UID_LABEL] ?? '',
  };
}
