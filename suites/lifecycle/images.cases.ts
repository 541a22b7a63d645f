import {
  type CaseContext,
  cases,
  container,
  expect,
  type Fixture,
  imageName,
  type Pod,
  podOf,
  POLITE,
  politePod,
  statusOf,
} from '../../lib/index.ts';
import { PODS } from './nodes.ts';
import { DOCS } from './sources.ts';
import { after, eventsOf, ready, restartedTo, waitsFor } from './steps.ts';

async function pulling(t: CaseContext, name: string, imagePullPolicy: string, role = name): Promise<Pod> {
  return t.create(podOf(name, { containers: [container('app', POLITE, { image: imageName(role), imagePullPolicy })] }));
}

const pulled: Fixture<Pod> = async (t) => {
  await t.node.registry.offer('pulled');
  const pod = await pulling(t, 'pulled', 'IfNotPresent');
  await ready(t, pod);
  return pod;
};

/** It names a Secret with credentials for the registry, and one that is missing. */
const credentialed: Fixture<Pod> = async (t) => {
  await t.use(pulled);
  const auths = { [imageName('pulled').split('/')[0]!]: { username: 'podproof', password: 'none' } };
  const stringData = { '.dockerconfigjson': JSON.stringify({ auths }) };
  await t.objects.create({ kind: 'Secret', metadata: { name: 'registry' }, type: 'kubernetes.io/dockerconfigjson', stringData });
  const containers = [container('app', POLITE, { image: imageName('pulled'), imagePullPolicy: 'Always' })];
  const pod = await t.create(podOf('credentialed', { imagePullSecrets: [{ name: 'absent' }, { name: 'registry' }], containers }));
  await ready(t, pod);
  return pod;
};

export default [
  ...cases(
    { node: PODS, source: `${DOCS}/concepts/containers/images/#image-pull-policy`, needs: ['registry'] },
    {
      'missing-image-is-pulled': {
        promise: 'Under IfNotPresent, an image that the node lacks is pulled, with the Events Pulling and Pulled',
        kills: 'pull-events-lost',
        async steps(t) {
          const pod = await t.use(pulled);
          for (const reason of ['Pulling', 'Pulled']) await t.until(pod.event(reason));
        },
      },
      'present-image-is-not-pulled': {
        promise: 'Under IfNotPresent, an image that the node has is not pulled',
        kills: 'images-seem-absent',
        async steps(t) {
          await t.use(pulled);
          const pod = await pulling(t, 'not-pulled', 'IfNotPresent', 'pulled');
          await ready(t, pod);
          expect(pod.calls('PullImage'), 'its pulls').to.have.lengthOf(0);
        },
      },
      'always-pulls': {
        promise: 'Under Always, the registry is asked even for an image that the node has',
        kills: 'always-is-if-not-present',
        steps: async (t) => t.until((await t.use(credentialed)).answered('PullImage')),
      },
      'never-does-not-pull': {
        promise: 'Under Never, a container whose image is missing waits with ErrImageNeverPull',
        kills: 'waiting-reasons-lost',
        async steps(t) {
          await t.node.registry.offer('unpulled');
          const pod = await pulling(t, 'unpulled', 'Never');
          await t.shows(pod, 'has an ErrImageNeverPull', (shown) => waitsFor(shown) === 'ErrImageNeverPull');
          expect(pod.calls('PullImage'), 'its pulls').to.have.lengthOf(0);
        },
      },
      'bad-image-name-is-told': {
        promise: 'A container whose image has no valid name waits with InvalidImageName',
        kills: 'waiting-reasons-lost',
        async steps(t) {
          const pod = await t.create(podOf('misnamed', { containers: [container('app', POLITE, { image: 'Not/A:Name:1' })] }));
          await t.shows(pod, 'has an InvalidImageName', (shown) => waitsFor(shown) === 'InvalidImageName');
        },
      },
      'failed-pull-is-retried': {
        promise: 'A pull that fails shows as ErrImagePull or ImagePullBackOff, and is tried again after a back-off',
        kills: 'waiting-reasons-lost',
        async steps(t) {
          const pod = await pulling(t, 'late-image', 'IfNotPresent');
          await t.shows(pod, 'shows a failed pull', (shown) => /ErrImagePull|ImagePullBackOff/.test(waitsFor(shown) ?? ''));
          await t.node.registry.offer('late-image');
          await ready(t, pod, after(35, 'back-off'));
          expect(eventsOf(t, pod, 'Failed'), 'its Events').to.include('Error: ErrImagePull');
          const [first, second] = pod.calls('PullImage');
          expect(second!.t - first!.t, 'ms between the pulls').to.be.above(9000);
        },
      },
      'pull-secret-is-used': {
        promise: 'A pull has the credentials of imagePullSecrets, and only a pod that names them has them',
        kills: 'pull-secrets-ignored',
        async steps(t) {
          const pods = [await t.use(credentialed), await t.use(pulled)];
          expect(pods.map((pod) => pod.calls('PullImage')[0]?.call.hasCredentials)).to.eql([true, undefined]);
        },
      },
      'missing-pull-secret-is-told': {
        promise: 'A pull secret that is missing gives an Event, and the pod starts without it',
        kills: 'pull-secrets-ignored',
        needs: ['pull-secret-events'],
        steps: async (t) => t.until((await t.use(credentialed)).event('FailedToRetrieveImagePullSecret')),
      },
      'new-image-restarts': {
        promise: 'A container whose image is changed is restarted with the new one',
        kills: 'changes-unnoticed',
        async steps(t) {
          await t.use(pulled);
          const pod = await t.create(politePod('upgraded', { terminationGracePeriodSeconds: 2 }));
          await ready(t, pod);
          await pod.patchAt('', { spec: { containers: [{ name: 'app', image: imageName('pulled') }] } });
          expect(statusOf(await restartedTo(t, pod, 1), 'app')!.image).to.equal(imageName('pulled'));
        },
      },
    },
  ),
];
