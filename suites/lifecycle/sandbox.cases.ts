// What the kubelet does when a pod's sandbox or its ended containers are taken from it.
import type { V1PodSpec } from '@kubernetes/client-node';
import {
  type CaseContext,
  cases,
  container,
  expect,
  type Fixture,
  type Pod,
  podOf,
  politePod,
  prunedContainer,
  statusOf,
  stoppedSandbox,
} from '../../lib/index.ts';
import { HURRIED } from './nodes.ts';
import { counting, exiting, FAILS_WHEN_TOLD } from './scripts.ts';
import { DOCS, LIFECYCLE } from './sources.ts';
import { after, ended, expectOneSandbox, isReady, ready, restartedTo, runs, synced } from './steps.ts';

const REBUILT = after(10, 'a new sandbox');
const DONE = container('done', 'true');

async function bereft(t: CaseContext, name: string, spec: Partial<V1PodSpec>, others = [DONE]): Promise<Pod> {
  const pod = await t.create(podOf(name, { containers: [container('app', FAILS_WHEN_TOLD), ...others], ...spec }));
  await t.shows(
    pod,
    'runs its app alone',
    (shown) => runs(shown) && others.every((each) => statusOf(shown, each.name)?.state?.terminated),
  );
  await t.faults.inject(stoppedSandbox(pod));
  return pod;
}

/** The runtime stops the app before the sandbox, so the kubelet may also start it once more in the old one. */
const rebuilt: Fixture<{ pod: Pod; since: number }> = async (t) => {
  const pod = await bereft(t, 'rebuilt', { initContainers: [container('init', 'true')] }, []);
  const since = await t.until(pod.answered('RunPodSandbox', { since: pod.calls('StartContainer')[0]!.t }), REBUILT);
  await t.until(pod.answered('StartContainer', { container: 'app', since }), REBUILT);
  return { pod, since };
};

export default [
  ...cases(
    { node: HURRIED, source: `${DOCS}/concepts/workloads/pods/init-containers/#pod-restart-reasons`, needs: ['runtime-edits'] },
    {
      'dead-sandbox-is-replaced': {
        promise: 'A pod whose sandbox has died gets one new sandbox, and is Ready again',
        kills: 'dead-sandbox-unnoticed',
        async steps(t) {
          const { pod, since } = await t.use(rebuilt);
          await t.shows(
            pod,
            'is Ready after its restart',
            (shown) => isReady(shown) && statusOf(shown, 'app')!.restartCount > 0,
            { since },
          );
          expect(pod.calls('RunPodSandbox'), 'its sandboxes').to.have.lengthOf(2);
        },
      },
      'pruned-init-stays-done': {
        promise: 'An init container whose ended run is removed does not run again beside the app',
        kills: 'initialised-is-forgotten',
        async steps(t) {
          const pod = await t.create(politePod('init-pruned', { initContainers: [container('init', 'true')] }));
          await ready(t, pod);
          const since = t.now();
          await t.faults.inject(prunedContainer(pod, 'init'));
          // The kubelet's relist has seen the removal.
          await t.until(pod.answered('PodSandboxStatus', { since }));
          await synced(t, pod);
          expect([pod.calls('CreateContainer').length, isReady(pod.latest()!)], 'its containers, and Ready').to.eql([2, true]);
        },
      },
      'new-sandbox-repeats-init': {
        promise: 'In a new sandbox, the init containers run again before the app',
        kills: 'dead-sandbox-unnoticed',
        async steps(t) {
          const { pod, since } = await t.use(rebuilt);
          expect(pod.calls('StartContainer').flatMap(({ t: at, call }) => (at > since ? call.container : []))).to.eql([
            'init',
            'app',
          ]);
        },
      },
    },
  ),
  ...cases(
    { node: HURRIED, source: `${LIFECYCLE}#restart-policy`, needs: ['runtime-edits'] },
    {
      'never-gets-no-new-sandbox': {
        promise: 'Under Never, a pod whose sandbox has died has Failed, and nothing of it runs again',
        kills: 'phase-is-empty',
        async steps(t) {
          const pod = await bereft(t, 'not-rebuilt', { restartPolicy: 'Never' }, []);
          expect((await ended(t, pod)).status!.phase).to.equal('Failed');
          expectOneSandbox(pod);
        },
      },
      'new-sandbox-skips-success': {
        promise: 'Under OnFailure, a container that has succeeded does not run again in a new sandbox',
        kills: 'success-runs-again',
        async steps(t) {
          const pod = await bereft(t, 'half-rebuilt', { restartPolicy: 'OnFailure' });
          await restartedTo(t, pod, 1, 'app', REBUILT);
          await synced(t, pod);
          expect(pod.calls('CreateContainer', { container: DONE.name }), 'its runs').to.have.lengthOf(1);
        },
      },
      'pruning-keeps-count': {
        promise: "restartCount goes on counting when a container's ended runs have been removed",
        kills: 'restart-counts-reset',
        async steps(t) {
          const script = `${counting('app')}; [ $run = 1 ] && exit 1; ${exiting('app', 1)}`;
          const pod = await t.create(podOf('pruned', { containers: [container('app', script)] }));
          await restartedTo(t, pod, 1);
          await t.faults.inject(prunedContainer(pod, 'app'));
          await pod.writeScratch('app.exit');
          await restartedTo(t, pod, 2, 'app', after(15, 'back-off'));
        },
      },
    },
  ),
];
