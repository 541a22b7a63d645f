import { expect } from 'chai';
import { entriesOf, failingCalls, type Signature, spec, STALL, UNTIL_RETRIED } from '../../lib/index.ts';

const signature: Signature = {
  shows: 'The kubelet did not try again to register a CSI driver whose NodeGetInfo had failed',
  find: ({ entries }) => {
    const answers = entriesOf(entries, 'cri');
    const last = answers.findLast(({ call }) => call.method === 'NodeGetInfo');
    return last && last.outcome.code !== 'OK' && answers.at(-1)!.t > last.t + 3 * STALL ? [{ where: 'the CSI driver' }] : [];
  },
};

export default spec(
  {
    id: 'driver-registration-not-retried',
    title: 'A CSI driver is registered although its first answer was an error',
    story:
      'The kubelet notes a plugin as known before it has registered it. If the registration then fails, as when the driver ' +
      'cannot reach its cloud for a moment, the kubelet never tries again.',
    symptom:
      "After 'RegisterPlugin error -- plugin registration failed with err', pods fail with 'not found in the list of " +
      "registered CSI drivers'.",
    upstream: 'kubernetes/kubernetes#133725',
    remedy: "Restart the driver's registrar, so that it makes its socket again.",
    signature,
    tags: ['csi', 'open'],
    needs: ['plugins'],
    checks: { registered: 'The kubelet registers the driver' },
    known: ['registered'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'registered' },
  },
  async ({ plugins, faults, control, check, now }) => {
    const error = control ? undefined : await faults.apply(failingCalls({ method: 'NodeGetInfo', times: 1 }, 'Unavailable'));
    const since = now();
    const driver = await plugins.launchCsiDriver();
    await error?.landed();
    await check('registered', () => expect(driver.registered(since)).to.happenWithin(UNTIL_RETRIED));
  },
);
