import type { V1Container } from '@kubernetes/client-node';
import type { PodHistory } from '../history/pod-history.ts';
import { execsOf, passed } from '../history/probes.ts';
import type { Run } from '../history/runs.ts';
import { capitalised, DOCS, inEachPod, type Invariant, inWords, roleIn } from './invariant.ts';

export const initOrder: Invariant = {
  holds: 'In each sandbox, init containers finish and sidecars start in order, before any app container starts',
  source: `${DOCS}/concepts/workloads/pods/init-containers/#detailed-behavior`,
  excuses: 'A container that starts again in a sandbox in which it has started before',
  find: inEachPod((pod) =>
    pod.runs.flatMap((run) => {
      const inSandbox = pod.runs.filter(({ sandboxId, askedAt }) => sandboxId === run.sandboxId && askedAt < run.askedAt);
      const isFirst = run.askedAt < Infinity && run.sandboxId && inSandbox.every(({ name }) => name !== run.name);
      const inits = pod.spec.initContainers ?? [];
      const place = pod.containers.findIndex(({ name }) => name === run.name);
      return (isFirst && place >= 0 ? inits.slice(0, place) : []).flatMap((earlier) => {
        const own = inSandbox.filter(({ name }) => name === earlier.name);
        const lack = lackOf(pod, earlier, own, run.askedAt);
        if (!lack) return [];
        return {
          how: `${roleIn(pod, run.name)} started though ${roleIn(pod, earlier.name)} before it ${lack}`,
          at: run.askedAt,
          seen: `${capitalised(inWords(pod, run.name))} was started, though ${earlier.name} ${lack}`,
        };
      });
    }),
  ),
};

/** What keeps these runs of a container from having made way for the next at this time. */
function lackOf(pod: PodHistory, container: V1Container, runs: Run[], at: number): string | undefined {
  if (runs.length === 0) return 'had not run in that sandbox';
  if (pod.roleOf(container.name) === 'sidecar') {
    const isUnproven = (run: Run): boolean =>
      execsOf(run, container, 'startupProbe')?.every((probe) => !passed(probe) || probe.ended > at) ?? false;
    return runs.every(isUnproven) ? 'had not passed its startup probe' : undefined;
  }
  if (runs.some(({ exitCode = 0, runningAt }) => exitCode === 0 && runningAt <= at)) return undefined;
  return runs.some(({ runningAt }) => runningAt > at) ? 'was still running' : 'had failed';
}
