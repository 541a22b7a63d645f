import { expect } from 'chai';
import {
  container,
  DEVICE,
  HOUSEKEEPING,
  inPod,
  politePod,
  type Signature,
  spec,
  stopped,
  stoppedPlugin,
} from '../../lib/index.ts';
import { devicePod, lackedDevices, REJECTION_BREAKS, WITH_DEVICE } from './common.ts';

export default spec(
  {
    id: 'restart-kills-device-pod',
    title: 'A pod whose init container used a device outlives a kubelet restart',
    story:
      'A restarted kubelet admits its pods again, before any device plugin is back. It excuses the containers that run, but ' +
      'not an init container that has finished, so it rejects and kills the pod.',
    symptom:
      "After a kubelet restart, running pods fail with UnexpectedAdmissionError and 'Allocate failed due to no healthy " +
      "devices present'.",
    upstream: 'kubernetes/kubernetes#138446',
    remedy: 'Ask for devices only in app containers and sidecars.',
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
    const pod = await pods.start(devicePod('app', { initContainers: [container('init', 'true', control ? {} : WITH_DEVICE)] }));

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
  return inPod(
    'A restarted kubelet rejected a running pod, for the device of an init container that had finished',
    (pod) =>
      pod.kubeletRestartedAt < Infinity && lackedDevices(pod) && pod.inits.some(({ resources }) => resources?.limits?.[DEVICE]),
  );
}
