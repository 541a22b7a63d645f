import { expect } from 'chai';
import {
  DEVICE,
  entriesOf,
  HOUSEKEEPING,
  inPod,
  politePod,
  poweredOffAt,
  powerOff,
  runsAgain,
  type Signature,
  spec,
  stoppedPlugin,
} from '../../lib/index.ts';
import { devicePod } from './common.ts';

export default spec(
  {
    id: 'device-pod-starts-unprepared',
    title: 'After a reboot, no container starts with a device before its plugin is back',
    story:
      'The kubelet trusted its checkpoint of which container had which device. After a reboot it started them at once, on ' +
      'devices that their plugin had yet to set up.',
    symptom: 'After a reboot, a pod runs, and cannot use its GPU or other device.',
    upstream: 'kubernetes/kubernetes#109595',
    remedy: 'Drain a node before you reboot it.',
    upgrades: [
      {
        program: 'kubelet',
        to: '1.27.2',
        advice:
          'The fix is in 1.25.10, 1.26.5, and 1.27.2 or later. Take the latest patch: the first two kill pods that have devices when the kubelet restarts.',
      },
    ],
    signature: signature(),
    tags: ['devices', 'reboot'],
    needs: ['plugins', 'reboot'],
    checks: { 'waits-for-plugin': 'The container is not made while the plugin is down' },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fails: 'waits-for-plugin',
    },
  },
  async ({ pods, plugins, faults, given, letPass, check }) => {
    await plugins.startDevicePlugin();
    const [pod, plain] = await Promise.all([pods.start(devicePod('app')), pods.start(politePod('plain'))]);

    const outage = await faults.inject(powerOff());
    await faults.inject(stoppedPlugin('device-plugin'));
    const since = await outage.undo();
    // The kubelet may reject the pod, or keep it waiting. Its neighbour shows when it would have started.
    await given(plain.shows('runs again', runsAgain, since));
    await letPass(HOUSEKEEPING);
    await check('waits-for-plugin', () => expect(pod.calls('CreateContainer', { since })).to.be.empty, {
      pass: 'A pod without devices ran again, and this one did not',
      fail: 'The kubelet made the container while its device plugin was down',
    });
  },
);

function signature(): Signature {
  return inPod('After a reboot, the kubelet made a container with a device while the device plugin was down', (pod, traces) => {
    const madeAt = pod.calls('CreateContainer').find(({ t }) => t > poweredOffAt(traces))?.t ?? Infinity;
    const plugin = entriesOf(traces.entries, 'plugin').findLast(({ t }) => t < madeAt);
    return madeAt < Infinity && plugin?.running === false && pod.containers.some(({ resources }) => resources?.limits?.[DEVICE]);
  });
}
