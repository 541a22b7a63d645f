import { join } from 'node:path';
import pLimit from 'p-limit';
import { UsageError } from '../../errors.ts';
import { isSelector } from '../../providers/existing/nodes.ts';
import { summaryOf } from '../../report/wording.ts';
import { writeFinalResults } from '../../report/write-reports.ts';
import type { Run } from '../../judge/results.ts';
import { planAgents, preparePair, withEnvironment } from '../environment.ts';
import { type Environment, inSession } from '../../runner/session.ts';
import { liveNodeFrom } from '../provider-options.ts';
import { agentsFrom, type RunOptions } from '../options.ts';
import type { AgentPair } from '../../runner/agent-pair.ts';
import { planRun } from '../../runner/run-plan.ts';
import type { Spec } from '../../spec/spec.ts';
import { setTimeScale } from '../../time-scale.ts';
import { isRelative, outcomeOf } from '../../judge/verdict/policy.ts';
import type { Settings } from './settings.ts';

/** What `podproof run` does for a list of specs, for specs that come one by one. */
export interface Player {
  /** Each spec is a run of its own, in a folder named after it, so that no two tests write to one. */
  play(spec: Spec): Promise<{ run: Run; dir: string }>;
  close(): Promise<void>;
}

export async function openPlayer({ options: given, sources }: Settings): Promise<Player> {
  const liveNode = liveNodeFrom(given);
  if (liveNode && isSelector(liveNode.node)) throw new UsageError('mocha judges one node. Give a name, and not a selector.');
  const options = { ...(liveNode && { reference: 'none' }), ...given };
  if (options.failOn === 'change')
    throw new UsageError('Changes are found in a run as a whole. Use podproof run --fail-on change.');
  if (isRelative(options.failOn) && options.reference === 'none')
    throw new UsageError('--fail-on regression compares with a reference, and there is none.');
  const agents = agentsFrom(options);
  setTimeScale(options.timeScale);

  return new Promise((opened, refused) => {
    const closed: Promise<void> = withEnvironment(options, { agents, liveNode }, async (environment) => {
      environment.progress.line(`Settings: ${sources.join(', ') || 'none, so the agent is the reference'}`);
      const pair = await preparePair(environment.provider, await planAgents(environment, agents), options);
      const { agent, reference } = pair;
      // mocha's jobs follow the cores, and may be more than the machine has room for.
      const clustersEach = reference && reference.identity !== agent.identity ? 2 : 1;
      const inTurn = pLimit(Math.max(1, Math.floor(environment.provider.defaultJobs / clustersEach)));
      await new Promise<void>((release) =>
        opened({
          play: (spec) => inTurn(() => playSpec(environment, options, pair, spec)),
          close() {
            release();
            return closed;
          },
        }),
      );
    });
    closed.catch(refused);
  });
}

function playSpec(environment: Environment, options: RunOptions, pair: AgentPair, spec: Spec): ReturnType<Player['play']> {
  return inSession(environment, { ...options, out: join(options.out, spec.id), share: false }, async (session) => {
    const run = await session.play({ ...planRun([spec], pair), last: undefined });
    await writeFinalResults(session.folder, run, false);
    // mocha has no place for the reason why a test is pending.
    for (const result of run.results)
      if (['known', 'skipped'].includes(outcomeOf(result, run))) environment.progress.line(`  ${summaryOf(result)}`);
    return { run, dir: session.folder.dir };
  });
}
