import { expect } from 'chai';
import {
  entriesOf,
  fileExists,
  killed,
  logLines,
  lostFile,
  politePod,
  type Signature,
  spec,
  UNTIL_RETRIED,
  withVolume,
} from '../../lib/index.ts';

export default spec(
  {
    id: 'volume-links-lost',
    title: 'A kubelet that died while it wrote a volume finishes it',
    story:
      "The kubelet writes a ConfigMap's data, links ..data to it, and then makes a link for each file. Killed before that " +
      'last step, it found the data unchanged after its restart, and never made the links.',
    symptom: 'A configMap, secret or downwardAPI volume has ..data and no files.',
    upstream: 'kubernetes/kubernetes#121472',
    remedy: "Change the volume's data, or make the pod again.",
    upgrades: [{ program: 'kubelet', to: '1.30.0' }],
    signature: signature(),
    tags: ['volumes'],
    needs: ['services', 'pod-files'],
    checks: { 'file-is-back': 'The file is in the volume again' },
    proof: {
      affected: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.30.3', runtime: 'containerd@1.7.24' },
      fails: 'file-is-back',
    },
  },
  async ({ pods, objects, faults, check }) => {
    await objects.create({ kind: 'ConfigMap', metadata: { name: 'conf' }, data: { port: '80' } });
    const pod = await pods.start(withVolume(politePod('app'), { name: 'conf', configMap: { name: 'conf' } }));
    const link = `${pod.volumeFolder('configmap', 'conf')}/port`;

    const crash = await faults.inject(killed('kubelet'));
    await faults.inject(lostFile(link));
    const back = fileExists(link, await crash.undo(), "The ConfigMap's file");
    await check('file-is-back', () => expect(back).to.happenWithin(UNTIL_RETRIED));
  },
);

function signature(): Signature {
  return {
    shows: 'A restarted kubelet found the data of a volume up to date, and did not make its missing link',
    find: (traces) => {
      const last = entriesOf(traces.entries, 'file').findLast(({ path }) =>
        /~(configmap|secret|downward-api|projected)\//.test(path),
      );
      const skipped = logLines(traces, 'kubelet', /no update required for target directory/i);
      const hadDied = last && entriesOf(traces.entries, 'exit').some(({ t, service }) => service === 'kubelet' && t < last.t);
      return hadDied && !last.found && skipped.length > 0 ? [{ where: `the link ${last.path}` }] : [];
    },
  };
}
