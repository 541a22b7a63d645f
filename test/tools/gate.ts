// Tries the soundness of podproof latency on native clusters: npm run gate -- [TRIAL...] [--count N] [--jobs N]
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { range, rollups } from 'd3-array';
import pLimit from 'p-limit';
import { quote } from 'shlex';
import { LATENCY_DEFAULTS, upTo } from '../../lib/cli/flags.ts';
import { planLatency } from '../../lib/runner/latency/plan.ts';
import { agentFrom, referenceFrom } from '../../lib/cli/options.ts';
import { inSession } from '../../lib/runner/session.ts';
import { preparePair, withEnvironment } from '../../lib/cli/environment.ts';
import { delayedCalls } from '../../lib/faults/cri.ts';
import { RUNS_FOLDER } from '../../lib/report/store/files.ts';
import { writeLatency } from '../../lib/report/formats/latency.ts';
import { folderWithin } from '../../lib/report/store/output-folder.ts';
import { writeMatrix } from '../../lib/report/write-matrix.ts';
import { referenceKubelet, script } from '../cluster/support.ts';

const scratch = mkdtempSync(join(tmpdir(), 'gate-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
const wrapper = join(scratch, 'kubelet');

// An inconclusive comparison is no evidence, so it counts against the gate in each.
const TRIALS = {
  release: { count: 5, worse: true, agents: { kubelet: '1.20.1', reference: '1.20.3' } },
  delay: { count: 5, worse: true, agents: { kubelet: wrapper }, fault: () => delayedCalls({ method: 'StopPodSandbox' }, 2000) },
  itself: { count: 20, worse: false, agents: { kubelet: wrapper } },
};

async function prepareComparison(environment, session, options, name, number) {
  const { worse, agents, fault } = TRIALS[name];
  const asked = { ...options, ...agents };
  const plans = await Promise.all([agentFrom(asked), referenceFrom(asked)].map((agent) => environment.provider.plan(agent)));
  const { runPlan, report } = planLatency(await preparePair(environment.provider, plans, asked), asked, fault?.());
  const within = `${RUNS_FOLDER}/${name}-${number}`;
  return async () => {
    const run = await session.play({ ...runPlan, within });
    const [{ verdict, comparison, checks, reason }] = run.results;
    await writeLatency(folderWithin(session.folder, within), report());
    const right = worse ? verdict === 'fail' && comparison === 'worse' : verdict === 'pass';
    const seen = reason ?? checks.find(({ id }) => id === 'no-slower-than-reference').seen;
    console.log(`${name} ${number}: ${right ? 'right' : 'WRONG'}, ${verdict}: ${seen}`);
    return { trial: name, name: `${name}-${number}`, run, right, word: verdict === 'inconclusive' ? verdict : comparison };
  };
}

function tallyOf(name, outcomes) {
  const own = outcomes.filter(({ trial }) => trial === name);
  const words = rollups(
    own,
    (group) => group.length,
    ({ word }) => word,
  ).map(([word, count]) => `${count} ${word}`);
  return `${name}: right in ${own.filter(({ right }) => right).length} of ${own.length} (${words.join(', ')}).`;
}

async function gate(chosen, { count, jobs, pods, out }) {
  const names = Object.keys(TRIALS).filter((name) => chosen.length === 0 || chosen.includes(name));
  const options = { ...LATENCY_DEFAULTS, provider: 'native', pods, jobs, out };
  script(wrapper, [`exec ${quote(await referenceKubelet())} "$@"`]);
  const outcomes = await withEnvironment(options, { agents: [] }, (environment) =>
    inSession(environment, options, async (session) => {
      // The long ones come first, and in turn: those of release mostly wait, which leaves the cores to those of delay.
      const turns = names
        .flatMap((name) => range(1, (count ?? TRIALS[name].count) + 1).map((number) => ({ name, number })))
        .sort((a, b) => TRIALS[b.name].worse - TRIALS[a.name].worse || a.number - b.number);
      // All is fetched before the first cluster starts.
      const comparisons = [];
      for (const { name, number } of turns)
        comparisons.push(await prepareComparison(environment, session, options, name, number));
      const limit = pLimit(jobs);
      // The session reports only the runs that have begun by the time that it concludes.
      const ended = await Promise.all(comparisons.map((comparison) => limit(comparison)));
      return session.conclude(Promise.resolve(ended), () => {
        const tally = names.map((name) => tallyOf(name, ended));
        console.log(`\n${tally.join('\n')}`);
        return writeMatrix(session.folder, tally.join(' '), ended);
      });
    }),
  );
  process.exitCode = outcomes.every(({ right }) => right) ? 0 : 1;
}

await new Command('gate')
  .addArgument(new Argument('[trial...]', 'default: all').choices(Object.keys(TRIALS)))
  .option('--count <n>', 'comparisons in each trial (default: 20 of itself, and 5 of the others)', upTo(100))
  .option('--pods <n>', 'pods in each round', upTo(110), LATENCY_DEFAULTS.pods)
  .option('--jobs <n>', 'comparisons at once', upTo(32), availableParallelism())
  .option('--out <dir>', 'where the reports go', 'reports/gate')
  .action(gate)
  .parseAsync();
