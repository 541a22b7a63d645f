import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallReader } from '../cri/attribution.ts';
import { loadCodec } from '../cri/codec.ts';
import type { CriProxy } from '../cri/proxy.ts';
import type { Happening, Plugin } from '../../recording/entry.ts';
import { CSI_SOCKET, csiCallReader, csiHandlers, makeVolumeStore } from './csi-driver.ts';
import { deviceHandlers, deviceSocket, registerDevices } from './device-plugin.ts';
import type { PluginCodec, PluginMessages } from './messages.ts';
import { serveGrpc } from './server.ts';

const LOOK_EVERY_MS = 200;
const NO_SUBJECT: CallReader = { readRequest: () => ({}), readReply: () => ({}) };

/** Runs podproof's plugins behind the CRI proxy, which records their calls and applies its rules to them. */
export class PluginHost {
  readonly #running = new Map<Plugin, () => Promise<void>>();
  readonly #codec: PluginCodec;
  /** It outlasts a restart of the driver. */
  readonly #csiCalls: CallReader;
  readonly #proxy: CriProxy;
  readonly #record: (happening: Happening) => void;

  constructor(protoText: string, proxy: CriProxy, record: (happening: Happening) => void) {
    this.#codec = loadCodec<PluginMessages>(protoText);
    this.#csiCalls = csiCallReader(this.#codec);
    this.#proxy = proxy;
    this.#record = record;
  }

  async start(plugin: Plugin): Promise<void> {
    if (this.#running.has(plugin)) return;
    const inner = `/run/podproof/${plugin}.sock`;
    const isCsi = plugin === 'csi-driver';
    if (isCsi) await makeVolumeStore();
    const closeServer = await serveGrpc(inner, isCsi ? csiHandlers(this.#codec) : deviceHandlers(this.#codec));
    const closeFront = isCsi ? await this.#listen(CSI_SOCKET, inner, this.#csiCalls) : this.#stayRegistered(plugin, inner);
    this.#running.set(plugin, () => closeFront().then(closeServer));
    this.#record({ kind: 'plugin', plugin, running: true });
  }

  async stop(plugin: Plugin): Promise<void> {
    const stop = this.#running.get(plugin);
    if (!stop) return;
    this.#running.delete(plugin);
    await stop();
    this.#record({ kind: 'plugin', plugin, running: false });
  }

  async #listen(socket: string, inner: string, reader: CallReader): Promise<() => Promise<void>> {
    await mkdir(dirname(socket), { recursive: true });
    await rm(socket, { force: true });
    return this.#proxy.serve(socket, inner, reader);
  }

  /** A kubelet that starts removes the sockets of the device plugins, and each takes that as its cue to register again. */
  #stayRegistered(plugin: Plugin, inner: string): () => Promise<void> {
    const socket = deviceSocket(plugin);
    let close: (() => Promise<void>) | undefined;
    let wanted = true;
    const staying = (async (): Promise<void> => {
      for (let registered = false; wanted; await sleep(LOOK_EVERY_MS)) {
        if (!close || !existsSync(socket)) {
          await close?.();
          close = await this.#listen(socket, inner, NO_SUBJECT);
          registered = false;
        }
        registered ||= await registerDevices(this.#codec, socket);
      }
    })();
    return async () => {
      wanted = false;
      await staying;
      await close?.();
    };
  }
}
