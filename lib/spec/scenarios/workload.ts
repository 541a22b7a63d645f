// The scripts that a scenario's containers run. A container takes its orders from files in /scratch that are named after it.
import type { V1Probe } from '@kubernetes/client-node';
import type { ProbeName } from '../../recording/history/handlers.ts';
import type { Protocol } from '../../recording/entry.ts';
import { asking, serving, servingGrpc, servingTcp } from '../servers.ts';
import { exec } from '../workloads.ts';

/** Lets a startup probe fail at first, and lets the API show an init container as running. */
const WARM_UP_SECONDS = 2;

/**
 * The probes and hooks. Each has a text of its own, by which the proxy tells its calls from the others'. A probe hangs in a child,
 * so it names sleep by its path: some builds of busybox have that in the shell itself.
 */
export const COMMANDS = {
  startupProbe: 'test -e /tmp/started',
  readinessProbe: 'test ! -e /tmp/hang || /bin/sleep 600; test ! -e /tmp/sick # ready',
  livenessProbe: 'test ! -e /tmp/hang || /bin/sleep 600; test ! -e /tmp/sick # live',
  postStart: 'sleep 1',
  preStop: 'sleep 3',
};

export const ENDLESS_HOOK = 'sleep 3600';
export const ENDLESS_INIT = "trap 'exit 143' TERM; sleep 3600 & wait";

export type Command = keyof typeof COMMANDS;

/** What a container can be told. The first is to exit. */
export const ORDERS = {
  crash: 'exit 1',
  finish: 'exit 0',
  sicken: 'touch /tmp/sick; answer 500',
  hang: 'touch /tmp/hang; answer slow',
  flood: `busybox yes ${'x'.repeat(99)} | head -n 20000`,
};

export type Order = keyof typeof ORDERS;

export function orderFile(container: string): string {
  return `${container}.order`;
}

/** A TCP or gRPC server tells one probe from another by its port. */
const PORTS: Record<ProbeName, number> = { startupProbe: 8081, readinessProbe: 8082, livenessProbe: 8083 };

/** With no protocol it is a command. */
export function probeAction(name: ProbeName, protocol?: Protocol): V1Probe {
  if (protocol === undefined) return exec(COMMANDS[name]);
  return protocol === 'httpGet' ? asking(name) : { [protocol]: { port: PORTS[name] } };
}

export interface Behaviour {
  /** What it runs at SIGTERM. */
  onTerm?: string;
  /** Its first run in the pod exits 1, or never passes its startup probe. */
  firstRun?: 'fails' | 'stalls';
  /** It runs the servers for probes and hooks of this protocol. */
  serves?: Protocol;
}

function isFirstRun(name: string): string {
  return `mkdir /scratch/${name}.ran 2> /dev/null`;
}

export function initScript(name: string, { firstRun }: Behaviour = {}): string {
  const code = firstRun ? `${isFirstRun(name)} && exit 1; ` : '';
  return `trap 'exit 143' TERM; sleep ${WARM_UP_SECONDS} & wait; ${code}exit 0`;
}

/** What it runs as it starts, and once it has warmed up. `answer` sets the status that its probes get over HTTP. */
function serversFor(protocol?: Protocol): [atStart: string, whenWarm: string] {
  const answering = (name: ProbeName, status: string): string => `echo ${status} > /scratch/${name}.answers`;
  if (protocol === 'httpGet') {
    const answer = `answer() { ${answering('readinessProbe', '$1')}; ${answering('livenessProbe', '$1')}; }`;
    return [`${answer}; answer 200; ${answering('startupProbe', '500')}; ${serving()}`, answering('startupProbe', '200')];
  }
  const server = (name: ProbeName): string =>
    protocol === undefined ? ':' : protocol === 'grpc' ? servingGrpc(name, PORTS[name], 'SERVING') : servingTcp(PORTS[name]);
  return [`answer() { :; }; ${server('readinessProbe')}; ${server('livenessProbe')}`, server('startupProbe')];
}

export function serverScript(name: string, { onTerm = 'exit 0', firstRun, serves }: Behaviour = {}): string {
  const order = `/scratch/${orderFile(name)}`;
  const [atStart, whenWarm] = serversFor(serves);
  return [
    `trap '${onTerm}' TERM`,
    atStart,
    `(${firstRun ? `${isFirstRun(name)} && exit; ` : ''}sleep ${WARM_UP_SECONDS}; touch /tmp/started; ${whenWarm}) &`,
    // It waits by reading a pipe that nothing writes to. A sleep would be a new process each second, in each of hundreds of containers.
    'busybox mkfifo /tmp/idle',
    `while :; do read -t 1 <> /tmp/idle; if [ -e ${order} ]; then todo=\`cat ${order}\`; rm ${order}; eval "$todo"; fi; done`,
  ].join('\n');
}
