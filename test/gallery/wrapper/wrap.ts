import { type ChildProcess, spawn } from 'node:child_process';
import { mkdirSync, readFileSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import type { CriCall } from '../../../lib/recording/cri.ts';
import { LOG_PREFIX, type Settings, STATE } from './settings.ts';

export const settings: Settings = JSON.parse(readFileSync(join(dirname(process.argv[1]!), 'settings.json'), 'utf8'));

/** Writes to the service's log, which podproof saves. Unbuffered, because the wrapper may be about to end. */
export function log(text: string): void {
  writeSync(process.stderr.fd, `${LOG_PREFIX}${text}\n`);
}

let triggered = false;

/** Whether the defect is in force for this call: it is from its trigger on, unless it is switched off. */
export function isBroken({ method, pod }: CriCall): boolean {
  const { trigger, switchedOff } = settings;
  if (!triggered && (trigger.method ?? method) === method && (trigger.pod ?? pod?.name) === pod?.name) {
    triggered = true;
    log(`triggered by ${method}${pod ? ` of pod ${pod.name}` : ''}`);
  }
  return triggered && !switchedOff;
}

/** Starts the real program. The wrapper ends when it does, with the code that a shell would give. */
export function startProgram(args: string[]): ChildProcess {
  // A stop signals the whole process group, and the program needs the wrapper's sockets while it shuts down.
  process.on('SIGTERM', () => {});
  return spawn(settings.program, args, { stdio: 'inherit' }).on('exit', (code, signal) => {
    if (signal) log(`the program died of ${signal}`);
    process.exit(code ?? 128 + constants.signals[signal!]);
  });
}

/** Runs `onNode` only inside a native node. Outside, where podproof asks for `--version`, the real program answers. */
export function wrap(onNode: (args: string[]) => Promise<void>): void {
  const args = process.argv.slice(2);
  if (process.env.container !== 'podproof') return void startProgram(args);
  mkdirSync(STATE, { recursive: true });
  void onNode(args);
}
