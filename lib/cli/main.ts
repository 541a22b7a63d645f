import { existsSync } from 'node:fs';
import { CommanderError } from 'commander';
import { UsageError } from '../errors.ts';
import { pastedIn } from '../pasted.ts';
import { printable, printableLine } from '../report/printable.ts';
import { buildProgram } from './program.ts';
import { Interrupted } from './interruption.ts';

const BAD_USAGE = 2;
const NO_JUDGEMENT = 3;

/** Node's own code for a crash is 1, which would read as a failed spec. */
function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  const expected = error instanceof UsageError || error instanceof Interrupted;
  console.error(expected ? `podproof: ${printable(error.message)}` : error);
  return error instanceof UsageError ? BAD_USAGE : NO_JUDGEMENT;
}

/** git takes every code from 1 to 124 for a bad commit. It skips one at 125, and stops above 127. */
const FOR_GIT_BISECT: Record<number, number> = { [BAD_USAGE]: 128, [NO_JUDGEMENT]: 125 };

/** A user's spec runs in this process, and may end it or set its code. Until the command has ended, nothing is judged. */
let exitCode = NO_JUDGEMENT;
process.on('exit', () => {
  process.exitCode = process.argv.includes('--git-bisect') ? (FOR_GIT_BISECT[exitCode] ?? exitCode) : exitCode;
});

// Taken now, as `process.exit` throws within a spec, and this handler may run there.
const exit = process.exit.bind(process);
process.on('uncaughtException', (error) => exit((exitCode = exitCodeFor(error))));
// A reader that went away, as in `podproof list | head`.
process.stdout.on('error', () => {});

// Such a word is seldom what was meant, and an error about it would show nothing wrong with it.
for (const word of process.argv.slice(2)) {
  const pasted = existsSync(word.replace(/^--[\w-]+=/, '')) ? undefined : pastedIn(word);
  if (pasted) console.error(`podproof: "${printableLine(word)}" has ${pasted.name}. If that is not meant, type it again.`);
}

exitCode = await buildProgram()
  .parseAsync()
  .then(() => Number(process.exitCode ?? 0), exitCodeFor);
