import { spawn } from 'node:child_process';
import { openSync, writeSync } from 'node:fs';
import type { Happening, Service } from '../../recording/entry.ts';

/** As `RestartSec` in the kubelet's unit on a kind node. */
const RESTART_MS = 1000;
/** After this a stop becomes a kill, as under `TimeoutStopSec`. */
const STOP_LIMIT_MS = 10_000;

export interface ServiceDefinition {
  command: string[];
  log: string;
}

export interface ManagedService {
  start(): Promise<void>;
  stop(signal: NodeJS.Signals): Promise<void>;
}

/** Runs a program as systemd does under `Restart=always`, and records each start and exit. */
export function supervise(service: Service, { command, log }: ServiceDefinition, record: (happening: Happening) => void): ManagedService {
  const output = openSync(log, 'a');
  let wanted = false;
  let restart: NodeJS.Timeout | undefined;
  let current: { signal(name: NodeJS.Signals): void; exited: Promise<void> } | undefined;

  function launch(): void {
    // In a process group of its own, so that a signal also reaches the program behind a wrapper script.
    const child = spawn(command[0]!, command.slice(1), { stdio: ['ignore', output, output], detached: true });
    const signal = (name: NodeJS.Signals): void => {
      try {
        if (child.pid !== undefined) process.kill(-child.pid, name);
      } catch {
        // The group is empty already.
      }
    };
    record({ kind: 'start', service });
    const ended = new Promise<string>((resolve) => {
      child.on('exit', (code, name) => resolve(name ?? `exit code ${code}`));
      child.on('error', (error) => {
        writeSync(output, `${error.message}\n`);
        resolve(error.message);
      });
    });
    const exited = ended.then((status) => {
      signal('SIGKILL');
      current = undefined;
      record({ kind: 'exit', service, asked: !wanted, status });
      if (wanted) restart = setTimeout(launch, RESTART_MS);
    });
    current = { signal, exited };
  }

  return {
    start() {
      if (!wanted) launch();
      wanted = true;
      return Promise.resolve();
    },
    async stop(name) {
      wanted = false;
      clearTimeout(restart);
      const running = current;
      running?.signal(name);
      const impatience = setTimeout(() => running?.signal('SIGKILL'), STOP_LIMIT_MS);
      await running?.exited;
      clearTimeout(impatience);
    },
  };
}
