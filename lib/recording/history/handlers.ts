// The runs of a container's probes and hooks.
import type { V1Container, V1Probe } from '@kubernetes/client-node';
import type { EntryOf, Protocol } from '../entry.ts';
import { type Call, isCallOf, named, succeeded } from './calls.ts';
import type { Instance } from './instances.ts';
import type { PodTrace } from './pod-trace.ts';

export type ProbeName = 'startupProbe' | 'readinessProbe' | 'livenessProbe';
export type HandlerName = ProbeName | 'postStart' | 'preStop';

const HANDLERS: HandlerName[] = ['startupProbe', 'readinessProbe', 'livenessProbe', 'postStart', 'preStop'];
const PROTOCOLS: Protocol[] = ['httpGet', 'tcpSocket', 'grpc'];
/** The HTTP server logs no other requests than these. */
const LOGGED_PATH = /^\/cgi-bin\/ask\?[\w-]+$/;

function handlerOf(container: V1Container | undefined, what: HandlerName): V1Probe | undefined {
  return what === 'postStart' || what === 'preStop' ? container?.lifecycle?.[what] : container?.[what];
}

/** Every run, with the answer that the kubelet got. Undefined unless the container has this probe or hook, and it is a command. */
export function execsOf(instance: Instance, container: V1Container | undefined, what: HandlerName): Call[] | undefined {
  const handler = handlerOf(container, what);
  const command = handler?.exec?.command;
  // The kubelet fills in a probe's variables, so its call could not be told from another's.
  if (command === undefined || (what.endsWith('Probe') && command.some((word) => /\$[($]/.test(word)))) return undefined;
  return named(instance.calls, 'ExecSync').filter((call) => isCallOf(handler, call));
}

/**
 * The same for a command, and otherwise the requests that a server of podproof's answered. Those have every run that passed, but
 * not every one that failed: a server knows nothing of a connection that was refused.
 */
export function runsOf(pod: PodTrace, instance: Instance, what: HandlerName): Call[] | undefined {
  const container = pod.containerOf(instance);
  const target = targetOf(container, what);
  if (!target) return execsOf(instance, container, what);
  const isTarget = ({ protocol, port, path }: Partial<Target> = {}): boolean =>
    protocol === target.protocol && port === target.port && path === target.path;
  const served = pod.served.filter((entry) => entry.pod.uid === instance.podUid);
  const servers = served.filter((entry) => entry.stage === 'listening' && isTarget({ ...entry, path: target.path }));
  // Another container's server may have stopped before the hook is sent.
  const isHeard = ({ containerId, t }: EntryOf<'served'>): boolean =>
    what !== 'preStop' || (containerId === instance.id && t < pod.unwantedAt);
  const askers = pod.containers.flatMap((each) => HANDLERS.filter((name) => isTarget(targetOf(each, name))));
  if (!servers.some(isHeard) || askers.length > 1) return undefined;

  const isLater = ({ podUid, askedAt }: Instance): boolean => podUid === instance.podUid && askedAt > instance.askedAt;
  const next = pod.instancesOf(instance.name).find(isLater)?.askedAt ?? Infinity;
  const timeoutMs = what.endsWith('Probe') ? 1000 * (handlerOf(container, what)!.timeoutSeconds ?? 1) : Infinity;
  // The kernel answers a TCP probe, and the server may hear of it much later. So the start of its listening stands for the first.
  return served
    .filter((entry) => isTarget(entry) && (entry.stage !== 'listening' || entry.protocol === 'tcpSocket'))
    .filter(({ t, tookMs, stage }) => (stage === 'listening' || t - tookMs >= instance.askedAt) && t - tookMs < next)
    .map(({ t, tookMs, stage }) => {
      const exitCode = Number(stage === 'failed' || tookMs > timeoutMs);
      return { id: 0, method: target.protocol, began: t - tookMs, ended: t, outcome: { code: 'OK', exitCode } };
    });
}

/** Whether the recording proves that this probe of the run had not passed by this time. */
export function lacksPass(pod: PodTrace, instance: Instance, probe: ProbeName, by: number): boolean {
  return runsOf(pod, instance, probe)?.every((call) => !passed(call) || call.ended > by) ?? false;
}

type Target = Pick<EntryOf<'served'>, 'protocol' | 'port' | 'path'>;

function targetOf(container: V1Container | undefined, what: HandlerName): Target | undefined {
  const handler = handlerOf(container, what);
  const protocol = PROTOCOLS.find((each) => handler?.[each]);
  if (!protocol) return undefined;
  const { port, path, host, scheme }: V1Probe['httpGet'] & object = handler![protocol]!;
  if (host || scheme === 'HTTPS' || (protocol === 'httpGet' && !LOGGED_PATH.test(path ?? ''))) return undefined;
  return { protocol, path, port: container!.ports?.find(({ name }) => name === port)?.containerPort ?? Number(port) };
}

export function passed(call: Call): boolean {
  return succeeded(call) && !call.outcome!.exitCode;
}

/** A timeout is a failure. Any other error says nothing about the container, and the kubelet ignores it. */
export function failed(call: Call): boolean {
  return succeeded(call) ? !passed(call) : call.outcome?.code === 'DeadlineExceeded';
}
