import { createReadStream } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { messageOf, UsageError } from '../../errors.ts';
import type { Setup } from '../../node/provider.ts';
import { HOST_ARCHITECTURE } from '../../agent/programs/catalogue.ts';
import { scaled } from '../../time-scale.ts';
import { type Credentials, kubeConfigFor, makeCredentials } from '../credentials.ts';
import { API_RELAY_PORT, KUBELET_KUBECONFIG } from '../outpost-node.ts';
import { outpostBundle } from '../../node/outpost/bundle.ts';
import { controlPlaneContents, gateFlags, NODE_NAME, tokenOf } from '../own-control-plane.ts';
import { shippedText } from '../shipped.ts';
import { StateFolder } from '../state.ts';
import { unitDropIns } from '../units.ts';
import { HEARTBEAT, OWN_FOLDER } from './connection.ts';
import { call, covering, writing } from './scripts.ts';
import { ConnectionLost, type RootShell } from './root-shell.ts';
import { requireNoContainers, requireNoPods, type Survey } from './survey.ts';

export const HEARTBEAT_MS = 5000;
/** Without a heartbeat for so long, the machine takes the connection for lost. */
const SILENCE_SECONDS = 120;
const UPLOAD_PART_BYTES = 4 * 2 ** 20;
const UNITS = '/run/systemd/system';

/** Those that the kubelet and the pod network write. */
const KERNEL_SETTINGS = [
  ...['vm/overcommit_memory', 'vm/panic_on_oom', 'kernel/panic', 'kernel/panic_on_oops'],
  ...['kernel/keys/root_maxkeys', 'kernel/keys/root_maxbytes', 'net/ipv4/ip_forward'],
];

const FIRST_ADDRESS =
  "Object.values(os.networkInterfaces()).flat().find((a) => a.family == 'IPv4' && !a.internal)?.address ?? ''";

/** Files of this machine, for the other's architecture. */
export interface Brought {
  controlPlane: { etcd: string; apiserver: string; version: string };
  /** By their names. */
  plugins: Record<string, string>;
  nodeJs: () => Promise<string>;
}

/** A machine for the length of a run: its units stopped, and podproof's control plane running on it. */
export class Machine {
  /** It has one kubelet, so its rounds take turns. */
  readonly inTurn = pLimit(1);
  credentials!: Credentials;
  /** Its own, if it has one besides loopback. */
  address?: string;
  private apiserver: string[] = [];
  private gates = '';
  private state?: StateFolder;
  private readonly released = new AbortController();

  constructor(
    private readonly command: string[],
    readonly shell: RootShell,
    readonly survey: Survey,
  ) {}

  async takeOver(brought: Brought, signal: AbortSignal): Promise<void> {
    const { shell, survey } = this;
    this.state = await StateFolder.create('machine');
    await this.state.note({ machine: this.command });
    if (!(await shell.define(`begin_journal && watch_connection ${Math.ceil(scaled(SILENCE_SECONDS))}`)))
      throw new UsageError(`podproof could not make ${OWN_FOLDER} on the machine.`);
    void this.beat();
    const controlPlane = await this.install(brought, signal);

    this.credentials = await makeCredentials(['127.0.0.1']);
    const { files, services } = controlPlaneContents(controlPlane, this.credentials);
    this.apiserver = services.apiserver!;
    const scripts = Object.entries(services).map(([name, words]): [string, string] => [
      `/run/podproof/${name}.sh`,
      `exec ${call(...words)}\n`,
    ]);
    const kubeconfig = kubeConfigFor(
      API_RELAY_PORT,
      this.credentials.certificate,
      tokenOf(NODE_NAME, this.credentials),
    ).exportConfig();

    // Fetching and sending took a while. Once the kubelet has stopped, no more pods can come.
    await requireNoPods(shell);
    await shell.run('take_unit kubelet');
    await requireNoPods(shell);
    await requireNoContainers(shell, survey.runtime);
    await shell.run(
      [
        call('take_unit', survey.runtime.unit),
        ...KERNEL_SETTINGS.map((name) => call('keep_setting', name)),
        // Undone after the last unmount, since systemd may otherwise be seconds behind the table of mounts.
        'note units reloaded',
        'scratch /run/podproof 512m',
        'scratch /var/log/podproof 256m',
        ...writing({ ...files, ...Object.fromEntries(scripts), [KUBELET_KUBECONFIG]: kubeconfig }),
        ...covering({
          ...(await unitDropIns(UNITS, survey.runtime.unit)),
          [`${UNITS}/podproof@.service`]: await shippedText('machine/control-plane.service'),
        }),
        'systemctl daemon-reload',
        ...Object.keys(services).map((name) => `note started podproof@${name}; systemctl start podproof@${name}`),
      ].join('\n'),
    );
  }

  /** Restarts the API server, if it has other feature gates than these. */
  async useGates(gates: Setup['featureGates']): Promise<void> {
    const flags = gateFlags(gates);
    if (flags.join() === this.gates) return;
    this.gates = flags.join();
    const script = { '/run/podproof/apiserver.sh': `exec ${call(...this.apiserver, ...flags)}\n` };
    await this.shell.run(
      [...writing(script), '(set +e; undo_started podproof@apiserver)', 'systemctl start podproof@apiserver'].join('\n'),
    );
  }

  /** Sends podproof's programs, and sees that they run there. */
  private async install({ controlPlane, plugins, nodeJs }: Brought, signal: AbortSignal): Promise<Brought['controlPlane']> {
    const { shell, survey } = this;
    const send = async (source: string, name: string): Promise<string> => {
      const path = `${OWN_FOLDER}/${name}`;
      await shell.run(`: > ${path}; chmod 700 ${path}`);
      for await (const part of createReadStream(source, { highWaterMark: UPLOAD_PART_BYTES, signal }))
        await shell.append(path, part as Buffer);
      return path;
    };
    const requireRuns = async (path: string): Promise<string> => {
      await shell.run(`${path} --version`).catch((error: unknown) => {
        throw new UsageError(`podproof's ${path} does not run on the machine. ${messageOf(error)}`);
      });
      return path;
    };

    // This process's own Node.js spares a download, unless it needs libraries that the machine lacks.
    const mayFit = process.platform === 'linux' && survey.architecture === HOST_ARCHITECTURE;
    if (!mayFit || !(await shell.define(`${await send(process.execPath, 'node')} --version > /dev/null 2>&1`)))
      await requireRuns(await send(await nodeJs(), 'node'));
    this.address = (await shell.run(call(`${OWN_FOLDER}/node`, '--print', FIRST_ADDRESS))).toString().trim() || undefined;
    await shell.append(`${OWN_FOLDER}/outpost.cjs`, Buffer.from(await outpostBundle()));
    for (const [name, source] of Object.entries(plugins)) await send(source, name);
    return {
      version: controlPlane.version,
      etcd: await requireRuns(await send(controlPlane.etcd, 'etcd')),
      apiserver: await requireRuns(await send(controlPlane.apiserver, 'kube-apiserver')),
    };
  }

  /** During a round the shell is busy, and the round does this through its outpost. */
  private async beat(): Promise<void> {
    try {
      for (;;) {
        await sleep(HEARTBEAT_MS, undefined, { signal: this.released.signal });
        await this.shell.run(`: > ${HEARTBEAT}`);
      }
    } catch {
      // The run is over, or whoever uses the shell next learns that it is lost.
    }
  }

  /** Puts the machine back, and ends the connection. Gives a warning if only the machine itself can still do that. */
  async release(): Promise<string | undefined> {
    const { shell, state, survey } = this;
    this.released.abort();
    try {
      if (!state) return undefined;
      await shell.define('[ -z "$watcher" ] || kill $watcher');
      await shell.run('undo_all');
      await state.remove();
      return undefined;
    } catch (error) {
      if (error instanceof ConnectionLost)
        return `The connection to ${survey.hostname} was lost. It undoes podproof's changes by itself. To be sure, run podproof clean.`;
      throw new UsageError(`${survey.hostname} still has changes of podproof's. Run podproof clean. ${messageOf(error)}`);
    } finally {
      await shell.close();
    }
  }
}
