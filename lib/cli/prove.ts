import { kubeletText, runtimeText } from '../agent/agent.ts';
import { loadCatalogue, selectSpecs } from '../harness/catalogue.ts';
import { type ProofSide, proofSides, withProof } from '../harness/prove.ts';
import { skipReason } from '../harness/needs.ts';
import { absoluteResult, emptyResult } from '../harness/result.ts';
import type { Provider, Site } from '../node/provider.ts';
import { OutputFolder } from '../report/output-folder.ts';
import type { AgentReport } from '../results/schema.ts';
import { orRefusal } from './choose-provider.ts';
import { type ProveOptions, reproduceCommand } from './options.ts';
import { type Job, reportUnbegun, runAndReport, UNFINISHED } from './reporting.ts';
import { onWorkbench, prepareAll } from './workbench.ts';

export async function prove(names: string[], options: ProveOptions): Promise<number> {
  const { specs, required } = selectSpecs(await loadCatalogue(), names, options.skip);
  // A side with the bug waits out a deadline, so those start first.
  const waitsLong = ({ role }: ProofSide): number => Number(role === 'affected' || role === 'injected');
  const sides = specs.flatMap(proofSides);

  return onWorkbench(options, { agents: sides.map(({ agent }) => agent), skipsRefused: true }, async (bench) => {
    const { provider, progress } = bench;
    // A release that cannot run here, as kubelet 1.17 on cgroup v2, skips its side of the proof with the reason.
    const plans = await Promise.all(sides.map(({ agent }) => orRefusal(provider.plan(agent))));
    const folder = await OutputFolder.open(options.out);
    try {
      progress.line(bench.choice);
      const unbegun = specs.map((spec) =>
        emptyResult(spec, reproduceCommand('prove', spec.id, provider.name, options), 'inconclusive', UNFINISHED),
      );
      await reportUnbegun(bench, folder, 'prove', unbegun);
      const accepted = plans.filter((plan) => typeof plan !== 'string');
      const sites = await prepareAll(accepted);
      const jobs = plans.map((plan, index) => {
        const side = sides[index]!;
        const reproduce = reproduceCommand('prove', side.spec.id, provider.name, options);
        const job =
          typeof plan === 'string'
            ? skippedJob(side, reproduce, plan)
            : jobFor(side, reproduce, sites[accepted.indexOf(plan)]!, provider);
        return { ...job, priority: waitsLong(side) };
      });
      return await runAndReport(
        bench,
        folder,
        { command: 'prove', jobs, required, agents: () => ({ agent: null, reference: null }) },
        options,
      );
    } finally {
      await folder.close();
    }
  });
}

function jobFor(side: ProofSide, reproduce: string, site: Site, provider: Provider): Job {
  const { spec, role, defect, control } = side;
  const skip = skipReason(defect ? { ...spec, needs: [...spec.needs, 'cri-faults'] } : spec, site, provider.name);
  if (skip !== undefined) return skippedJob(side, reproduce, skip, site.agent);
  return {
    placeholder: withProof(emptyResult(spec, reproduce, 'inconclusive', UNFINISHED), side, site.agent),
    async run(pool) {
      const outcome = await pool.play({ spec, site, defect, control, side: 'agent', path: `specs/${spec.id}/${role}` });
      return withProof(absoluteResult(spec, reproduce, [outcome]), side, outcome.agent);
    },
  };
}

function skippedJob(side: ProofSide, reproduce: string, reason: string, agent = agentAsAsked(side)): Job {
  const skipped = withProof(emptyResult(side.spec, reproduce, 'skipped', reason), side, agent);
  return { placeholder: skipped, run: () => Promise.resolve(skipped) };
}

function agentAsAsked({ agent: { kubelet, runtime } }: ProofSide): AgentReport {
  if (!kubelet || !runtime) {
    return {
      label: 'the reference agent',
      kubelet: { name: 'kubelet', asked: 'reference' },
      runtime: { name: 'containerd', asked: 'reference' },
    };
  }
  return {
    label: `kubelet ${kubeletText(kubelet)} on ${runtimeText(runtime).replace('@', ' ')}`,
    kubelet: { name: 'kubelet', asked: kubeletText(kubelet) },
    runtime: { name: runtime.name, asked: runtimeText(runtime) },
  };
}
