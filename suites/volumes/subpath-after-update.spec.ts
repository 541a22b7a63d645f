import { expect } from 'chai';
import {
  AWAIT_GO,
  container,
  fileShows,
  inPod,
  podOf,
  runsAgain,
  type Signature,
  spec,
  UNTIL_SHOWN,
  withVolume,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'subpath-after-update',
    title: 'A container with a subPath restarts after its volume was updated',
    story:
      'An update of a ConfigMap or a like volume deletes the file that a subPath is bound to. The kubelet gave that dead ' +
      "mount to the container's next run, which could then never start.",
    symptom: "CrashLoopBackOff, with 'OCI runtime create failed', a path in volume-subpaths, and 'no such file or directory'.",
    upstream: 'kubernetes/kubernetes#68211',
    remedy: 'Make the pod again. Mount the whole volume in place of a subPath.',
    upgrades: [{ program: 'kubelet', to: '1.19.0' }],
    signature: signature(),
    breaks: ['converges'],
    tags: ['volumes'],
    needs: ['pod-files'],
    sharesCluster: true,
    checks: { 'runs-again': 'The container runs again' },
    proof: {
      affected: { kubelet: '1.18.8', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.20.3', runtime: 'containerd@1.7.24' },
      fails: 'runs-again',
    },
  },
  async ({ pods, given, check, now }) => {
    const items = [{ path: 'colour', fieldRef: { fieldPath: "metadata.annotations['colour']" } }];
    const manifest = podOf(
      'app',
      { terminationGracePeriodSeconds: 1, containers: [container('app', AWAIT_GO)] },
      { annotations: { colour: 'red' } },
    );
    const pod = await pods.start(withVolume(manifest, { name: 'info', downwardAPI: { items } }, { subPath: 'colour' }));

    const changedAt = await pod.patch({ metadata: { annotations: { colour: 'blue' } } });
    const file = `${pod.volumeFolder('downward-api', 'info')}/colour`;
    await given(fileShows(file, 'the volume is updated', changedAt, (found) => found?.tail === 'blue'));
    const back = pod.shows('runs again', runsAgain, now());
    await pod.writeScratch('go');
    await check('runs-again', () => expect(back).to.happenWithin(UNTIL_SHOWN));
  },
);

function signature(): Signature {
  return inPod('The runtime could not mount a subPath whose file had been replaced', (pod) =>
    pod.failed('StartContainer', /volume-subpaths.*no such file/),
  );
}
