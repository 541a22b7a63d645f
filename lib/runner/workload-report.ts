import type { AgentReport, SpecResult } from '../judge/results.ts';
import type { Played, RoundOutcome } from '../judge/verdict/inputs.ts';
import { isKnownOn } from '../judge/verdict/known.ts';
import { isAhead } from '../judge/verdict/remedy.ts';
import { loadCatalogue } from '../spec/catalogue/catalogue.ts';
import { triggersIn } from '../spec/manifests/traits.ts';
import type { Spec } from '../spec/spec.ts';

type Report = NonNullable<SpecResult['workload']>;

let catalogue: Promise<Spec[]> | undefined;

export async function workloadReport(
  { source, replaced, shape }: NonNullable<Spec['workload']>,
  { agent, reference }: Played,
): Promise<Report> {
  const triggers = triggersIn(shape);
  const bugs = (await (catalogue ??= loadCatalogue())).filter((spec) => triggers.has(spec.id) && mayHave(agent[0]!.agent, spec));
  return {
    source,
    replaced,
    agent: timesIn(agent[0]),
    reference: timesIn(reference[0]),
    exposedTo: bugs.map(({ id, title }) => ({ spec: id, title, through: triggers.get(id)! })),
  };
}

function timesIn(outcome: RoundOutcome | undefined): Report['agent'] {
  const own = outcome?.accounts?.find(({ name }) => !name.startsWith('podproof-'));
  return own && { readyMs: own.readyMs, goneMs: own.goneMs };
}

/** By its versions alone. */
function mayHave(agent: AgentReport, spec: Spec): boolean {
  return spec.known?.length ? isKnownOn(spec, agent) : (spec.upgrades ?? []).some((upgrade) => isAhead(upgrade, agent));
}
