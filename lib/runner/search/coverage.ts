// What counts as new. Both kinds of key come from small alphabets, so their number has a bound.
import { pairs } from 'd3-array';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import type { Scenario } from '../../spec/scenarios/scenario.ts';
import { stepKind } from '../../spec/scenarios/steps.ts';

/** Each three events that followed one another in a pod's life: its calls that change something, and its phases. */
export function ordersOf(pod: PodTrace): string[] {
  const calls = pod.criCalls
    .filter(({ method }) => !/Status|List|Stats|ExecSync|Capabilities/.test(method))
    .map(({ began, method, container, outcome }) => ({
      t: began,
      name: `${method}${container ? ` ${pod.roleOf(container)?.[0]}` : ''}${outcome?.code === 'OK' ? '' : ' !'}`,
    }));
  const phases = pairs(pod.states).flatMap(([before, { t, pod: after }]) =>
    before.pod.status?.phase === after.status?.phase ? [] : [{ t, name: after.status?.phase ?? '' }],
  );
  const names = [...calls, ...phases].sort((a, b) => a.t - b.t).map(({ name }) => name);
  return [...new Set(names.slice(2).map((_, index) => names.slice(index, index + 3).join(',')))];
}

/** Where a fault stands on the map of steps against faults. */
export function cellsOf({ faults }: Scenario): string[] {
  return faults.map(({ fault, at }) => `${stepKind(at)}\t${fault}`);
}

/** The combinations that a scenario tries, each with its weight. The fewer its parts, the more it weighs. */
export function combinationsOf(scenario: Scenario): [key: string, weight: number][] {
  const parts = [...scenario.shape, ...scenario.script].sort();
  const cells = cellsOf(scenario);
  const weighed = (keys: string[], weight: number): [string, number][] => keys.map((key) => [key, weight]);
  if (cells.length === 0)
    return [
      ...weighed(parts, 6),
      ...weighed(
        parts.flatMap((a, index) => parts.slice(index + 1).map((b) => `${a}+${b}`)),
        1,
      ),
    ];
  const faults = scenario.faults.map(({ fault }) => fault).sort();
  return [
    ...weighed(cells, 6),
    ...weighed(
      faults.flatMap((fault) => parts.map((part) => `${part}+${fault}`)),
      2,
    ),
    ...weighed(
      cells.flatMap((cell) => parts.map((part) => `${part}+${cell}`)),
      1,
    ),
    ...(faults.length > 1 ? weighed([faults.join('+')], 6) : []),
  ];
}
