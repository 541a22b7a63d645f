import { BUGS } from '../bugs/catalogue.ts';
import { releaseIn, runtimeIn, standingOf } from '../bugs/releases.ts';
import type { SpecResult } from '../judge/results.ts';
import type { Played, RoundOutcome } from '../judge/verdict/inputs.ts';
import { triggersIn } from '../spec/manifests/traits.ts';
import type { Spec } from '../spec/spec.ts';

type Report = NonNullable<SpecResult['workload']>;

export function workloadReport({ source, replaced, shape }: NonNullable<Spec['workload']>, { agent, reference }: Played): Report {
  const triggers = triggersIn(shape);
  const { kubelet, runtime, controlPlane } = agent[0]!.agent;
  const versions = {
    // A build with no stamp calls itself 0.0.0.
    kubelet: releaseIn(kubelet.version?.replace(/^v?0\..*/, '') ?? ''),
    'control plane': releaseIn(controlPlane ?? ''),
    ...runtimeIn(`${runtime.name} ${runtime.version}`),
  };
  const bugs = BUGS.filter((bug) => triggers.has(bug.id) && standingOf(bug, versions) !== 'lacks');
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
