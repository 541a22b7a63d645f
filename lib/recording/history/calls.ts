import type { V1Probe } from '@kubernetes/client-node';
import type { CriCall, CriOutcome } from '../cri.ts';
import type { Entry } from '../entry.ts';

/** A call of the kubelet's from its arrival to its answer. One that got none ends at `Infinity`. */
export interface Call extends CriCall {
  began: number;
  ended: number;
  outcome?: CriOutcome;
}

/** In order of arrival. */
export function callsIn(entries: readonly Entry[]): Call[] {
  const calls = new Map<number, Call>();
  for (const entry of entries) {
    if (entry.kind === 'cri-begin') calls.set(entry.call.id, { ...entry.call, began: entry.t, ended: Infinity });
    if (entry.kind !== 'cri') continue;
    const { call, t, durationMs = 0, outcome } = entry;
    calls.set(call.id, { ...calls.get(call.id), ...call, began: calls.get(call.id)?.began ?? t - durationMs, ended: t, outcome });
  }
  return [...calls.values()].sort((a, b) => a.began - b.began);
}

export function succeeded({ outcome }: Call): boolean {
  return outcome?.code === 'OK';
}

export function named(calls: Call[], method: string): Call[] {
  return calls.filter((call) => call.method === method);
}

/** A probe or a hook. */
export type Handler = Pick<V1Probe, 'exec'>;

export function isCallOf(handler: Handler | undefined, { command }: Pick<Call, 'command'>): boolean {
  return command !== undefined && command.join('\0') === handler?.exec?.command?.join('\0');
}
