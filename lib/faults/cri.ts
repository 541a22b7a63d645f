import { randomUUID } from 'node:crypto';
import { SYNC_BACKOFF, WORK } from '../moments/periods.ts';
import type { CriAction } from '../cri/types.ts';
import { firstEntry } from '../recording/moment.ts';
import { recordInventory } from '../node/scene.ts';
import { evidenceOf, type Fault, type FaultKind, type NamedPod } from './fault.ts';

export interface CallSelector {
  method: string;
  pod?: NamedPod;
  container?: string;
  /** Catch only calls that follow one of this method for the pod, such as `StopPodSandbox`. */
  after?: string;
  /** Catch this many calls at most. */
  times?: number;
}

export function failingCalls(selector: CallSelector, code: Extract<CriAction, { type: 'fail' }>['code']): Fault {
  return proxyFault(
    'fail-cri',
    selector,
    { type: 'fail', code, message: 'podproof failed this call on purpose' },
    `failed with ${code}`,
  );
}

export function delayedCalls(selector: CallSelector, ms: number): Fault {
  return proxyFault('delay-cri', selector, { type: 'delay', ms }, `delayed by ${ms} ms`);
}

/** The calls go on to the runtime when the fault is undone. */
export function heldCalls(selector: CallSelector): Fault {
  return proxyFault('hold-cri', selector, { type: 'hold' }, 'held');
}

/** The calls never reach the runtime: they wait, and time out when the fault is undone. */
export function hungCalls(selector: CallSelector): Fault {
  return proxyFault('hold-cri', selector, { type: 'hang', message: 'podproof timed this call out on purpose' }, 'left hanging');
}

/** The calls are carried out, and the kubelet gets a timeout in place of each reply. */
export function lostReplies(selector: CallSelector): Fault {
  return proxyFault(
    'lose-reply',
    selector,
    { type: 'lose', message: 'podproof lost this reply on purpose' },
    'left without its reply',
  );
}

/**
 * A container that is collected between the kubelet's listing it and asking for its status: the call fails with NotFound.
 * Undoing it makes that true, or the kubelet would meet a container that it was told is gone.
 */
export function vanishedContainer(pod: NamedPod, after: string): Fault {
  const errors = failingCalls({ method: 'ContainerStatus', pod, after }, 'NotFound');
  return {
    ...errors,
    async undo(scene) {
      const exited = (await recordInventory(scene)).containers.filter(
        (each) => each.pod.name === pod.name && each.state === 'exited',
      );
      for (const { id } of exited) await scene.node.runtime.removeContainer(id);
      await errors.undo(scene);
    },
  };
}

function proxyFault(
  kind: FaultKind,
  { method, pod, container, after, times }: CallSelector,
  action: CriAction,
  effect: string,
): Fault {
  const id = randomUUID();
  const target = [method, container && `of container ${container}`, pod && `of pod ${pod.name}`].filter(Boolean).join(' ');
  return {
    kind,
    target,
    apply: ({ node }) => node.proxy.addRule({ id, methods: [method], pod: pod?.name, container, after, times, action }),
    evidence(scene, since) {
      const what = `a ${target} was ${effect}${after ? `, after ${after}` : ''}`;
      const caught = firstEntry(what, since, (entry) => entry.kind === 'cri-begin' && entry.call.rule === id);
      return evidenceOf(scene, caught, 2 * SYNC_BACKOFF + WORK);
    },
    undo: ({ node }) => node.proxy.removeRule(id),
  };
}
