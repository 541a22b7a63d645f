import type { V1Container } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  container,
  failingCalls,
  hungCalls,
  inPod,
  type Pod,
  podOf,
  type PodTrace,
  type Signature,
  spec,
  stopped,
  stoppedSandbox,
} from '../../lib/index.ts';

const IN_ORDER = ['first', 'second', 'app'];

// The reboot kills the app's first run. If its second exited 0, the deleted pod could meet removal-rewrites-phase.
const FAILS_ON_SIGTERM = "trap 'exit 1' TERM; sleep 86400 & wait";

export default spec(
  {
    id: 'second-init-skipped',
    title: 'Every init container runs again after a reboot, whatever the old sandbox left behind',
    story:
      "The kubelet works out how far initialisation has come from all of a pod's containers, those of an old sandbox too. An old " +
      'init container that it failed to remove, or an old app container that was created and never started, makes it skip to the app.',
    symptom:
      'After a node reboots, only the first init container of a pod runs before its app. The kubelet may log ' +
      '"failed to remove pod init container".',
    upstream: 'kubernetes/kubernetes#137710',
    remedy: 'Delete the pod, so that its replacement is initialised from the start.',
    upgrades: [
      {
        program: 'kubelet',
        to: '1.37.0',
        advice:
          'The release notes of 1.37.0 list a fix for the case of an old app container (kubernetes/kubernetes#138514), but not ' +
          'for that of an old init container.',
      },
    ],
    signature: signature(),
    breaks: ['init-order', 'status-is-true'],
    tags: ['init', 'open'],
    needs: ['services', 'runtime-edits', 'cri-faults'],
    checks: {
      'reruns-despite-old-init': 'Both init containers run before the app, although the old second one cannot be removed',
      'reruns-despite-created-app': 'Both run before the app, although the reboot caught the old app created and not started',
    },
    known: ['reruns-despite-old-init', 'reruns-despite-created-app'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'reruns-despite-old-init' },
  },
  async ({ pods, faults, control, given, check }) => {
    const initContainers = [container('first', 'true'), container('second', 'true')];
    const containers = [container('app', FAILS_ON_SIGTERM)];
    const appStart = { method: 'StartContainer', pod: { name: 'created-app' }, container: 'app' };
    // Left hanging, since the kubelet would answer a failure by replacing the container, and the reboot might come between.
    const noAppStart = control ? undefined : await faults.apply(hungCalls(appStart));
    const oldInit = await pods.create(podOf('old-init', { initContainers, containers }));
    const createdApp = await pods.create(podOf('created-app', { initContainers, containers }));
    await given(oldInit.running());
    await given(control ? createdApp.running() : createdApp.called('StartContainer', { container: 'app' }));

    const outage = await faults.inject(stopped('kubelet'));
    for (const pod of [oldInit, createdApp]) await faults.inject(stoppedSandbox(pod));
    await noAppStart?.undo();
    if (!control) await faults.apply(failingCalls({ method: 'RemoveContainer', pod: oldInit, container: 'second' }, 'Unknown'));
    const since = await outage.undo();

    const startsInOrder = async (id: 'reruns-despite-old-init' | 'reruns-despite-created-app', pod: Pod): Promise<void> => {
      await given(pod.called('StartContainer', { container: 'app', since }));
      const names = pod.calls('StartContainer', { since }).map(({ call }) => call.container);
      const started = names.slice(0, names.indexOf('app') + 1);
      const skipped = IN_ORDER.filter((name) => !started.includes(name));
      await check(id, () => expect(started).to.deep.equal(IN_ORDER), [
        ...skipped.map((name) => `Init container ${name} did not run before the app`),
        `After the reboot, the containers of pod ${pod.name} started in this order: ${started.join(', ')}`,
      ]);
    };
    await startsInOrder('reruns-despite-old-init', oldInit);
    await startsInOrder('reruns-despite-created-app', createdApp);
  },
);

function signature(): Signature {
  return inPod(
    'With a container of the old sandbox left over, the kubelet started a container in the new one before its turn',
    (pod) => pod.calls('RunPodSandbox').some(({ t }, index) => index > 0 && skippedInit(pod, t)),
  );
}

/** `anew` is when the kubelet asked for a new sandbox. */
function skippedInit(pod: PodTrace, anew: number): boolean {
  const startOf = (name?: string): number => pod.calls('StartContainer', name).find(({ t }) => t > anew)?.t ?? Infinity;
  const inits = pod.spec.initContainers ?? [];
  const unremoved = inits.some(({ name }) => pod.answers('RemoveContainer', name).some(({ outcome }) => outcome.code !== 'OK'));
  const started = pod.answers('StartContainer').flatMap(({ call, outcome }) => (outcome.code === 'OK' ? call.containerId : []));
  const unstarted = pod.spec.containers
    .flatMap(({ name }) => pod.answers('ContainerStatus', name))
    .some(({ t, call, outcome }) => t < anew && outcome.state === 'CONTAINER_CREATED' && !started.includes(call.containerId));
  const madeWay = ({ name, restartPolicy, startupProbe }: V1Container, next: string): boolean => {
    const isBetween = ({ t }: { t: number }): boolean => t > startOf(name) && t < startOf(next);
    if (restartPolicy !== 'Always')
      return pod.answers('ContainerStatus', name).some((each) => isBetween(each) && each.outcome.exitCode === 0);
    const passes = pod.execAnswers(startupProbe, name).filter(({ outcome }) => outcome.code === 'OK' && !outcome.exitCode);
    return startupProbe?.exec ? passes.some(isBetween) : startOf(name) < startOf(next);
  };
  const isEarly = ({ name }: V1Container, place: number): boolean =>
    startOf(name) < Infinity && !inits.slice(0, place).every((earlier) => madeWay(earlier, name));
  return (unremoved || unstarted) && pod.containers.some(isEarly);
}
