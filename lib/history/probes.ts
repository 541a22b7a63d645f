// The runs of a container's exec probes and hooks. The kubelet makes the other kinds itself, so no recording has them.
import type { V1Container } from '@kubernetes/client-node';
import { type Call, named, succeeded } from './calls.ts';
import type { Instance } from './runs.ts';

export type ProbeName = 'startupProbe' | 'readinessProbe' | 'livenessProbe';

/** Undefined unless the container has this probe or hook, and it is a command. */
export function execsOf(
  instance: Instance,
  container: V1Container | undefined,
  what: ProbeName | 'postStart' | 'preStop',
): Call[] | undefined {
  const handler = what === 'postStart' || what === 'preStop' ? container?.lifecycle?.[what] : container?.[what];
  const command = handler?.exec?.command?.join('\0');
  // The kubelet fills in a probe's variables, so its call could not be told from another's.
  if (command === undefined || (what.endsWith('Probe') && /\$[($]/.test(command))) return undefined;
  return named(instance.calls, 'ExecSync').filter((call) => call.command?.join('\0') === command);
}

export function passed(call: Call): boolean {
  return succeeded(call) && !call.outcome!.exitCode;
}

/** A timeout is a failure. Any other error says nothing about the container, and the kubelet ignores it. */
export function failed(call: Call): boolean {
  return succeeded(call) ? !passed(call) : call.outcome?.code === 'DeadlineExceeded';
}
