import { expect } from 'chai';
import {
  atRestart,
  container,
  DEVICE,
  HOUSEKEEPING,
  POLITE,
  politePod,
  type Signature,
  spec,
  statusOf,
  stopped,
  stoppedPlugin,
} from '../../lib/index.ts';
import { devicePod, rejectedAfter, REJECTION_BREAKS } from './common.ts';

export default spec(
  {
    id: 'restart-kills-starting-pod',
    title: 'A pod whose container with a device has yet to start outlives a kubelet restart',
    story:
      'A restarted kubelet admits its pods again, before any device plugin is back. It excuses only the containers that run. ' +
      'So it rejects a pod that is still in its init containers, and kills what runs of it.',
    symptom: 'After a kubelet restart, a pod with a device that was starting fails with UnexpectedAdmissionError.',
    upstream: 'kubernetes/kubernetes#133382',
    remedy:
      'Restart the kubelet only when the pods with devices run. Delete a rejected pod, so that its controller makes another.',
    signature: signature(),
    breaks: [...REJECTION_BREAKS],
    tags: ['devices', 'restart', 'open'],
    needs: ['plugins', 'services'],
    checks: { 'runs-on': 'The pod is neither rejected nor stopped' },
    known: ['runs-on'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'runs-on' },
  },
  async ({ pods, plugins, faults, control, given, letPass, check }) => {
    await plugins.startDevicePlugin();
    const pod = await pods.create(devicePod('app', { initContainers: [container('init', control ? 'true' : POLITE)] }));
    await given(
      control ? pod.running() : pod.shows('runs its init container', (shown) => !!statusOf(shown, 'init')?.state?.running),
    );

    const outage = await faults.inject(stopped('kubelet'));
    // A plugin notices a new kubelet only after a while.
    await faults.inject(stoppedPlugin('device-plugin'));
    const newcomer = await pods.create(politePod('newcomer'));
    await given(newcomer.running(await outage.undo()));
    await letPass(HOUSEKEEPING);
    const harm = pod.harm();
    await check('runs-on', () => expect(harm).to.be.empty, { pass: 'The pod ran on', fail: harm });
  },
);

function signature(): Signature {
  return atRestart('A restarted kubelet rejected a pod for the device of a container that did not run at the time', (pod, at) => {
    const wasDown = (name: string): boolean =>
      pod.instancesOf(name).every(({ startedAt, endedAt }) => startedAt > at || endedAt <= at);
    const apps = pod.spec.containers.filter(({ resources }) => resources?.limits?.[DEVICE]);
    return rejectedAfter(pod, at) && !pod.suffered(['power-off'], Infinity) && apps.some(({ name }) => wasDown(name));
  });
}
