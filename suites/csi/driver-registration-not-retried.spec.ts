import { expect } from 'chai';
import { entriesOf, failingCalls, inPod, type Signature, spec, STALL, UNTIL_RETRIED } from '../../lib/index.ts';

const SHOWS = 'The kubelet did not try again to register a CSI driver whose registration had failed';
const inClaimants = inPod(SHOWS, (pod) => Boolean(pod.spec.volumes?.some((volume) => volume.persistentVolumeClaim)));

export default spec(
  {
    id: 'driver-registration-not-retried',
    title: 'A CSI driver is registered although its first answer was an error',
    story:
      'The kubelet notes a plugin as known before it has registered it. If the registration then fails, as when the driver ' +
      'cannot reach its cloud for a moment or the kubelet its API server, the kubelet never tries again.',
    symptom:
      "After 'RegisterPlugin error -- plugin registration failed with err', pods fail with 'not found in the list of " +
      "registered CSI drivers'.",
    upstream: 'kubernetes/kubernetes#133725',
    remedy: "Restart the driver's registrar, so that it makes its socket again.",
    upgrades: [{ program: 'kubelet', to: '1.36.0' }],
    signature: signature(),
    breaks: ['converges', 'nothing-left-behind'],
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

function signature(): Signature {
  return {
    shows: SHOWS,
    find: (traces) => {
      const answers = entriesOf(traces.entries, 'cri');
      const last = answers.findLast(({ call }) => call.method === 'NodeGetInfo' || call.refusal !== undefined);
      const hasFailed = last && (last.outcome.code !== 'OK' || last.call.refusal !== undefined);
      if (!hasFailed || answers.at(-1)!.t <= last.t + 3 * STALL) return [];
      // It explains nothing about the node's other pods.
      const isClaimed = entriesOf(traces.entries, 'object').some(({ object }) => object.startsWith('PersistentVolumeClaim '));
      return isClaimed ? inClaimants.find(traces) : [{ where: 'the CSI driver' }];
    },
  };
}
