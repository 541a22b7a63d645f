import type { V1Container } from '@kubernetes/client-node';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { lacksPass } from '../../recording/history/handlers.ts';
import type { Instance } from '../../recording/history/instances.ts';
import { capitalised, DOCS, inEachPod, type Invariant, inWords, roleIn } from './invariant.ts';

export const initOrder: Invariant = {
  holds: 'In each sandbox, init containers finish and sidecars start in order, before any app container starts',
  source: `${DOCS}/concepts/workloads/pods/init-containers/#detailed-behavior`,
  excuses: 'A container that starts again in a sandbox in which it has started before',
  find: inEachPod((pod) =>
    pod.instances.flatMap((instance) => {
      const inSandbox = pod.instances.filter(
        ({ sandboxId, askedAt }) => sandboxId === instance.sandboxId && askedAt < instance.askedAt,
      );
      const isFirst = instance.askedAt < Infinity && instance.sandboxId && inSandbox.every(({ name }) => name !== instance.name);
      const inits = pod.spec.initContainers ?? [];
      const place = pod.containers.findIndex(({ name }) => name === instance.name);
      return (isFirst && place >= 0 ? inits.slice(0, place) : []).flatMap((earlier) => {
        const own = inSandbox.filter(({ name }) => name === earlier.name);
        const lack = lackOf(pod, earlier, own, instance.askedAt);
        if (!lack) return [];
        return {
          how: `${roleIn(pod, instance.name)} started though ${roleIn(pod, earlier.name)} before it ${lack}`,
          at: instance.askedAt,
          seen: `${capitalised(inWords(pod, instance.name))} was started, though ${earlier.name} ${lack}`,
        };
      });
    }),
  ),
};

/** What keeps these runs of a container from having made way for the next at this time. */
function lackOf(pod: PodTrace, container: V1Container, instances: Instance[], at: number): string | undefined {
  if (instances.length === 0) return 'had not run in that sandbox';
  if (pod.roleOf(container.name) === 'sidecar') {
    return instances.every((instance) => lacksPass(pod, instance, 'startupProbe', at))
      ? 'had not passed its startup probe'
      : undefined;
  }
  if (instances.some(({ exitCode = 0, runningAt }) => exitCode === 0 && runningAt <= at)) return undefined;
  return instances.some(({ runningAt }) => runningAt > at) ? 'was still running' : 'had failed';
}
