import { groups } from 'd3-array';
import { named } from '../../recording/history/calls.ts';
import type { History } from '../../recording/history/history.ts';
import type { Instance } from '../../recording/history/instances.ts';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { isTerminal } from '../../recording/moments/pod-moments.ts';
import { DOCS, type Invariant, SKEW, type Violation } from './invariant.ts';

/** Another plugin's devices may share a file. */
const OWN_DEVICE = /^\/dev\/podproof\d+$/;

type Found = Omit<Violation, 'invariant'>;

export const claimsAreExclusive: Invariant = {
  holds: 'A hostPort or a device serves one pod at a time, and a hostPort that is free is granted',
  source: `${DOCS}/concepts/configuration/overview/#services`,
  excuses: "A pod that was deleted by force. A static pod. A device that is not of podproof's plugin",
  find: (history) => [...shared(history), ...refused(history)],
};

function portsOf({ spec }: PodTrace): string[] {
  return spec.containers.flatMap(({ ports = [] }) =>
    ports.flatMap(({ hostPort, hostIP = '', protocol = 'TCP' }) => (hostPort ? `${hostIP}:${hostPort}/${protocol}` : [])),
  );
}

function devicesOf({ calls }: Instance): string[] {
  const { devices = [] } = (named(calls, 'CreateContainer')[0]?.config ?? {}) as { devices?: { containerPath: string }[] };
  return devices.map(({ containerPath }) => containerPath).filter((path) => OWN_DEVICE.test(path));
}

function shared({ pods }: History): Found[] {
  const claims = pods
    .filter((pod) => !pod.isStatic)
    .flatMap((pod) =>
      pod.instances.flatMap((instance) => [
        ...portsOf(pod).map((name) => ({ kind: 'hostPort', name, pod, instance })),
        ...devicesOf(instance).map((name) => ({ kind: 'device', name, pod, instance })),
      ]),
    );
  return groups(claims, ({ name }) => name).flatMap(([name, holders]) =>
    holders.flatMap((holder) => {
      const { kind, pod } = holder;
      const { startedAt } = holder.instance;
      const isInApi = ({ pod, instance }: typeof holder): boolean =>
        pod.stateAt(startedAt + SKEW)?.metadata?.uid === instance.podUid;
      const other = holders.find(
        (each) =>
          each.pod !== pod &&
          each.instance.startedAt < startedAt &&
          each.instance.runningAt > startedAt &&
          isInApi(each) &&
          isInApi(holder),
      );
      const seen = `Pod ${pod.name} ran with the ${kind} ${name.replace(/^:/, '')} while pod ${other?.pod.name} had it`;
      return other ? { how: `two pods ran with one ${kind}`, pod: pod.name, at: startedAt, seen } : [];
    }),
  );
}

function refused({ pods }: History): Found[] {
  const numbersOf = (pod: PodTrace): string[] => portsOf(pod).map((port) => port.replace(/.*:/, ''));
  return pods.flatMap((pod) => {
    const at = pod.shownAt(({ status }) => status?.reason === 'NodePorts');
    if (at === Infinity) return [];
    const from = pod.states[0]!.t - SKEW;
    const mayHold = (other: PodTrace): boolean =>
      other !== pod &&
      numbersOf(other).some((port) => numbersOf(pod).includes(port)) &&
      other.states.some(({ t, event, pod: shown }, index, all) => {
        return t < at && event !== 'DELETED' && !isTerminal(shown) && (all[index + 1]?.t ?? Infinity) > from;
      });
    const seen = `Pod ${pod.name} was rejected for its hostPort, which no other pod had`;
    return pods.some(mayHold) ? [] : { how: 'a pod was rejected for a hostPort that was free', pod: pod.name, at, seen };
  });
}
