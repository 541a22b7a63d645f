import type { Ability, Runtime } from '../node.ts';
import type { Inventory } from '../../recording/entry.ts';

export const PROXY_SOCKET = '/run/podproof/cri.sock';

/** It measures containers' files once a minute, and publishes that at its next housekeeping, up to 15 s later. */
export const UNTIL_CADVISOR_MEASURES_MS = 80_000;

export const ON_ANY_RUNTIME: Ability[] = [
  'static-pods',
  'services',
  'images',
  'disk-pressure',
  'registry',
  'pod-files',
  'api-outage',
  'api-faults',
  'shutdown',
];

/** For a runtime that serves the CRI itself. */
export const BEHIND_PROXY: Ability[] = [...ON_ANY_RUNTIME, 'cri-faults', 'runtime-edits', 'plugins', 'runtime-stalls'];

/** What a runtime's driver needs of the outpost on its node. */
interface Outpost {
  run(command: string[]): Promise<string>;
  /** Runs the command with the archive of an image on its standard input. */
  runOnArchive(command: string[], image: string): Promise<unknown>;
  writeFile(path: string, data: string): Promise<void>;
  runtimeReady(): Promise<boolean>;
  pullImage(name: string): Promise<unknown>;
  removeImage(id: string): Promise<unknown>;
  inventory(): Promise<Inventory>;
}

/** What differs between runtimes. */
export interface RuntimeTools {
  /** What a node can do with it. A spec that needs more is skipped. */
  readonly abilities: readonly Ability[];
  readonly criSocket: string;
  /** Where the kubelet reaches it through podproof. */
  readonly proxySocket: string;
  /** The folder that holds its images, which the provider puts on a small filesystem. */
  readonly imageStore: string;
  readonly untilMeasuredMs: Runtime['untilMeasuredMs'];
  /** The folders that a reboot empties, for the ability `reboot`. */
  readonly volatile?: readonly string[];
  /** The folder under which containers' roots are mounted, if that is none of those. */
  readonly containerRoots?: string;
  /** Rejects until it takes commands. */
  ping(outpost: Outpost): Promise<void>;
  /** Of those that the outpost serves. */
  importImage(outpost: Outpost, name: string): Promise<void>;
  /** Pulls with the runtime's own client, if it has one. */
  pullImage(outpost: Outpost, source: string, name: string): Promise<void>;
  removeImage(outpost: Outpost, id: string): Promise<void>;
  pinImage(outpost: Outpost, name: string, restart: () => Promise<void>): Promise<void>;
  /** Takes effect when the runtime next starts. */
  forgetSandbox?(outpost: Outpost, id: string, signal: AbortSignal): Promise<void>;
}

/** For a runtime that serves the CRI itself. */
export const THROUGH_CRI: Pick<RuntimeTools, 'ping' | 'removeImage'> = {
  async ping(outpost) {
    if (!(await outpost.runtimeReady())) throw new Error('the runtime says that it is not ready');
  },
  async removeImage(outpost, id) {
    await outpost.removeImage(id);
  },
};
