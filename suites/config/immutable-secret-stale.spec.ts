import { expect } from 'chai';
import { entriesOf, inPod, podsIn, type PodTrace, scriptedPod, type Signature, spec, withVolume } from '../../lib/index.ts';

const NAME = 'login';

export default spec(
  {
    id: 'immutable-secret-stale',
    title: 'A new pod gets the new content of an immutable Secret that was made again',
    story:
      'The kubelet stops watching a Secret once it sees that it is immutable, and keeps its copy while any pod of the node names ' +
      'it. If the Secret is deleted and made again meanwhile, new pods get the old copy too.',
    symptom: 'After an immutable Secret or ConfigMap is deleted and made again, new pods on some nodes still read the old value.',
    upstream: 'kubernetes/kubernetes#131589',
    remedy: "Give the new Secret another name. Or delete all of a node's pods that use it before you start a new one there.",
    signature: signature(),
    tags: ['config', 'open'],
    needs: ['pod-files'],
    sharesCluster: true,
    checks: { fresh: 'The new pod reads the new value' },
    known: ['fresh'],
    knownIn: { kubelet: '>=1.19.0' },
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'fresh' },
  },
  async ({ pods, objects, control, given, check }) => {
    const secret = (value: string): ReturnType<typeof objects.create> =>
      objects.create({ kind: 'Secret', metadata: { name: NAME }, immutable: true, stringData: { key: `${value}\n` } });
    const reader = (name: string): ReturnType<typeof pods.start> =>
      pods.start(withVolume(scriptedPod(name, 'cat /data/key > /scratch/got'), { name: NAME, secret: { secretName: NAME } }));

    const first = await secret('old');
    const before = await reader('before');
    await before.awaitScratch('got');
    if (control) await given((await before.delete()).gone);
    await first.delete();
    await secret('new');
    const got = await (await reader('after')).awaitScratch('got');
    await check('fresh', () => expect(got).to.equal('new'), `The new pod read "${got}"`);
  },
);

function signature(): Signature {
  const names = ({ spec: { volumes } }: PodTrace, name: string): boolean =>
    volumes?.some(({ secret }) => `Secret ${secret?.secretName}` === name) ?? false;
  return inPod('The kubelet gave a new pod its copy of a deleted Secret, which an older pod still named', (pod, traces) =>
    entriesOf(traces.entries, 'object').some(
      ({ t, verb, object }) =>
        verb === 'delete' &&
        names(pod, object) &&
        t < pod.states[0]!.t &&
        podsIn(traces).some(
          (older) =>
            names(older, object) &&
            older.states[0]!.t < t &&
            older.isWanted(pod.states[0]!.t) &&
            pod.scratch('got') !== undefined &&
            older.scratch('got') === pod.scratch('got'),
        ),
    ),
  );
}
