import type { V1Pod } from '@kubernetes/client-node';
import { type CaseContext, cases, expect, FILE_CHECK, type Fixture, scriptedPod, type StaticPod } from '../../lib/index.ts';
import { CONTAINERS } from './nodes.ts';
import { DOCS } from './sources.ts';
import { after, ready } from './steps.ts';

const FILE_READ = after(FILE_CHECK / 1000, 'a reading of the manifests');
const version = (name: string, number: number): V1Pod =>
  scriptedPod(name, `echo version ${number}`, { terminationGracePeriodSeconds: 2 }, { labels: { version: `v${number}` } });

async function started(t: CaseContext, name: string): Promise<StaticPod> {
  const pod = await t.createStatic(version(name, 1));
  await ready(t, pod, FILE_READ);
  return pod;
}

const steady: Fixture<StaticPod> = (t) => started(t, 'steady');

export default cases(
  { node: CONTAINERS, source: `${DOCS}/tasks/configure-pod-container/static-pod/`, needs: ['static-pods'] },
  {
    'static-pod-has-mirror': {
      promise: 'A static pod runs, and the API has a mirror pod with its labels, named after the node and owned by it',
      kills: 'no-mirror-pods',
      async steps(t) {
        const { metadata } = (await t.use(steady)).latest()!;
        expect([metadata!.labels, metadata!.ownerReferences?.map(({ kind, name }) => `${kind} ${name}`)]).to.eql([
          { version: 'v1' },
          [`Node ${t.node.name}`],
        ]);
      },
    },
    'edited-manifest-restarts': {
      promise: 'A static pod whose manifest is edited is replaced, and so is its mirror pod',
      kills: 'mirror-pods-stay',
      async steps(t) {
        const pod = await started(t, 'edited');
        const since = await pod.replace(version('edited', 2));
        await t.until(pod.mirrorShowsNewContainer(since), FILE_READ);
        await t.shows(pod, 'has its new label', ({ metadata }) => metadata?.labels?.version === 'v2');
        await t.until(pod.logs(/version 2/));
      },
    },
    'removed-manifest-stops': {
      promise: 'A static pod whose manifest is removed is stopped, and its mirror pod goes',
      kills: 'mirror-pods-stay',
      async steps(t) {
        const pod = await started(t, 'removed');
        const since = await pod.remove();
        await t.until(pod.answered('StopPodSandbox', { since }), FILE_READ);
        await t.until(pod.gone(since));
      },
    },
  },
);
