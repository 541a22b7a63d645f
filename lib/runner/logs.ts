import { createWriteStream } from 'node:fs';
import { open, readFile, rm, writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { saysWhyItDied, shortened } from '../recording/explain.ts';
import { endOfFile } from '../recording/file.ts';
import { parseLine } from '../report/evidence/log-format.ts';

const READ_BYTES = 4 * 1024 * 1024;
const TAIL_LINES = 15;

async function lastLines(path: string): Promise<string[]> {
  const lines = (await endOfFile(path, READ_BYTES)).text.trimEnd().split('\n');
  return lines.map((line) => shortened(line));
}

/** The last line in which a Go program said why it was dying. */
export async function lastWords(path: string): Promise<string | undefined> {
  return (await lastLines(path)).findLast(saysWhyItDied);
}

/** The end of a log, without the list of flags that a kubelet begins with. */
export async function logEnd(path: string): Promise<string> {
  const lines = (await lastLines(path)).filter((line) => !line.includes('] FLAG: --'));
  return lines.slice(-TAIL_LINES).join('\n') || '(It is empty.)';
}

/** How to go on after the causes that lie in a profile's settings. */
const ADVICE: [cause: RegExp, advice: (...found: string[]) => string][] = [
  [
    /unknown flag: (--[\w-]+)/,
    (flag) =>
      `This kubelet has no ${flag}. If the flag is your vendor's own, give their kubelet as kubelet.path. ` +
      `To go on without it, add "leaveOut: [${flag}]" to the profile.`,
  ],
  [
    /reserved-cpus: \S+ is not a subset of online-cpus/,
    () =>
      'This machine lacks the CPUs of reservedSystemCPUs. To go on with one that it has, add --reserved-cpus=0 to kubelet.flags.',
  ],
  [
    /unrecognized feature gate: (\w+)|cannot set feature gate (\w+)/,
    (gate) =>
      `To go on without that gate, take it out of your flags, or add "leaveOut: [kubelet.featureGates.${gate}]" to the profile.`,
  ],
  [
    /reserved memory configuration references a NUMA node|is not equal to the value .* determined by Node Allocatable/,
    () => 'To go on, add "leaveOut: [kubelet.reservedMemory, kubelet.memoryManagerPolicy]" to the profile.',
  ],
  [
    /invalid Node Allocatable configuration/,
    () =>
      'This machine is smaller than the reservations. To go on, add "leaveOut: [kubelet.kubeReserved, kubelet.systemReserved]" to the profile.',
  ],
];

/** Without klog's time and place, so that each round gives the same line. */
export function causeIn(words: string): string {
  const message = words.replace(/^[EF]\d{4} [^\]]*\] /, '');
  const cause = /^"command failed" err="(.*)"$/.exec(message)?.[1]?.replaceAll('\\"', '"') ?? message;
  const advice = ADVICE.flatMap(([pattern, advise]) => {
    const found = pattern.exec(cause);
    return found ? [advise(...found.slice(1).filter(Boolean))] : [];
  });
  return [`It said: ${cause.replace(/\.$/, '')}.`, ...advice].join(' ');
}

/** Why a program ended or never came up: the line in which it said so, or else the end of its log. */
export async function accountOfExit(log: string): Promise<string> {
  const words = await lastWords(log);
  return words === undefined ? `The end of its log:\n${await logEnd(log)}` : causeIn(words);
}

/** Rewrites a log line by line. The first text loses its name at once, so a failure leaves none of it behind. */
export async function concealIn(log: string, conceal: (line: string) => string): Promise<void> {
  const original = await open(log);
  try {
    await rm(log);
    await pipeline(async function* () {
      for await (const line of original.readLines()) yield `${conceal(line)}\n`;
    }, createWriteStream(log));
  } finally {
    await original.close();
  }
}

/** A log with no line of that time or later stays whole, since its clock may be another. */
export async function dropBefore(log: string, epochMs: number): Promise<void> {
  const lines = (await readFile(log, 'latin1')).split('\n');
  const first = lines.findIndex((line) => (parseLine(line, epochMs)?.epochMs ?? 0) >= epochMs);
  if (first > 0) await writeFile(log, lines.slice(first).join('\n'), 'latin1');
}
