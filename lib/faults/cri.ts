import { randomUUID } from 'node:crypto';
import { SYNC_BACKOFF, WORK } from '../checks/periods.ts';
import type { CriAction } from '../cri/types.ts';
import type { Entry } from '../recording/entry.ts';
import type { Fault, FaultKind, NamedPod } from './fault.ts';

export interface CallSelector {
  method: string;
  pod?: NamedPod;
  container?: string;
  /** It has landed only when it catches a call that follows one of this method for the pod, such as `StopPodSandbox`. */
  landsAfter?: string;
}

export function failingCalls(selector: CallSelector, code: Extract<CriAction, { type: 'fail' }>['code']): Fault {
  return proxyFault('fail-cri', selector, { type: 'fail', code, message: 'podproof failed this call on purpose' }, `failed with ${code}`);
}

export function delayedCalls(selector: CallSelector, ms: number): Fault {
  return proxyFault('delay-cri', selector, { type: 'delay', ms }, `delayed by ${ms} ms`);
}

/** The calls go on to the runtime when the fault is undone. */
export function heldCalls(selector: CallSelector): Fault {
  return proxyFault('hold-cri', selector, { type: 'hold' }, 'held');
}

function proxyFault(kind: FaultKind, { method, pod, container, landsAfter }: CallSelector, action: CriAction, effect: string): Fault {
  const id = randomUUID();
  const target = [method, container && `of container ${container}`, pod && `of pod ${pod.name}`].filter(Boolean).join(' ');
  return {
    kind,
    target,
    apply: ({ node }) => node.proxy.addRule({ id, methods: [method], pod: pod?.name, container, action }),
    async evidence({ recording }, since) {
      const what = `a ${target} was ${effect}${landsAfter ? `, after ${landsAfter}` : ''}`;
      const track = (): ((entry: Entry) => boolean) => {
        let armed = landsAfter === undefined;
        return (entry) => {
          if (entry.kind === 'cri' && entry.t >= since && entry.call.method === landsAfter && entry.call.pod?.name === pod?.name) armed = true;
          return armed && entry.kind === 'cri-begin' && entry.call.rule === id;
        };
      };
      const patience = recording.now() - since + 2 * SYNC_BACKOFF + WORK;
      return (await recording.until({ what, since, track }, patience)) === undefined ? undefined : what;
    },
    undo: ({ node }) => node.proxy.removeRule(id),
  };
}
