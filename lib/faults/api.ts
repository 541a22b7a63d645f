import { randomUUID } from 'node:crypto';
import { STATUS_SYNC, SYNC_BACKOFF, WORK } from '../recording/periods.ts';
import type { ApiRule } from '../node/node.ts';
import type { ApiCut } from '../recording/entry.ts';
import { firstEntry } from '../recording/moments/moment.ts';
import { evidenceOf, type Fault } from './fault.ts';

/** For the kubelet alone, the API server is down. Apply it while the kubelet runs: the evidence is its dropped connection. */
export function apiDown(): Fault {
  return apiCut('refuse', "the kubelet's connection to the API server was dropped, and new ones refused");
}

/** For the kubelet alone, the API server is paused: its requests and watches wait until the fault is undone. */
export function apiPaused(): Fault {
  return apiCut('hold', 'what the kubelet sent to the API server was held');
}

function apiCut(how: ApiCut, effect: string): Fault {
  return {
    kind: 'cut-api',
    target: 'the kubelet',
    apply: ({ node }) => node.apiLink.cut(how),
    evidence(testbed, since) {
      const hit = firstEntry(effect, since, (entry) => entry.kind === 'api-cut' && entry.how === how);
      // An idle kubelet renews its lease as often as it syncs statuses.
      return evidenceOf(testbed, hit, STATUS_SYNC + WORK);
    },
    undo: ({ node }) => node.apiLink.restore(),
  };
}

/** The kubelet's requests of this kind get the status 500. The words are RBAC's, such as `get` and `pods/status`. */
export function failingRequests(resource: string, ...verbs: string[]): Fault {
  return requestFault({ id: randomUUID(), resource, verbs, action: 'fail' }, 'failed');
}

/** They wait until the fault is undone. With the verb `watch`, the kubelet hears of no change meanwhile. */
export function heldRequests(resource: string, ...verbs: string[]): Fault {
  return requestFault({ id: randomUUID(), resource, verbs, action: 'hold' }, 'held');
}

function requestFault(rule: ApiRule, effect: string): Fault {
  const target = `${rule.verbs.join(' or ')} ${rule.resource}`;
  return {
    kind: 'fail-api',
    target,
    apply: ({ node }) => node.apiLink.addRule(rule),
    evidence(testbed, since) {
      const what = `a request of the kubelet to ${target} was ${effect}`;
      const caught = firstEntry(what, since, (entry) => entry.kind === 'api-request' && entry.rule === rule.id);
      return evidenceOf(testbed, caught, SYNC_BACKOFF + WORK);
    },
    undo: ({ node }) => node.apiLink.removeRule(rule.id),
  };
}
