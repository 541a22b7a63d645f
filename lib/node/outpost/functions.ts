import { mkdir, readdir, readFile, rename, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { connectCri, type CriClient } from '../cri/client.ts';
import { type Codec, loadCodec } from '../cri/codec.ts';
import { type CriProxy, startCriProxy } from '../cri/proxy.ts';
import type { CriRule } from '../../recording/cri.ts';
import { archiveOf } from '../images/build.ts';
import type { Image } from '../images/image.ts';
import { type Registry, startRegistry, type Trouble } from '../images/registry.ts';
import type { ApiRule, Stall } from '../node.ts';
import { PluginHost } from '../plugins/host.ts';
import { type Logind, startLogind } from '../plugins/logind.ts';
import type { ApiCut, Happening, Inventory, Plugin, Service } from '../../recording/entry.ts';
import { scaled, setTimeScale } from '../../time-scale.ts';
import { splitImageName } from '../images/node-images.ts';
import { type ApiFilter, type ApiKeys, startApiFilter } from './api-filter.ts';
import { type Address, addressOf, type ApiRelay, startApiRelay } from './api-relay.ts';
import { shimsIn, takeInventory, unlessVanished } from './inventory.ts';
import { look } from './look.ts';
import { followServerLogs } from './server-logs.ts';
import { holdLock, lockOfCommand, wrapOciRuntimes } from './stalls.ts';
import { type ManagedService, type ServiceDefinition, supervise } from './supervisor.ts';
import { adoptUnit } from './systemd.ts';
import { type TunnelPeer, Tunnels } from './tunnel.ts';

const COMMAND_LIMIT_MS = 60_000;
const API_FILTER = '/run/podproof/api-filter.sock';

export interface HarnessFunctions extends TunnelPeer {
  /** `clock` is the outpost's own. */
  record(happening: Happening, clock: number): void;
}

export type OutpostFunctions = ReturnType<typeof outpostFunctions>;

interface Host {
  /** `clock` is now, unless it is given. */
  record: (happening: Happening, clock?: number) => void;
  keep: () => void;
  peer: TunnelPeer;
}

async function run([file, ...args]: string[], input?: Buffer): Promise<string> {
  return (await execa(file!, args, { input: input ?? '', timeout: scaled(COMMAND_LIMIT_MS), killSignal: 'SIGKILL' })).stdout;
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the object is the definition of its type
export function outpostFunctions({ record, keep, peer }: Host) {
  const services = new Map<Service, ManagedService>();
  const images = new Map<string, Image>();
  const tunnels = new Tunnels(peer);
  let codec: Codec;
  let cri: CriClient;
  let proxy: CriProxy;
  let registry: Registry;
  let apiRelay: ApiRelay;
  let apiFilter: ApiFilter;
  let plugins: PluginHost;
  let logind: Logind;
  const stalls = new Map<string, () => Promise<void>>();

  return {
    clock: (): number => performance.now(),
    keep,
    setTimeScale,

    run,
    /** Gives the command a served image's archive to read. It is made here, so that the image crosses the pipe only once. */
    runOnArchive: async (command: string[], name: string): Promise<string> =>
      run(command, await archiveOf(images.get(name)!, name)),
    readFile: (path: string): Promise<string | undefined> => readFile(path, 'utf8').catch(unlessVanished),
    look,
    async writeFile(path: string, data: string | Buffer, mode = 0o600): Promise<void> {
      // The kubelet ignores a manifest whose name begins with a dot.
      const draft = join(dirname(path), `.${basename(path)}.draft`);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(draft, data, { mode });
      await rename(draft, path);
    },
    removeFile: (path: string): Promise<void> => rm(path, { force: true }),
    makeFolders: async (paths: string[]): Promise<void> => {
      for (const path of paths) await mkdir(path, { recursive: true });
    },
    /** It takes the place of a file, and never of a folder. */
    async link(target: string, path: string): Promise<void> {
      if ((await stat(path).catch(() => undefined))?.isDirectory()) return;
      await mkdir(dirname(path), { recursive: true });
      await rm(path, { force: true });
      await symlink(target, path);
    },
    async removeDropIns(folder: string): Promise<void> {
      for (const name of await readdir(folder, { recursive: true }).catch(() => []))
        if (name.endsWith('.conf')) await rm(join(folder, name), { force: true });
    },

    supervise: (service: Service, definition: ServiceDefinition): void =>
      void services.set(service, supervise(service, definition, record)),
    adopt: (service: Service, unit: string, command: string[]): void =>
      void services.set(service, adoptUnit(service, unit, command, record)),
    start: (service: Service): Promise<void> => services.get(service)!.start(),
    stop: (service: Service, signal: NodeJS.Signals): Promise<void> => services.get(service)!.stop(signal),
    commandOf: (service: Service): string[] => services.get(service)!.command,
    setCommand: (service: Service, command: string[]): void =>
      void services.get(service)!.command.splice(0, Infinity, ...command),
    /** `script` is clusters/power-off.sh, with what it needs. */
    async powerOff(script: string, containerRoots: string, folders: readonly string[]): Promise<void> {
      await Promise.all((['kubelet', 'runtime'] as const).map((service) => services.get(service)!.stop('SIGKILL')));
      await run([
        'sh',
        '-c',
        script,
        'power-off.sh',
        shimsIn('/proc')
          .map(({ pid }) => pid)
          .join(' '),
        containerRoots,
        ...folders,
      ]);
      record({ kind: 'power-off' });
    },

    openTunnel: (id: number, host: string, port: number): void => tunnels.add(id, connect(port, host)),
    tunnelData: tunnels.tunnelData,
    tunnelClosed: tunnels.tunnelClosed,

    connectRuntime(protoText: string, socket: string): void {
      codec = loadCodec(protoText);
      cri = connectCri(codec, socket);
    },
    runtimeReady: (): Promise<boolean> => cri.ready(),
    inventory: (): Promise<Inventory> => takeInventory(cri),
    pullImage: (name: string): Promise<unknown> => cri.pullImage(name),
    removeImage: (id: string): Promise<unknown> => cri.removeImage(id),
    stopSandbox: (id: string): Promise<unknown> => cri.stopSandbox(id),
    killContainer: (id: string): Promise<unknown> => cri.killContainer(id),
    removeContainer: (id: string): Promise<unknown> => cri.removeContainer(id),

    async startProxy(listen: string, upstream: string): Promise<void> {
      await mkdir(dirname(listen), { recursive: true });
      await rm(listen, { force: true });
      const followServer = followServerLogs(record);
      proxy = await startCriProxy({
        codec,
        listen,
        upstream,
        onBegin: (call) => record({ kind: 'cri-begin', call }),
        onEnd(call, outcome, durationMs) {
          record({ kind: 'cri', call, outcome, durationMs });
          followServer(call);
        },
      });
    },
    addRule: (rule: CriRule): void => proxy.addRule(rule),
    removeRule: (id: string): void => proxy.removeRule(id),

    hostPlugins: (protoText: string): void => void (plugins = new PluginHost(protoText, proxy, record)),
    startPlugin: (plugin: Plugin): Promise<void> => plugins.start(plugin),
    stopPlugin: (plugin: Plugin): Promise<void> => plugins.stop(plugin),

    async startLogind(socket: string): Promise<void> {
      await rm(socket, { force: true });
      logind = await startLogind(socket, (stage) => record({ kind: 'logind', stage }));
    },
    announceShutdown: (shuttingDown: boolean): void => logind.announce(shuttingDown),

    wrapOciRuntimes,
    async beginStall(id: string, stall: Stall): Promise<void> {
      const lock = 'lock' in stall ? stall.lock : lockOfCommand(stall.command);
      stalls.set(id, await holdLock(lock, () => record({ kind: 'stall', id })));
    },
    endStall: (id: string): Promise<void> | undefined => stalls.get(id)?.(),

    async startApiRelay(port: number, upstream: Address): Promise<void> {
      apiRelay = await startApiRelay({ port, upstream, onHit: (how) => record({ kind: 'api-cut', how }) });
    },
    /** Each end is a port of the loopback, or the path of a Unix socket. */
    bridge: async (from: number | string, to: number | string): Promise<void> =>
      void (await startApiRelay({ port: from, upstream: addressOf(to), onHit: () => {} })),
    cutApi: (how: ApiCut): void => apiRelay.cut(how),
    restoreApi: (): Promise<void> => apiRelay.restore(),
    /** Ending TLS takes processor time, so the kubelet's requests are read only from the first rule on. */
    async filterApi(upstream: Address, keys: ApiKeys): Promise<void> {
      await rm(API_FILTER, { force: true });
      apiFilter = await startApiFilter(API_FILTER, upstream, keys, (rule, request) =>
        record({ kind: 'api-request', rule, ...request }),
      );
      apiRelay.divert({ path: API_FILTER });
    },
    addApiRule: (rule: ApiRule): void => apiFilter.addRule(rule),
    removeApiRule: (id: string): void => apiFilter.removeRule(id),

    async startRegistry(port: number): Promise<void> {
      registry = await startRegistry({
        port,
        onRequest: (path, status, troubled) => record({ kind: 'registry', path, status, ...(troubled && { stalled: true }) }),
      });
    },
    serveImage(name: string, image: Image): void {
      const { repository, tag } = splitImageName(name);
      images.set(name, image);
      registry.serve(repository, tag, image);
    },
    refuseImage: (repository: string, how?: Trouble): void => registry.refuse(repository, how),
    allowImage: (repository: string): void => registry.allow(repository),
  };
}
