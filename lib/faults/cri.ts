import type { CriAction } from '../recording/cri.ts';
import { recordInventory } from '../node/testbed.ts';
import { CALL_ACTIONS, caughtCalls } from './caught-calls.ts';
import type { Fault, NamedPod } from './fault.ts';

export interface CallSelector {
  method: string;
  pod?: NamedPod;
  container?: string;
  /** Catch only calls that follow one of this method for the pod, such as `StopPodSandbox`. */
  after?: string;
  /** Let this many calls pass first. */
  skip?: number;
  /** Catch this many calls at most. */
  times?: number;
}

export function failingCalls(selector: CallSelector, code: Extract<CriAction, { type: 'fail' }>['code']): Fault {
  return proxyFault(selector, { ...CALL_ACTIONS.fail, code });
}

export function delayedCalls(selector: CallSelector, ms: number): Fault {
  return proxyFault(selector, { type: 'delay', ms });
}

/** The calls go on to the runtime when the fault is undone. */
export function heldCalls(selector: CallSelector): Fault {
  return proxyFault(selector, CALL_ACTIONS.hold);
}

/** The calls never reach the runtime: they wait, and time out when the fault is undone. */
export function hungCalls(selector: CallSelector): Fault {
  return proxyFault(selector, CALL_ACTIONS.hang);
}

/** The calls are carried out, and the kubelet gets a timeout in place of each reply. */
export function lostReplies(selector: CallSelector): Fault {
  return proxyFault(selector, CALL_ACTIONS.lose);
}

/**
 * A container that is collected between the kubelet's listing it and asking for its status: the call fails with NotFound.
 * Undoing it makes that true, or the kubelet would meet a container that it was told is gone.
 */
export function vanishedContainer(pod: NamedPod, after: string): Fault {
  const errors = failingCalls({ method: 'ContainerStatus', pod, after }, 'NotFound');
  return {
    ...errors,
    async undo(testbed) {
      const exited = (await recordInventory(testbed)).containers.filter(
        (each) => each.pod.name === pod.name && each.state === 'exited',
      );
      for (const { id } of exited) await testbed.node.runtime.removeContainer(id);
      await errors.undo(testbed);
    },
  };
}

function proxyFault({ method, pod, container, after, skip, times }: CallSelector, action: CriAction): Fault {
  const target = [method, container && `of container ${container}`, pod && `of pod ${pod.name}`].filter(Boolean).join(' ');
  return caughtCalls(target, pod, { methods: [method], pod: pod?.name, container, after, skip, times, action });
}
