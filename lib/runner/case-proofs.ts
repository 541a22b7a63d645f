// A case is proven by failing on the mutant that it names, and passing on the reference.
import { groups } from 'd3-array';
import pLimit from 'p-limit';
import { loadMutants, type Mutant, plantMutant } from '../agent/mutants/mutants.ts';
import { Misfit } from '../agent/mutants/plant.ts';
import { openPrograms } from '../agent/programs/index.ts';
import { UsageError } from '../errors.ts';
import { emptyResult } from '../judge/verdict/account.ts';
import { withProof } from '../judge/verdict/proof.ts';
import type { PreparedAgent, Provider } from '../node/provider.ts';
import { StateFolder } from '../providers/state.ts';
import type { Spec } from '../spec/spec.ts';
import { proofJob, type ProofSide, skippedJob } from './proof-sides.ts';
import type { Job } from './session.ts';

export function caseProofJobs(
  cases: Spec[],
  reference: PreparedAgent,
  provider: Provider,
  reproduce: (spec: Spec) => string,
): Job[] {
  const mutants = loadMutants();
  const jobOn = (agent: PreparedAgent, side: ProofSide): Job => proofJob(side, reproduce(side.spec), agent, provider.name);
  // Each is a file of 60 MB, so it is made only when a node is free for it.
  const inTurn = pLimit(provider.defaultJobs);
  const injected = groups(cases, (spec) => spec.case!.kills).flatMap(([id, specs]) => {
    const sides = specs.map((spec): ProofSide => ({ spec, role: 'injected', agent: {} }));
    if (id === undefined) return sides.map((side) => skippedJob(side, reproduce(side.spec), 'It names no mutant.'));
    const mutant = mutants[id]!;
    const onMutant = sharedUse((use: (agent: PreparedAgent) => Promise<unknown>) =>
      inTurn(() => withMutant(provider, mutant, use)),
    );
    return sides.map((side): Job => ({
      ...jobOn(reference, side),
      async run(play) {
        const result = await onMutant((agent) => jobOn(agent, side).run(play)).catch((error: unknown) => {
          if (!(error instanceof UsageError)) throw error;
          if (!(error instanceof Misfit)) return skippedJob(side, reproduce(side.spec), error.message).run(play);
          return withProof(emptyResult(side.spec, reproduce(side.spec), 'inconclusive', error.message), side, reference.agent);
        });
        return { ...result, notes: [`Its ${mutant.program} has the planted bug ${id}. ${mutant.harm}.`, ...result.notes] };
      },
    }));
  });
  return [...cases.map((spec) => jobOn(reference, { spec, role: 'control', agent: {} })), ...injected];
}

async function withMutant(provider: Provider, mutant: Mutant, use: (agent: PreparedAgent) => Promise<unknown>): Promise<void> {
  const scratch = await StateFolder.create('mutant');
  try {
    const agent = await plantMutant(openPrograms(), mutant, scratch.dir);
    await use(await (await provider.plan(agent)).prepare());
  } finally {
    await scratch.remove();
  }
}

/** Those who ask before the thing has been made use it together, and it is kept until the last is done. */
function sharedUse<Thing>(
  lend: (use: (thing: Thing) => Promise<unknown>) => Promise<unknown>,
): <Result>(work: (thing: Thing) => Promise<Result>) => Promise<Result> {
  let waiting: { works: ((thing: Thing) => Promise<unknown>)[]; lent: Promise<unknown> } | undefined;
  return (work) =>
    new Promise((resolve, reject) => {
      const works = waiting?.works ?? [];
      works.push((thing) => work(thing).then(resolve, reject));
      waiting ??= { works, lent: lend((thing) => ((waiting = undefined), Promise.all(works.map((each) => each(thing))))) };
      waiting.lent.catch(reject);
    });
}
