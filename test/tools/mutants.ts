// npm run mutants -- [MUTANT...] [--draw N --seed S]: plants each bug in the reference agent, runs the lifecycle suite, and lists the survivors.
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { randomLcg } from 'd3-random';
import { execaNode } from 'execa';
import pLimit from 'p-limit';
import { readGoProgram } from '../../lib/agent/mutants/go-program.ts';
import { loadMutants, type Mutant, plantMutant, referenceBinDir } from '../../lib/agent/mutants/mutants.ts';
import { jumpsIn } from '../../lib/agent/mutants/plant.ts';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { readSavedRun } from '../../lib/report/store/saved-run.ts';
import { loadCases } from '../../lib/spec/catalogue/catalogue.ts';

const BIN = fileURLToPath(new URL('../../bin/podproof.js', import.meta.url));
/** The packages whose branches are drawn from. */
const LIFECYCLE =
  /^k8s\.io\/kubernetes\/pkg\/(kubelet\/(kuberuntime|prober|status|lifecycle|eviction|images|logs)\.|kubelet\.\(\*podWorkers)/;

/** Turns round the test of one jump in each. A function is drawn by its size, and its first line only checks the stack. */
async function draw(kubelet: string, count: number, seed: number): Promise<[string, Mutant][]> {
  const random = randomLcg(seed);
  const functions = readGoProgram(readFileSync(kubelet)).functions.filter(
    ({ name }) => LIFECYCLE.test(name) && !name.includes('['),
  );
  const bytes = functions.reduce((sum, { start, end }) => sum + end - start, 0);
  const drawn: [string, Mutant][] = [];
  while (drawn.length < count) {
    let left = random() * bytes;
    const chosen = functions.find(({ start, end }) => (left -= end - start) < 0)!;
    const jumps = (await jumpsIn(kubelet, chosen)).filter(({ line }) => line !== chosen.lineAt(chosen.start));
    const jump = jumps[Math.floor(random() * jumps.length)];
    const change = jump && `${chosen.name.replace('k8s.io/kubernetes/pkg/', '')}:${jump.line}.${jump.nth}=flip`;
    if (change) drawn.push([`drawn-${drawn.length + 1}`, { harm: change, program: 'kubelet', plant: [change] }]);
  }
  return drawn;
}

/** The specs that fail, or undefined if the run did not exit 1. */
async function failures(agent: string[], names: string[], out: string): Promise<string[] | undefined> {
  const args = ['run', ...names, '--provider', 'native', ...agent, '--reference', 'none', '--out', out];
  const { exitCode, stderr } = await execaNode(BIN, args, { nodeOptions: [], reject: false });
  if (exitCode === undefined || exitCode === 2) throw new Error(stderr);
  const { results } = (await readSavedRun(out)).run;
  return exitCode === 1 ? results.filter(({ verdict }) => verdict === 'fail').map(({ spec }) => spec) : undefined;
}

async function score(names: string[], { draw: count, seed, whole, jobs, out }) {
  const [programs, cases, kept] = [openPrograms(), await loadCases(), loadMutants()];
  const unknown = names.find((name) => !Object.hasOwn(kept, name));
  if (unknown) throw new Error(`suites/lifecycle/mutants.yaml has no mutant ${unknown}.`);
  const mutants = count
    ? await draw(join(await referenceBinDir(programs, 'kubelet'), 'kubelet'), count, seed)
    : Object.entries(kept).filter(([id]) => names.length === 0 || names.includes(id));
  const scratch = mkdtempSync(join(tmpdir(), 'mutants-'));
  process.on('exit', () => rmSync(scratch, { recursive: true }));

  const survives = async ([id, mutant]: [string, Mutant]): Promise<boolean> => {
    const [path, dir] = [join(scratch, id), join(out, id)];
    mkdirSync(path);
    await plantMutant(programs, mutant, path);
    const agent = [mutant.program === 'kubelet' ? '--kubelet' : '--runtime', join(path, mutant.program)];
    const own = whole ? [] : cases.filter((each) => each.case.kills === id).map((each) => each.id);
    const failed = (own.length > 0 ? await failures(agent, own, dir) : undefined) ?? (await failures(agent, ['lifecycle'], dir));
    console.log(
      failed
        ? `caught    ${id}, by ${failed.length}: ${failed.slice(0, 3).join(', ')}`
        : `SURVIVED  ${id}: ${mutant.harm}. See ${dir}`,
    );
    for (const each of failed ? [path, dir] : [path]) rmSync(each, { recursive: true });
    return !failed;
  };
  const inTurn = pLimit(jobs);
  const survivors = (await Promise.all(mutants.map((each) => inTurn(survives, each)))).filter(Boolean).length;
  console.log(`\n${mutants.length - survivors} of ${mutants.length} were caught.`);
  process.exitCode = survivors > 0 ? 1 : 0;
}

await new Command('mutants')
  .argument('[mutant...]', 'default: all of suites/lifecycle/mutants.yaml')
  .option('--draw <n>', "in their place, so many branches of the kubelet's at random", Number)
  .option('--seed <n>', 'decides those', Number, 1)
  .option('--whole', 'run the whole suite at once, and not first the cases that name the mutant')
  .option('--jobs <n>', 'mutants at once', Number, 1)
  .option('--out <dir>', "where each survivor's run stays", 'reports/mutants')
  .action(score)
  .parseAsync();
