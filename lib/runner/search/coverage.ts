// What counts as new. Both kinds of key come from small alphabets, so their number has a bound.
import { pairs } from 'd3-array';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import type { FaultName, Scenario } from '../../spec/scenarios/scenario.ts';
import { type Feature, FEATURES } from '../../spec/scenarios/shapes.ts';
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

/** Faults that leave a pod in much the same state, so that a short search need try only one of them in each place. */
const ALIKE: FaultName[][] = [
  ['error', 'errors', 'timeout'],
  ['stop-sandbox', 'kill-shim', 'reboot'],
  ['deletion', 'forced-deletion', 'replacement'],
  ['kill-kubelet', 'restart-both', 'restart-offline', 'new-settings'],
  ['api-down', 'api-paused', 'watch-held'],
];

/** The combinations that a scenario tries, each with its weight. The fewer its parts, the more it weighs. */
export function combinationsOf(scenario: Scenario): [key: string, weight: number][] {
  const { shape, script, faults } = scenario;
  // Or else a feature that requires two others would count three times, and crowd out the rest.
  const required = shape.map((name) => (FEATURES[name] as Feature).requires);
  const parts = [...shape.filter((name) => !required.includes(name)), ...script].sort();
  const weighed = (keys: string[], weight: number): [string, number][] => keys.map((key) => [key, weight]);
  const withParts = (keys: string[]): string[] => keys.flatMap((key) => parts.map((part) => `${part}+${key}`));
  const cells = cellsOf(scenario);
  const names = faults.map(({ fault }) => fault).sort();
  const kinds = faults.map(({ fault, at }) => `${stepKind(at)}\t${ALIKE.find((all) => all.includes(fault))?.[0] ?? fault}*`);
  return [
    ...weighed(parts, 6),
    ...weighed(
      parts.flatMap((a, index) => parts.slice(index + 1).map((b) => `${a}+${b}`)),
      2,
    ),
    ...weighed(cells, 6),
    ...weighed(withParts(names), 2),
    ...weighed(withParts(cells), 1),
    ...weighed(withParts(kinds), 3),
    ...(names.length > 1 ? weighed([names.join('+')], 6) : []),
  ];
}
