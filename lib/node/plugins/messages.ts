import type { Codec } from '../cri/codec.ts';

/** The messages of plugins.proto. */
export interface PluginMessages {
  Empty: object;
  PluginInfo: { type: string; name: string; endpoint: string; versions: string[] };
  RegistrationStatus: { error: string };
  NodeInfo: { nodeId: string };
  NodeCapabilities: { capabilities: { rpc: { type: number } }[] };
  Mounting: { volume: string; stagingPath: string };
  Publishing: { volume: string; stagingPath: string; targetPath: string; context: Record<string, string> };
  Unmounting: { volume: string; path: string };
  DeviceRegistration: { version: string; endpoint: string; resource: string };
  Devices: { devices: { id: string; health: string }[] };
  Allocations: { containers: { ids: string[] }[] };
  Grants: { containers: { files: { containerPath: string; hostPath: string; permissions: string }[] }[] };
}

export type PluginCodec = Codec<PluginMessages>;
