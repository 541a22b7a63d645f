import { randomUUID } from 'node:crypto';
import type { CriAction, CriRule } from '../recording/cri.ts';
import { SYNC_BACKOFF, WORK } from '../recording/periods.ts';
import { firstEntry } from '../recording/moments/moment.ts';
import { evidenceOf, type Fault, type FaultKind, type NamedPod } from './fault.ts';

export const CALL_ACTIONS = {
  fail: { type: 'fail', code: 'Unknown', message: 'podproof failed this call on purpose' },
  hold: { type: 'hold' },
  hang: { type: 'hang', message: 'podproof timed this call out on purpose' },
  lose: { type: 'lose', message: 'podproof lost this reply on purpose' },
} as const satisfies Record<string, CriAction>;

function termsOf(action: CriAction): [FaultKind, effect: string] {
  if (action.type === 'fail') return ['fail-cri', `failed with ${action.code}`];
  if (action.type === 'delay') return ['delay-cri', `delayed by ${action.ms} ms`];
  if (action.type === 'lose') return ['lose-reply', 'left without its reply'];
  return ['hold-cri', action.type === 'hold' ? 'held' : 'left hanging'];
}

/** A rule of the CRI proxy's. It lands when it catches a call. */
export function caughtCalls(target: string, pod: NamedPod | undefined, rule: Omit<CriRule, 'id'>, patienceMs?: number): Fault {
  const id = randomUUID();
  const [kind, effect] = termsOf(rule.action);
  return {
    kind,
    target,
    pod: pod?.name,
    apply: ({ node }) => node.proxy.addRule({ id, ...rule }),
    evidence(testbed, since) {
      const what = `a ${target} was ${effect}${rule.after ? `, after ${rule.after}` : ''}`;
      const caught = firstEntry(what, since, (entry) => entry.kind === 'cri-begin' && entry.call.rule === id);
      return evidenceOf(testbed, caught, patienceMs ?? 2 * SYNC_BACKOFF + WORK);
    },
    undo: ({ node }) => node.proxy.removeRule(id),
  };
}
