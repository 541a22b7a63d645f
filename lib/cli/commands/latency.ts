import { UsageError } from '../../errors.ts';
import { type LatencyTerms, planLatency } from '../../runner/latency/plan.ts';
import { latencyTable, writeLatency } from '../../report/formats/latency.ts';
import { printVerdicts } from '../../report/formats/terminal.ts';
import { planAgents, preparePair, withEnvironment } from '../environment.ts';
import { type AgentOptions, agentsFrom } from '../options.ts';
import { inSession, type SessionOptions } from '../../runner/session.ts';
import { exitCodeOf } from '../../judge/verdict/policy.ts';

export async function latency(options: AgentOptions & SessionOptions & LatencyTerms): Promise<number> {
  if ((options.concurrency ?? 0) > options.pods)
    throw new UsageError(
      `--concurrency ${options.concurrency} is more than the ${options.pods} pods. Raise --pods, or lower it.`,
    );
  const asked = agentsFrom(options);

  return withEnvironment(options, { agents: asked }, async (environment) => {
    const pair = await preparePair(environment.provider, await planAgents(environment, asked), {
      ...options,
      workload: undefined,
    });
    const { runPlan, report } = planLatency(pair, options);

    return inSession(environment, options, async (session) => {
      // A file of the user's that is in the way is refused here, before any cluster starts.
      await writeLatency(session.folder, report());
      const run = await session.conclude(session.play(runPlan), async (ended) => {
        const measured = report();
        if (measured.samples.length > 0) console.log(`\n${latencyTable(measured)}`);
        printVerdicts(ended);
        await writeLatency(session.folder, measured);
      });
      return exitCodeOf(run);
    });
  });
}
