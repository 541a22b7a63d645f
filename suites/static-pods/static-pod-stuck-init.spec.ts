import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  atRestart,
  conditionOf,
  container,
  exec,
  type Moment,
  podOf,
  type PodView,
  POLITE,
  prunedContainer,
  RELIST,
  type Signature,
  spec,
  STALL,
  statusOf,
  stopped,
  WORK,
} from '../../lib/index.ts';

const SETTLING = { ms: RELIST + WORK, why: 'a relist and 10 s of work, for a kubelet that runs the init container again' };

function podWithInit(name: string): V1Pod {
  const readinessProbe = { ...exec('test -e /scratch/restarted'), periodSeconds: 1, timeoutSeconds: 10 };
  return podOf(name, { initContainers: [container('init', 'true')], containers: [container('app', POLITE, { readinessProbe })] });
}

function isInitialised(pod: V1Pod): boolean {
  const initDone = statusOf(pod, 'init')?.state?.terminated?.exitCode === 0;
  return initDone && conditionOf(pod, 'Initialized') === 'True' && pod.status?.phase === 'Running';
}

export default spec(
  {
    id: 'static-pod-stuck-init',
    title: 'A running static pod is still shown as initialised after a kubelet restart',
    story:
      "A restarted kubelet rebuilds a static pod's status from the runtime alone. If the exited init container has been " +
      'removed, it reports that container as waiting, and never runs it, since the app already runs.',
    symptom:
      'kubectl shows a working static pod as Init:0/1 for ever. Its phase is Pending, and its init container waits in PodInitializing.',
    upstream: 'kubernetes/kubernetes#108537',
    remedy: 'Move the manifest away and back, which restarts the pod. Keep prune jobs away from exited init containers.',
    upgrades: [{ program: 'kubelet', to: '1.36.0' }],
    signature: signature(),
    breaks: ['status-is-true'],
    tags: ['static-pods', 'open'],
    needs: ['static-pods', 'services', 'runtime-edits', 'pod-files'],
    checks: {
      'static-pod-initialised': 'The mirror pod is Running and Initialized, and shows that its init container completed',
      'api-pod-initialised': 'So does an ordinary pod that was treated alike',
    },
    known: ['static-pod-initialised'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'static-pod-initialised' },
  },
  async ({ staticPods, pods, faults, control, given, check }) => {
    const [staticPod, apiPod] = await Promise.all([staticPods.start(podWithInit('static')), pods.start(podWithInit('ordinary'))]);

    const downtime = await faults.inject(stopped('kubelet'));
    for (const pod of [staticPod, apiPod]) {
      if (!control) await faults.inject(prunedContainer(pod, 'init'));
      await pod.writeScratch('restarted');
    }
    const restartedAt = await downtime.undo();

    // The probe failed for as long as the old kubelet ran, so a status with a ready app is the new kubelet's word.
    const initialisedAnew = async (pod: PodView): Promise<Moment> => {
      const reported = await given(pod.shows('has a ready app', (shown) => statusOf(shown, 'app')?.ready === true, restartedAt));
      return pod.shows('is shown as initialised', isInitialised, reported);
    };
    const [ofStaticPod, ofApiPod] = await Promise.all([initialisedAnew(staticPod), initialisedAnew(apiPod)]);
    await check('static-pod-initialised', () => expect(ofStaticPod).to.happenWithin(SETTLING));
    await check('api-pod-initialised', () => expect(ofApiPod).to.happenWithin(SETTLING));
  },
);

function signature(): Signature {
  return atRestart(
    "A restarted kubelet reported a static pod's init container as yet to run, beside the running app, and did not run it",
    (pod, since) => {
      const forgotten = (shown: V1Pod): boolean =>
        pod.inits.some(({ name }) => statusOf(shown, name)?.state?.waiting) &&
        pod.spec.containers.some(({ name }) => statusOf(shown, name)?.state?.running);
      return pod.isStatic && pod.withheld(['CreateContainer'], since, { ms: pod.shownAt(forgotten, since) - since + STALL });
    },
  );
}
