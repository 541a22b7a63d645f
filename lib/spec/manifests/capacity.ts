// Fits users' pods onto nodes that may have no more than two cores.
import type { V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { max, sum } from 'd3-array';
import { amountOf } from '../../quantity.ts';
import type { Say } from './confine.ts';

/** What the pods of one node may request in all, in cores and bytes. It is the same on every machine, so that runs are alike. */
const ROOM = { cpu: 1.5, memory: 1.5 * 2 ** 30, 'ephemeral-storage': 128 * 2 ** 20 };
const PODS_PER_NODE = 20;
/** podproof's own programs need this much. */
const LEAST_LIMITS = { cpu: 0.05, memory: 16 * 2 ** 20 };

type Resource = keyof typeof ROOM;
const RESOURCES = Object.keys(ROOM) as Resource[];

const textOf = (resource: Resource, amount: number): string =>
  resource === 'cpu' ? `${Math.ceil(amount * 1000)}m` : String(Math.ceil(amount));

/** At most. A limit with no request is a request too. */
function requested(spec: V1PodSpec, resource: Resource): number {
  const of = ({ resources }: { resources?: V1ResourceRequirements }): number =>
    amountOf(resources?.requests?.[resource] ?? resources?.limits?.[resource]);
  const [sidecars, inits] = [true, false].map((runsOn) =>
    (spec.initContainers ?? []).filter(({ restartPolicy }) => (restartPolicy === 'Always') === runsOn),
  );
  return Math.max(of(spec), sum(sidecars!, of) + Math.max(sum(spec.containers, of), max(inits!, of) ?? 0));
}

/** A pod that is too large has its requests and limits scaled alike, which keeps its QoS class. */
export function fitted(spec: V1PodSpec, say: Say, runsOwnPrograms: boolean): V1PodSpec {
  const scaled = (
    given: Record<string, string> | undefined,
    least: Partial<Record<Resource, number>>,
  ): Record<string, string> | undefined =>
    given &&
    Object.fromEntries(
      Object.entries(given).flatMap(([name, quantity]) => {
        const resource = RESOURCES.find((each) => each === name);
        if (!resource) say(`The resource ${name} is left out`);
        if (!resource) return [];
        const share = Math.min(1, (0.9 * ROOM[resource]) / requested(spec, resource));
        const amount = amountOf(quantity) && Math.max(amountOf(quantity) * share, least[resource] ?? 0);
        if (amount !== amountOf(quantity))
          say(share < 1 ? `Its ${name} is scaled down to fit the node` : `A limit of ${name} is raised for podproof's programs`);
        return [[name, amount === amountOf(quantity) ? quantity : textOf(resource, amount)]];
      }),
    );
  const fit = <Part extends { resources?: V1ResourceRequirements }>(part: Part): Part => {
    const { requests, limits } = part.resources ?? {};
    const least = runsOwnPrograms ? LEAST_LIMITS : {};
    // A request that equals its limit moves with it.
    const alike = Object.entries(least).filter(
      ([name]) => limits?.[name] && amountOf(limits[name]) === amountOf(requests?.[name]),
    );
    return {
      ...part,
      resources: part.resources && { requests: scaled(requests, Object.fromEntries(alike)), limits: scaled(limits, least) },
    };
  };
  return { ...fit(spec), containers: spec.containers.map(fit), initContainers: spec.initContainers?.map(fit) };
}

/** For each pod, the number of its node. */
export function nodesFor(specs: V1PodSpec[]): number[] {
  const nodes: V1PodSpec[][] = [];
  const fits = (pods: V1PodSpec[]): boolean =>
    pods.length <= PODS_PER_NODE && RESOURCES.every((resource) => sum(pods, (pod) => requested(pod, resource)) <= ROOM[resource]);
  return specs.map((spec) => {
    if (!nodes.at(-1) || !fits([...nodes.at(-1)!, spec])) nodes.push([]);
    nodes.at(-1)!.push(spec);
    return nodes.length - 1;
  });
}
