// The scripts that a scenario's containers run. A container takes its orders from files in /scratch that are named after it.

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

export type Command = keyof typeof COMMANDS;

/** What a container can be told. The first is to exit. */
export const ORDERS = {
  crash: 'exit 1',
  finish: 'exit 0',
  sicken: 'touch /tmp/sick',
  hang: 'touch /tmp/hang',
  flood: `busybox yes ${'x'.repeat(99)} | head -n 20000`,
};

export type Order = keyof typeof ORDERS;

export function orderFile(container: string): string {
  return `${container}.order`;
}

export interface Behaviour {
  /** What it runs at SIGTERM. */
  onTerm?: string;
  /** Its first run in the pod exits 1, or never passes its startup probe. */
  firstRun?: 'fails' | 'stalls';
}

function isFirstRun(name: string): string {
  return `mkdir /scratch/${name}.ran 2> /dev/null`;
}

export function initScript(name: string, { firstRun }: Behaviour = {}): string {
  const code = firstRun ? `${isFirstRun(name)} && exit 1; ` : '';
  return `trap 'exit 143' TERM; sleep ${WARM_UP_SECONDS} & wait; ${code}exit 0`;
}

export function serverScript(name: string, { onTerm = 'exit 0', firstRun }: Behaviour = {}): string {
  const order = `/scratch/${orderFile(name)}`;
  return [
    `trap '${onTerm}' TERM`,
    `(${firstRun ? `${isFirstRun(name)} && exit; ` : ''}sleep ${WARM_UP_SECONDS}; touch /tmp/started) &`,
    `while :; do sleep 1 & wait $!; if [ -e ${order} ]; then todo=\`cat ${order}\`; rm ${order}; eval "$todo"; fi; done`,
  ].join('\n');
}
