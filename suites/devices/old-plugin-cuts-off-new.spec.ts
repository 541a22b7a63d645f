import { expect } from 'chai';
import { entriesOf, inPod, politePod, type Signature, spec, stoppedPlugin } from '../../lib/index.ts';
import { devicePod, lackedDevices } from './common.ts';

export default spec(
  {
    id: 'old-plugin-cuts-off-new',
    title: 'A device plugin goes on serving when the one that it replaced exits',
    story:
      "When a device plugin's stream ends, the kubelet disconnects whichever plugin has that resource by then. So in an " +
      "update that starts the new plugin first, the old one's exit takes away every device. This came with 1.25.",
    symptom:
      "After an update of a device plugin, the node has 0 allocatable devices, and pods fail with 'no healthy devices " +
      "present'.",
    upstream: 'kubernetes/kubernetes#121994',
    remedy: 'Stop the old plugin before the new one starts. Restart the new one if it was cut off.',
    signature: signature(),
    tags: ['devices', 'open'],
    needs: ['plugins'],
    checks: { 'gets-device': 'A new pod gets a device' },
    known: ['gets-device'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'gets-device' },
  },
  async ({ pods, plugins, faults, control, given, check }) => {
    await plugins.startDevicePlugin();
    await plugins.startDevicePlugin('second-device-plugin');
    if (!control) await faults.inject(stoppedPlugin('device-plugin'));
    // By the time that this runs, the kubelet has heard of the exit.
    await pods.start(politePod('plain'));

    const pod = await pods.create(devicePod('app'));
    await given(pod.settled());
    const { phase, message } = pod.latest()!.status!;
    await check('gets-device', () => expect(phase).to.equal('Running'), {
      pass: 'The pod ran',
      fail: `The pod was ${phase}: ${message}`,
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet had no devices although a plugin that it had registered was running', (pod, { entries }) => {
    const changes = entriesOf(entries, 'plugin').filter(({ t }) => t < pod.eventAt('UnexpectedAdmissionError'));
    return lackedDevices(pod) && changes.findLast(({ plugin }) => plugin === 'second-device-plugin')?.running === true;
  });
}
