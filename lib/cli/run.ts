import { loadCatalogue, selectSpecs } from '../harness/catalogue.ts';
import { judgeSpec, type ReferenceUse } from '../harness/judge.ts';
import { skipReason } from '../harness/needs.ts';
import { emptyResult } from '../harness/result.ts';
import type { Spec } from '../harness/spec.ts';
import type { Site } from '../node/provider.ts';
import { OutputFolder } from '../report/output-folder.ts';
import type { AgentReport, Round } from '../results/schema.ts';
import { agentFrom, referenceFrom, reproduceCommand, type RunOptions } from './options.ts';
import { type Job, reportUnbegun, runAndReport, UNFINISHED } from './reporting.ts';
import { onWorkbench, prepareAll } from './workbench.ts';

interface Contest {
  agent: Site;
  reference?: Site;
  provider: string;
  options: RunOptions;
  /** Each side as its running programs described themselves. */
  reported: Partial<Record<Round['side'], AgentReport>>;
}

export async function run(names: string[], options: RunOptions): Promise<number> {
  const { specs, required } = selectSpecs(await loadCatalogue(), names, options.skip);
  const asked = [agentFrom(options), referenceFrom(options)].filter((agent) => agent !== undefined);

  return onWorkbench(options, { agents: asked }, async (bench) => {
    const { provider, progress } = bench;
    const plans = await Promise.all(asked.map((agent) => provider.plan(agent)));
    const folder = await OutputFolder.open(options.out);
    try {
      progress.line(`${bench.choice}\nAgent: ${plans[0]!.label}\nReference: ${plans[1]?.label ?? 'none'}`);
      const unbegun = specs.map((spec) =>
        emptyResult(spec, reproduceCommand('run', spec.id, provider.name, options), 'inconclusive', UNFINISHED),
      );
      await reportUnbegun(bench, folder, 'run', unbegun);
      const [agent, reference] = (await prepareAll(plans)) as [Site, Site?];
      const contest: Contest = { agent, reference, provider: provider.name, options, reported: {} };
      const jobs = specs.map((spec) => jobFor(spec, contest));
      return await runAndReport(bench, folder, { command: 'run', jobs, required, agents: () => agentsOf(contest) }, options);
    } finally {
      await folder.close();
    }
  });
}

function agentsOf({ agent, reference, reported }: Contest): { agent: AgentReport; reference: AgentReport | null } {
  const ours = reported.agent ?? agent.agent;
  return {
    agent: ours,
    reference: reference?.identity === agent.identity ? ours : (reported.reference ?? reference?.agent ?? null),
  };
}

function jobFor(spec: Spec, contest: Contest): Job {
  const { agent, provider, options, reported } = contest;
  const reproduce = reproduceCommand('run', spec.id, provider, options);
  const skip = skipReason(spec, agent, provider);
  if (skip !== undefined) {
    const skipped = emptyResult(spec, reproduce, 'skipped', skip);
    return { placeholder: skipped, run: () => Promise.resolve(skipped) };
  }
  return {
    placeholder: emptyResult(spec, reproduce, 'inconclusive', UNFINISHED),
    run: (pool) =>
      judgeSpec(spec, reproduce, referenceUse(spec, contest), async (side, number) => {
        const outcome = await pool.play({ spec, side, site: contest[side]!, path: `specs/${spec.id}/${side}-${number}` });
        if (outcome.agent.kubelet.version !== undefined) reported[side] = outcome.agent;
        return outcome;
      }),
  };
}

function referenceUse(spec: Spec, { agent, reference, provider, options }: Contest): ReferenceUse {
  if (!reference) return { kind: 'none' };
  const skip = skipReason(spec, reference, provider);
  if (skip !== undefined) return { kind: 'none', note: `The reference did not run this spec. ${skip}` };
  const trusted = options.reference === undefined || options.reference === 'reference';
  return { kind: reference.identity === agent.identity ? 'identical' : 'other', trusted };
}
