import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  atRestart,
  container,
  failingCalls,
  inventoryShows,
  isTerminal,
  type Pod,
  podOf,
  politePod,
  type Signature,
  spec,
  stopped,
} from '../../lib/index.ts';

const RETIRED = 'podproof.test/retired';

// It asks for a label's absence, so that its first admission does not race with the kubelet's hearing of a new label.
function job(name: string, script: string): V1Pod {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: RETIRED, operator: 'DoesNotExist' }] }];
  return podOf(name, {
    restartPolicy: 'Never',
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    containers: [container('app', script)],
  });
}

/** Each different phase, with its reason if it has one. */
function outcomesOf(pod: Pod, since: number): string[] {
  const outcomes = pod
    .history(since)
    .map(({ pod: { status } }) => [status?.phase, status?.reason].filter(Boolean).join(' with the reason '));
  return [...new Set(outcomes)];
}

export default spec(
  {
    id: 'restart-rewrites-phase',
    title: 'A finished pod keeps its outcome when the kubelet restarts',
    story:
      'As it started, the kubelet put finished pods through admission again. One that no longer fitted the node, because a ' +
      'label had changed or a device plugin had yet to register, was rejected, and went from Succeeded to Failed.',
    symptom: 'After a kubelet restart, Completed pods show the status NodeAffinity, with "Predicate NodeAffinity failed".',
    upstream: 'kubernetes/kubernetes#126341',
    remedy: "Delete a node's finished pods before its kubelet restarts.",
    upgrades: [{ program: 'kubelet', to: '1.31.1', backports: ['1.28.14', '1.29.9', '1.30.5'] }],
    signature: signature(),
    breaks: ['phase-moves-forward'],
    tags: ['restart'],
    needs: ['services', 'cri-faults'],
    checks: {
      'stays-succeeded': 'A Succeeded pod that no longer fits the node stays Succeeded',
      'failure-keeps-its-reason': 'A Failed pod that no longer fits the node is not reported as rejected',
    },
    proof: {
      affected: { kubelet: '1.30.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.31.4', runtime: 'containerd@1.6.20' },
      fails: 'stays-succeeded',
    },
  },
  async ({ pods, nodeObject, faults, given, check, now }) => {
    const [succeeded, failed] = await Promise.all([pods.create(job('succeeds', 'exit 0')), pods.create(job('fails', 'exit 1'))]);
    const succeededAt = await given(succeeded.shows('has Succeeded', (pod) => pod.status?.phase === 'Succeeded'));
    const failedAt = await given(failed.shows('has Failed', (pod) => pod.status?.phase === 'Failed'));
    // Old kubelets report the phase first, and leak the pod's address if they are stopped in the midst of StopPodSandbox.
    await given(
      inventoryShows('the finished pods have given up their addresses', now(), ({ sandboxes, addresses }) =>
        sandboxes
          .filter(({ pod }) => pod.name === succeeded.name || pod.name === failed.name)
          .every(({ id, ready }) => !ready && addresses.every(({ sandboxId }) => sandboxId !== id)),
      ),
    );

    const outage = await faults.inject(stopped('kubelet'));
    await nodeObject.label({ [RETIRED]: 'true' });
    // The first relist would have the pods synced, which can put the old outcome back before the new one has been sent.
    const blindfolds = await Promise.all(
      [succeeded, failed].map((pod) => faults.apply(failingCalls({ method: 'PodSandboxStatus', pod }, 'Unavailable'))),
    );
    const newcomer = await pods.create(politePod('newcomer'));
    const restartedAt = await outage.undo();

    // The kubelet admits pods oldest first, and reports a rejection at once. So any is in before the newest pod runs.
    await given(newcomer.running(restartedAt));
    for (const blindfold of blindfolds) await blindfold.undo();
    const [ofSuccess, ofFailure] = [outcomesOf(succeeded, succeededAt), outcomesOf(failed, failedAt)];
    await check('stays-succeeded', () => expect(ofSuccess).to.deep.equal(['Succeeded']), {
      pass: 'The pod stayed Succeeded',
      fail: `Pod ${succeeded.name} was shown as ${ofSuccess.join(', and then as ')}`,
    });
    await check('failure-keeps-its-reason', () => expect(ofFailure).to.deep.equal(['Failed']), {
      pass: 'The pod stayed Failed, and was given no new reason',
      fail: `Pod ${failed.name} was shown as ${ofFailure.join(', and then as ')}`,
    });
  },
);

function signature(): Signature {
  return atRestart('A restarted kubelet put a finished pod through admission, and rejected it', (pod, at) => {
    const rejectedAt = pod.shownAt(({ status }) => /^(NodeAffinity|OutOf|UnexpectedAdmissionError)/.test(status?.reason ?? ''));
    return pod.shownAt(isTerminal) < at && at < rejectedAt && rejectedAt < Infinity;
  });
}
