// npm run mutants -- [MUTANT...] [--from FILE]: plants each bug in the reference agent, runs the lifecycle suite, and lists the survivors.
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { execaNode } from 'execa';
import pLimit from 'p-limit';
import { parse } from 'yaml';
import { loadMutants, type Mutant, plantMutant } from '../../lib/agent/mutants/mutants.ts';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { failedIds } from '../../lib/judge/result-queries.ts';
import { readSavedRun } from '../../lib/report/store/saved-run.ts';
import { loadCases } from '../../lib/spec/catalogue/catalogue.ts';

const BIN = fileURLToPath(new URL('../../bin/podproof.js', import.meta.url));
/** It runs a plain pod, so it shows whether a node works at all. */
const PLAIN = 'deletion-ends-early';

/** A search is ended at its first failure. */
const NEWS = /^(A case failed|Found (?!the known bug))/;

/** `first` has the cases to try before the whole suite, which takes much longer. */
type Entry = Mutant & { id: string; first: string[] };
type Outcome = 'caught' | 'SURVIVED' | 'crashed';

/** Those of a draw that have been given a `harm`, or else the kept ones. */
async function entries(from?: string): Promise<Entry[]> {
  const cases = await loadCases();
  const mutants: Record<string, Partial<Entry>> = from ? parse(readFileSync(from, 'utf8')) : loadMutants();
  return Object.entries(mutants).flatMap(([id, mutant]) => {
    const first = cases.filter((each) => each.case.kills === id).map((each) => each.id);
    return mutant.harm ? [{ id, program: 'kubelet', first, ...mutant } as Entry] : [];
  });
}

/** `words` are the command, with what it is to play. */
async function play(mutant: Entry, words: string[], out: string, mayCrash: boolean): Promise<[Outcome, string[]]> {
  const scratch = mkdtempSync(join(tmpdir(), 'mutant-'));
  try {
    await plantMutant(openPrograms(), mutant, scratch);
    const agent = [mutant.program === 'kubelet' ? '--kubelet' : '--runtime', join(scratch, mutant.program)];
    const args = [...words, '--provider', 'native', ...agent, '--reference', 'none', '--out', out];
    const child = execaNode(BIN, args, { nodeOptions: [], reject: false });
    if (words[0] === 'explore')
      createInterface({ input: child.stderr }).on('line', (line) => NEWS.test(line) && !child.killed && child.kill('SIGINT'));
    const { exitCode, stderr } = await child;
    if (exitCode === undefined || exitCode === 2) throw new Error(stderr);
    const { results } = (await readSavedRun(out)).run;
    const died = results.some(({ checks }) => failedIds(checks).includes('kubelet-stays-up'));
    const ranNoPod = results.every(({ rounds }) => rounds.every(({ firstPodMs }) => firstPodMs === undefined));
    const failed = results.filter(({ verdict }) => verdict === 'fail').map(({ spec }) => spec);
    return [mayCrash && (died || ranNoPod) ? 'crashed' : exitCode === 1 ? 'caught' : 'SURVIVED', failed];
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

async function score(names: string[], { from, whole, search, jobs, out }) {
  const all = await entries(from);
  const unknown = names.find((name) => all.every(({ id }) => id !== name));
  if (unknown) throw new Error(`There is no harmful mutant ${unknown}.`);
  const mutants = all.filter(({ id }) => names.length === 0 || names.includes(id));
  const outcomes = new Map<string, Outcome>();
  mkdirSync(out, { recursive: true });

  const attempt = async (mutant: Entry, cases: string[], isLast: boolean): Promise<void> => {
    const dir = join(out, mutant.id);
    let [outcome, failed] = await play(mutant, ['run', ...(search ? [PLAIN] : cases)], dir, Boolean(from));
    if (search && outcome !== 'crashed') [outcome, failed] = await play(mutant, ['explore', '--budget', search], dir, false);
    if (outcome === 'SURVIVED' && !isLast) return;
    outcomes.set(mutant.id, outcome);
    const detail =
      outcome === 'caught' ? `, by ${failed.length}: ${failed.slice(0, 3).join(', ')}` : `: ${mutant.harm}. See ${dir}`;
    console.log(`${outcome.padEnd(10)}${mutant.id}${detail}`);
    // A search may have met a bug of the reference's own, which only its recording tells.
    if (outcome === 'caught' && !search) rmSync(dir, { recursive: true });
  };
  const inTurn = pLimit(jobs);
  const quick = mutants.filter(({ first }) => !whole && !search && first.length > 0);
  await Promise.all(quick.map((mutant) => inTurn(attempt, mutant, from ? [PLAIN, ...mutant.first] : mutant.first, false)));
  // One at a time, since the whole suite fills two cores.
  for (const mutant of mutants) if (!outcomes.has(mutant.id)) await attempt(mutant, ['lifecycle'], true);

  const count = (outcome: Outcome): number => [...outcomes.values()].filter((each) => each === outcome).length;
  const crashed = count('crashed') ? ` ${count('crashed')} more crashed the node or ran no pod, and do not count.` : '';
  console.log(`\n${count('caught')} of ${mutants.length - count('crashed')} were caught.${crashed}`);
  process.exitCode = count('SURVIVED') > 0 ? 1 : 0;
}

await new Command('mutants')
  .argument('[mutant...]', 'default: all')
  .option('--from <file>', 'a draw, in place of suites/lifecycle/mutants.yaml')
  .option('--whole', 'run the whole suite at once, and not first the cases that name the mutant')
  .option('--search <budget>', 'give each to podproof explore for this long, in place of the suite')
  .option('--jobs <n>', 'mutants at once, while they run only those cases', Number, 4)
  .option('--out <dir>', "where each survivor's run stays", 'reports/mutants')
  .action(score)
  .parseAsync();
