import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import prettyBytes from 'pretty-bytes';
import type { PackageRequest, Programs } from '../../agent/programs/types.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { freeBytes } from '../../host/disk.ts';
import { untilSetUp } from '../../node/set-up.ts';
import { createCgroups, removeCgroups } from '../native/cgroups.ts';
import { requireCgroups, requireNamespaces, requireRoom } from '../native/machine.ts';
import { inNamespaces } from '../native/namespaces.ts';
import { StateFolder } from '../state.ts';
import { SYSTEM_PATH } from '../../host/private-files.ts';
import { type Engine, openEngine } from './engine.ts';
import { installAll } from './image/packages.ts';

/** Docker 20.10 asks for every capability for a privileged container, and fails on a machine that withholds one. */
const PACKAGES: PackageRequest[] = [
  { name: 'docker', version: '26.1' },
  { name: 'containerd' },
  { name: 'runc' },
  { name: 'iptables' },
  { name: 'busybox' },
];

const START_LIMIT_MS = 60_000;
/** One node image, and a cluster of it. */
const DISK_BYTES = 2.5e9;
const MAX_SOCKET_PATH_BYTES = 107;

export interface PrivateEngine {
  engine: Engine;
  /** Leaves the engine running without this process, for `clean` to remove. */
  keep(): Promise<void>;
  /** Ends the engine and its containers, and removes all that it stored. */
  stop(): Promise<void>;
}

/** A Docker engine in namespaces with no route out, which ends with this process. `signal` cancels only its start. */
export async function startPrivateEngine(programs: Programs, signal: AbortSignal): Promise<PrivateEngine> {
  await checkMachine();
  const cgroups = await requireCgroups();
  const binDir = await installAll(programs, PACKAGES);
  const binDirs = PACKAGES.map(({ name }) => binDir(name));
  signal.throwIfAborted();

  const state = await StateFolder.create('engine');
  const remove = async (): Promise<void> => {
    await removeCgroups(state);
    await state.remove();
  };
  try {
    const socket = join(state.dir, 'docker.sock');
    if (Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES) {
      throw new UsageError(
        `The private engine's socket would be ${socket}, which is too long for one. Set TMPDIR to a shorter path.`,
      );
    }
    await createCgroups(cgroups, state);
    const { command, env } = inNamespaces('engine/engine.sh', [], { state, cgroups, visible: binDirs.map(dirname), empty: {} });
    const daemon = launch(command, {
      ...env,
      PATH: [...binDirs, SYSTEM_PATH].join(':'),
      BUSYBOX: join(binDir('busybox'), 'busybox'),
      SOCKET: socket,
      // Keeps Docker from loading an AppArmor profile into the host's kernel.
      container: 'podproof',
    });
    const clientEnv = clientEnvironment(state, socket, binDir('docker'));
    const engine = await untilSetUp('an answer', START_LIMIT_MS, AbortSignal.any([signal, daemon.ended]), () =>
      openEngine(clientEnv),
    ).catch(async (error: unknown) => {
      await daemon.end();
      signal.throwIfAborted();
      const log = await readFile(join(state.dir, 'engine.log'), 'utf8').catch(() => '');
      throw new UsageError(`The private Docker engine did not start. ${messageOf(error)}\n${log.slice(-2000)}`.trim());
    });
    return {
      engine,
      async keep() {
        await state.note({ kept: true });
        await daemon.release();
      },
      async stop() {
        await daemon.end();
        await remove();
      },
    };
  } catch (error) {
    await remove();
    throw error;
  }
}

async function checkMachine(): Promise<void> {
  if (process.platform !== 'linux') {
    throw new UsageError(
      `A private Docker engine needs Linux namespaces, and this is ${process.platform}. Install Docker, and start it.`,
    );
  }
  if (process.getuid?.() !== 0) {
    throw new UsageError(
      'A private Docker engine needs root, to make namespaces and cgroups. Start Docker, or put sudo env "PATH=$PATH" before the command.',
    );
  }
  await requireNamespaces();
  await requireRoom();
  const free = await freeBytes(tmpdir());
  if (free < DISK_BYTES) {
    const sizes = `${prettyBytes(free)} free, and a private Docker engine needs ${prettyBytes(DISK_BYTES)}`;
    throw new UsageError(`${tmpdir()} has ${sizes}. Free some, or set TMPDIR.`);
  }
}

/** Overrides whatever of the user's would send the client to another engine, or their proxies into the containers. */
function clientEnvironment(state: StateFolder, socket: string, dockerBinDir: string): Record<string, string> {
  return {
    PATH: [dockerBinDir, process.env.PATH].filter(Boolean).join(delimiter),
    KIND_EXPERIMENTAL_PROVIDER: 'docker',
    DOCKER_HOST: `unix://${socket}`,
    DOCKER_CONFIG: join(state.dir, 'client'),
    DOCKER_CONTEXT: '',
    DOCKER_TLS: '',
    DOCKER_TLS_VERIFY: '',
    DOCKER_API_VERSION: '',
  };
}

interface Daemon {
  ended: AbortSignal;
  release(): Promise<void>;
  end(): Promise<void>;
}

function launch([file, ...args]: string[], env: Record<string, string>): Daemon {
  // Detached, so that Ctrl-C reaches the harness alone, which saves the logs before it ends the engine.
  const child = execa(file!, args, { env, extendEnv: false, detached: true, reject: false, stdout: 'ignore' });
  const ended = new AbortController();
  const exited = child.then(({ signal, exitCode, stderr }) => {
    ended.abort(new Error(`It ended (${signal ?? `exit code ${exitCode}`}).\n${stderr}`.trim()));
  });
  return {
    ended: ended.signal,
    async release() {
      await new Promise((resolve) => child.stdin.write('keep\n', resolve));
      child.unref();
      for (const pipe of [child.stdin, child.stderr]) pipe.destroy();
    },
    async end() {
      // unshare takes the namespaces' init with it, and so everything in them.
      child.ref();
      child.kill('SIGKILL');
      await exited;
    },
  };
}
