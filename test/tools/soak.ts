// npm run soak -- [SPEC|TAG...] [--idle N] [--busy N]: repeats the catalogue on the reference, and counts the verdicts that are not its own.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { range } from 'd3-array';
import { execa, execaNode } from 'execa';
import { loadSelection } from '../../lib/spec/catalogue/catalogue.ts';
import { readSavedRun } from '../../lib/report/store/saved-run.ts';
import { isKnownOn } from '../../lib/judge/verdict/known.ts';
import { type Counted, judgeVerdict, soakReport } from './soak-tally.ts';

const BIN = fileURLToPath(new URL('../../bin/podproof.js', import.meta.url));

async function besideBusyLoops<T>(count: number, work: () => Promise<T>): Promise<T> {
  const loops = range(count).map(() => execa('sh', ['-c', 'while :; do :; done'], { reject: false }));
  try {
    return await work();
  } finally {
    for (const loop of loops) loop.kill();
  }
}

async function soak(names: string[], { idle, busy, out, resume }) {
  const { specs } = await loadSelection([]);
  const tally = join(out, 'verdicts.json');
  const runs: Counted[][] = resume ? JSON.parse(readFileSync(tally, 'utf8')) : [];
  for (const load of [...range(idle).map(() => 'idle' as const), ...range(busy).map(() => 'busy' as const)]) {
    const dir = join(out, `run-${runs.length + 1}`);
    const { exitCode, stderr } = await besideBusyLoops(load === 'busy' ? availableParallelism() : 0, () =>
      execaNode(BIN, ['run', ...names, '--provider', 'native', '--out', dir], { nodeOptions: [], reject: false }),
    );
    if (exitCode === undefined || exitCode === 2) throw new Error(stderr);
    const { run } = await readSavedRun(dir);
    if (run.interrupted) throw new Error(`The run in ${dir} was interrupted.`);
    const counted = run.results.map((result) => {
      const spec = specs.find(({ id }) => id === result.spec);
      return judgeVerdict({ known: isKnownOn(spec, run.agent) ? spec.known : [] }, result, load);
    });
    runs.push(counted);
    writeFileSync(tally, JSON.stringify(runs));
    const odd = counted.filter(({ outcome }) => outcome !== 'right');
    console.log(
      `${dir}, ${load}, ${Math.round(run.durationMs / 1000)} s: ${odd.map(({ spec, outcome }) => `${spec} ${outcome}`).join(', ') || 'all right'}`,
    );
    // The logs of a hundred clusters are worth their room only if one has something to explain.
    if (odd.length === 0) rmSync(dir, { recursive: true });
  }
  const { text, met } = soakReport(runs.flat());
  console.log(`\n${text}`);
  process.exitCode = met ? 0 : 1;
}

await new Command('soak')
  .argument('[spec|tag...]', 'default: all')
  .option('--idle <n>', 'runs on an idle machine', Number, 8)
  .option('--busy <n>', 'runs beside a busy loop for each core', Number, 4)
  .option('--resume', 'add to the verdicts that the folder has')
  .option('--out <dir>', 'where the tally goes, and each run that has a verdict to explain', 'reports/soak')
  .action(soak)
  .parseAsync();
