import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { type BirpcReturn, createBirpc } from 'birpc';
import { execa, type Options } from 'execa';
import { Inconclusive } from '../../errors.ts';
import type { Recording } from '../../recording/recording.ts';
import { scaled, timeScale } from '../../time-scale.ts';
import { lineChannel } from './channel.ts';
import type { HarnessFunctions, OutpostFunctions } from './functions.ts';
import { Tunnels } from './tunnel.ts';

/** Above the limit that the outpost puts on a command. */
const CALL_LIMIT_MS = 90_000;
const EXIT_LIMIT_MS = 5000;
const CLOCK_READINGS = 5;

export type Outpost = BirpcReturn<OutpostFunctions, HarnessFunctions>;

export interface OutpostChild {
  stdin: Writable;
  stdout: Readable;
  /** With a sentence on how it did. */
  ended: Promise<string>;
  kill(): void;
}

export interface OutpostConnection {
  readonly outpost: Outpost;
  /** Resolves once the outpost answers, and its clock has been set against the recording's. */
  ready(): Promise<void>;
  /** Gives a port of this machine's loopback that leads to an address as the node sees it. */
  forward(host: string, port: number): Promise<number>;
  closeTunnels(): void;
  end(): Promise<void>;
}

export interface OutpostProcess extends OutpostConnection {
  readonly pid: number | undefined;
  /** Leaves the outpost running without this process. */
  release(): Promise<void>;
}

/** Runs `command`, which must end in the outpost's bundle. */
export function launchOutpost([file, ...args]: string[], env: Options['env'], recording: Recording): OutpostProcess {
  // Detached, so that Ctrl-C reaches the harness alone, which saves the logs before it ends the cluster.
  const child = execa(file!, args, { env, extendEnv: false, detached: true, reject: false, buffer: { stdout: false } });
  const ended = child.then(({ stderr, signal, exitCode, shortMessage }) => {
    const status = signal ?? (exitCode === undefined ? shortMessage : `exit code ${exitCode}`);
    return `podproof's process on the node ended (${status}).\n${stderr.slice(-2000)}`.trim();
  });
  const { stdin, stdout } = child;
  const connection = connectOutpost({ stdin, stdout, ended, kill: () => void child.kill('SIGKILL') }, recording);
  return {
    ...connection,
    pid: child.pid,
    async release() {
      await connection.outpost.keep();
      connection.closeTunnels();
      child.unref();
      for (const pipe of [stdin, stdout, child.stderr]) pipe.destroy();
    },
  };
}

/** If the outpost ends unasked, the recording ends. */
export function connectOutpost(child: OutpostChild, recording: Recording): OutpostConnection {
  const timeOf = clockMatcher(() => recording.now());
  const servers: Server[] = [];
  let tunnelCount = 0;
  let dismissed = false;
  // What is sent to an outpost that has ended is lost, and its end is reported below.
  const unanswered = (sent: Promise<unknown>): void => void sent.catch(() => {});
  const tunnels = new Tunnels({
    tunnelData: (id, data) => unanswered(outpost.tunnelData.asEvent(id, data)),
    tunnelClosed: (id) => unanswered(outpost.tunnelClosed.asEvent(id)),
  });
  const closeTunnels = (): void => {
    for (const server of servers) server.close();
    tunnels.closeAll();
  };
  const outpost: Outpost = createBirpc<OutpostFunctions, HarnessFunctions>(
    {
      record: (happening, clock) => recording.add(happening, timeOf(clock)),
      tunnelData: tunnels.tunnelData,
      tunnelClosed: tunnels.tunnelClosed,
    },
    { ...lineChannel(child.stdout, child.stdin), timeout: scaled(CALL_LIMIT_MS) },
  );
  const exited = child.ended.then((how) => {
    const lost = new Inconclusive(how);
    if (!dismissed) recording.end(lost);
    outpost.$close(lost);
    closeTunnels();
  });

  return {
    outpost,
    closeTunnels,
    async ready() {
      await outpost.setTimeScale(timeScale());
      for (let reading = 0; reading < CLOCK_READINGS; reading++) timeOf(await outpost.clock());
    },
    async forward(host, port) {
      const server = createServer((socket) => {
        unanswered(outpost.openTunnel.asEvent(++tunnelCount, host, port));
        tunnels.add(tunnelCount, socket);
      });
      servers.push(server);
      await once(server.listen(0, '127.0.0.1').unref(), 'listening');
      return (server.address() as AddressInfo).port;
    },
    async end() {
      dismissed = true;
      closeTunnels();
      child.stdin.end();
      const impatience = setTimeout(() => child.kill(), scaled(EXIT_LIMIT_MS));
      await exited;
      clearTimeout(impatience);
    },
  };
}

/**
 * Puts readings of the outpost's clock on the harness's. The quickest message so far sets the offset, so a time is late by that
 * message's way, and never early: nothing is recorded before the request that caused it, or after its own arrival.
 */
export function clockMatcher(now: () => number): (reading: number) => number {
  let offset = Infinity;
  return (reading) => {
    offset = Math.min(offset, now() - reading);
    return Math.round((reading + offset) * 10) / 10;
  };
}
