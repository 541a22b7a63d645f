import { expect } from 'chai';
import {
  apiDown,
  container,
  entriesOf,
  exec,
  inPod,
  podOf,
  podsIn,
  POLITE,
  politePod,
  RELIST,
  RUNTIME_CACHE,
  type Signature,
  spec,
  STALL,
  STATUS_SYNC,
  stopped,
  SYNC_BACKOFF,
  WORK,
} from '../../lib/index.ts';

const START = {
  ms: 1.5 * SYNC_BACKOFF + WORK,
  why: 'the back-off of a pod that had to wait for its namesake, and 10 s of work',
};
const MIRROR = { ms: START.ms + RELIST + STATUS_SYNC, why: 'the same, then a relist and a status sync' };

export default spec(
  {
    id: 'static-pod-api-outage',
    title: 'A static pod that was removed during an API outage can be replaced',
    story:
      'A kubelet that has restarted deletes no pod until it has heard from the API server. It dropped the removal of a ' +
      'manifest in that time for good, so the old pod ran on, and a new one of the same name waited behind it for ever.',
    symptom:
      'A static pod runs on with no manifest, and its new manifest has no effect. At -v=4 the kubelet logs "Pod worker has been ' +
      'requested for removal but is still not fully terminated" and "Pod cannot start yet".',
    upstream: 'kubernetes/kubernetes#116880',
    remedy: 'Restart the kubelet once the API server is back.',
    upgrades: [{ program: 'kubelet', to: '1.27.0' }],
    signature: signature(),
    breaks: ['converges', 'gone-means-stopped'],
    tags: ['static-pods'],
    needs: ['static-pods', 'services', 'cri-faults', 'api-outage'],
    checks: {
      'old-pod-stops': 'With the API server back, the kubelet stops the removed pod no later than one that is removed afterwards',
      'new-pod-starts': 'A changed manifest of the same name then gets a container',
      'mirror-pod-follows': 'Its mirror pod shows the new container running',
    },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.6.20' },
      fails: 'old-pod-stops',
    },
  },
  async ({ staticPods, pods, faults, given, letPass, check }) => {
    const readinessProbe = { ...exec('true'), periodSeconds: 1, timeoutSeconds: 10 };
    const pod = await staticPods.start(podOf('web', { containers: [container('app', POLITE, { readinessProbe })] }));

    const outage = await faults.inject(apiDown());
    const downtime = await faults.inject(stopped('kubelet'));
    // A probe shows that the new kubelet has taken the pod on.
    await given(pod.called('ExecSync', { since: await downtime.undo() }));

    const removedAt = await pod.remove();
    // The kubelet takes changes to the folder in order, so by the time it starts this pod it has seen the removal.
    await given((await staticPods.create(politePod('next'))).called('RunPodSandbox'));

    await outage.undo();
    await pods.start(politePod('ordinary'));
    // The kubelet has its pods from the API server again. Housekeeping, which deletes this mirror pod, has had its chance.
    const witness = await staticPods.start(politePod('witness'));
    await letPass(RUNTIME_CACHE);
    await given(witness.gone(await witness.remove()));
    const stops = pod.calls('StopContainer', { since: removedAt }).length;
    const wasStopped = await check('old-pod-stops', () => expect(stops).to.be.above(0), {
      pass: 'The kubelet called StopContainer for the removed pod',
      fail: `The kubelet had not begun to stop pod ${pod.name}, although a pod that was removed later had already gone`,
    });
    if (!wasStopped) return;

    const writtenAt = await pod.replace(politePod('web'));
    if (!(await check('new-pod-starts', () => expect(pod.newContainerStarted(writtenAt)).to.happenWithin(START)))) return;
    await check('mirror-pod-follows', () => expect(pod.mirrorShowsNewContainer(writtenAt)).to.happenWithin(MIRROR));
  },
);

function signature(): Signature {
  return inPod(
    'A kubelet that had started without the API server passed over the removal of a manifest, even once it was back',
    (pod, traces) => {
      const outage = entriesOf(traces.entries, 'fault').filter(({ fault }) => fault === 'cut-api');
      const [cutAt, backAt] = ['applied', 'undone'].map((stage) => outage.find((each) => each.stage === stage)?.t ?? Infinity);
      const unheard = cutAt! < pod.kubeletRestartedAt && pod.kubeletRestartedAt < pod.deletedAt && pod.deletedAt < backAt!;
      const laterGoneAt = podsIn(traces).find(
        (other) => other.isStatic && other.deletedAt > backAt! && other.goneAt < Infinity,
      )?.goneAt;
      // Another removal shows sooner than the clock that the kubelet is at work again.
      const ranOn = laterGoneAt
        ? pod.calls('StopContainer').every(({ t }) => t > laterGoneAt)
        : pod.withheld(['StopContainer'], pod.deletedAt, { ms: backAt! + 6 * STALL - pod.deletedAt });
      return pod.isStatic && unheard && ranOn;
    },
  );
}
