import { spawn } from 'node:child_process';
import { openSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Happening, Service } from '../../recording/entry.ts';

/** As `RestartSec` in the kubelet's unit on a kind node. */
const RESTART_MS = 1000;
/** After this a stop becomes a kill, as under `TimeoutStopSec`. */
const STOP_LIMIT_MS = 10_000;
const LOOK_EVERY_MS = 10;

export interface ServiceDefinition {
  command: string[];
  log: string;
}

export interface ManagedService {
  /** The next start runs whatever this then holds. */
  command: string[];
  start(): Promise<void>;
  stop(signal: NodeJS.Signals): Promise<void>;
}

interface Run {
  stop(signal: NodeJS.Signals): void;
  exited: Promise<void>;
}

/** Runs a program as systemd does under `Restart=always`, and records each start and exit. */
export function supervise(
  service: Service,
  { command, log }: ServiceDefinition,
  record: (happening: Happening) => void,
): ManagedService {
  const output = openSync(log, 'a');
  let wanted = false;
  let restart: NodeJS.Timeout | undefined;
  let current: Run | undefined;

  function launch(): void {
    // In a process group of its own, so that a signal also reaches the program behind a wrapper script.
    const child = spawn(command[0]!, command.slice(1), { stdio: ['ignore', output, output], detached: true });
    let asked = false;
    let killed = false;
    let impatience: NodeJS.Timeout | undefined;
    const signal = (name: NodeJS.Signals): void => {
      killed ||= name === 'SIGKILL';
      signalGroup(child.pid, name);
    };
    record({ kind: 'start', service });
    const ended = new Promise<string>((resolve) => {
      child.on('exit', (code, name) => resolve(name ?? `exit code ${code}`));
      child.on('error', (error) => {
        writeSync(output, `${error.message}\n`);
        resolve(error.message);
      });
    });
    const exited = ended.then(async (status) => {
      // A wrapper script dies of the signal at once, while the program behind it is still shutting down.
      while (asked && !killed && signalGroup(child.pid, 0)) await sleep(LOOK_EVERY_MS);
      clearTimeout(impatience);
      signal('SIGKILL');
      current = undefined;
      record({ kind: 'exit', service, asked, status });
      if (wanted && asked) launch();
      else if (wanted) restart = setTimeout(launch, RESTART_MS);
    });
    current = {
      exited,
      stop(name) {
        asked = true;
        signal(name);
        impatience ??= setTimeout(signal, STOP_LIMIT_MS, 'SIGKILL');
      },
    };
  }

  return {
    command,
    async start() {
      if (wanted) return;
      wanted = true;
      // A run that is still stopping launches the next as it ends, so there are never two.
      if (current) await current.exited;
      else launch();
    },
    async stop(name) {
      wanted = false;
      clearTimeout(restart);
      current?.stop(name);
      await current?.exited;
    },
  };
}

/** Whether the group had a process to take the signal. */
function signalGroup(leader: number | undefined, name: NodeJS.Signals | 0): boolean {
  try {
    return leader !== undefined && process.kill(-leader, name);
  } catch {
    return false;
  }
}
