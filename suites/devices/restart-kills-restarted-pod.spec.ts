import { expect } from 'chai';
import {
  atRestart,
  container,
  DEVICE,
  HOUSEKEEPING,
  POLITE,
  politePod,
  runsAgain,
  type Signature,
  spec,
  stopped,
  stoppedPlugin,
} from '../../lib/index.ts';
import { devicePod, rejectedAfter, REJECTION_BREAKS, WITH_DEVICE } from './common.ts';

/** At each restart, an affected kubelet rejects about every second pod. */
const RESTARTS = 4;
const NAMES = ['a', 'b', 'c', 'd'];

export default spec(
  {
    id: 'restart-kills-restarted-pod',
    title: 'A pod with a device, whose container has once restarted, outlives a kubelet restart',
    story:
      'A restarted kubelet excuses a running container from asking for its device again. It picks the container by its name, ' +
      'at random among its runs. If it picks the one that has exited, it rejects and kills the pod.',
    symptom: 'After a kubelet restart, some running pods with a device fail with UnexpectedAdmissionError. Each had a restart.',
    upstream: 'kubernetes/kubernetes#135485',
    remedy: 'Before you restart the kubelet, remove the exited containers of pods with devices (crictl rm ID).',
    upgrades: [{ program: 'kubelet', to: '1.36.0', backports: ['1.34.7', '1.35.4'] }],
    signature: signature(),
    breaks: [...REJECTION_BREAKS],
    tags: ['devices', 'restart', 'open'],
    needs: ['plugins', 'services'],
    checks: { 'runs-on': 'No pod is rejected or stopped' },
    known: ['runs-on'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'runs-on' },
  },
  async ({ pods, plugins, faults, control, given, letPass, check }) => {
    await plugins.startDevicePlugin();
    const app = container('app', control ? POLITE : `mkdir /scratch/crashed && exit 1; ${POLITE}`, WITH_DEVICE);
    const all = await Promise.all(NAMES.map((name) => pods.create(devicePod(name, { containers: [app] }))));
    for (const pod of all) await given(control ? pod.running() : pod.shows('runs again', runsAgain));

    const harm = (): string[] => all.flatMap((pod) => pod.harm());
    for (let round = 1; round <= RESTARTS && harm().length === 0; round++) {
      const outage = await faults.inject(stopped('kubelet'));
      // A plugin notices a new kubelet only after a while.
      if (round === 1) await faults.inject(stoppedPlugin('device-plugin'));
      const newcomer = await pods.create(politePod(`newcomer-${round}`));
      await given(newcomer.running(await outage.undo()));
    }
    await letPass(HOUSEKEEPING);
    await check('runs-on', () => expect(harm()).to.be.empty, { pass: 'Every pod ran on', fail: harm() });
  },
);

function signature(): Signature {
  return atRestart('A restarted kubelet rejected a pod for the device of a running container that had run before', (pod, at) => {
    const ranBefore = (name: string): boolean => {
      const runs = pod.instancesOf(name).filter(({ startedAt }) => startedAt < at);
      return runs.length > 1 && runs.at(-1)!.endedAt > at;
    };
    const hadDevice = pod.containers.filter(({ resources }) => resources?.limits?.[DEVICE]);
    return rejectedAfter(pod, at) && hadDevice.some(({ name }) => ranBefore(name));
  });
}
