import type { Outpost } from '../outpost/connect.ts';

/** What differs between runtimes, done with each one's own client. */
export interface RuntimeTools {
  readonly criSocket: string;
  /** The folder that holds its images, which the provider puts on a small filesystem. */
  readonly imageStore: string;
  /** Rejects until it takes commands. */
  ping(outpost: Outpost): Promise<void>;
  /** Of those that the outpost serves. */
  importImage(outpost: Outpost, name: string): Promise<void>;
  /** Pulls with the runtime's client, which the CRI knows nothing of. */
  pullImage(outpost: Outpost, source: string, name: string): Promise<void>;
  removeImage(outpost: Outpost, id: string): Promise<void>;
  /** Takes effect when the runtime next starts. */
  forgetSandbox?(outpost: Outpost, id: string, signal: AbortSignal): Promise<void>;
}
