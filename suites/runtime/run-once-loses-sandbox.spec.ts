import { expect } from 'chai';
import {
  container,
  hungCalls,
  inPod,
  isTerminal,
  type Moment,
  type Pod,
  politePod,
  RELIST,
  type Signature,
  spec,
  STALL,
  STATUS_SYNC,
  statusOf,
  stoppedSandbox,
  WORK,
} from '../../lib/index.ts';

const DECISION = { ms: RELIST + WORK, why: 'a relist and 10 s of work' };
const OUTCOME = {
  ms: 2 * RELIST + STATUS_SYNC + 2 * WORK,
  why: 'the same for a new sandbox and for its containers, and a status sync',
};

/** Timed from `since`, but either may have come before it. */
function retriedOrFailed(pod: Pod, since: number): Moment {
  const retried = pod.called('RunPodSandbox', { nth: 2 });
  const failed = pod.shows('has Failed', ({ status }) => status?.phase === 'Failed');
  return {
    ...failed,
    what: `pod ${pod.name} gets a second sandbox or has Failed`,
    words: {
      came: `Pod ${pod.name} had got a second sandbox or had Failed`,
      missing: `Pod ${pod.name} had neither got a second sandbox nor Failed`,
    },
    since,
    track() {
      const readers = [retried.track(), failed.track()];
      return (entry) => readers.some((holds) => holds(entry)) || undefined;
    },
  };
}

export default spec(
  {
    id: 'run-once-loses-sandbox',
    title: 'A run-once pod that loses its sandbox before its container starts either runs or fails',
    story:
      'With restartPolicy Never, the kubelet makes no second sandbox for a pod that has a container, taking it to be done. ' +
      'If a reboot or a timeout left the app unstarted, or only created, the pod can neither run nor fail.',
    symptom:
      'After a reboot or runtime timeouts, a pod with restartPolicy Never stays Pending for ever, and its Job with it. ' +
      'The kubelet logs "KillPod: true, CreateSandbox: false" for it at -v=4.',
    upstream: 'kubernetes/kubernetes#118321',
    remedy: 'Delete the pod, so that its controller makes another. Pods with restartPolicy OnFailure recover by themselves.',
    signature: signature(),
    breaks: ['converges'],
    tags: ['runtime', 'open'],
    needs: ['cri-faults', 'runtime-edits'],
    sharesCluster: true,
    checks: {
      'retried-or-failed': 'Once the kubelet has cleared away the dead sandbox, it makes another or fails the pod',
      'leaves-pending': 'Each pod ends up Running or Failed',
    },
    known: ['retried-or-failed'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'retried-or-failed' },
  },
  async ({ pods, faults, control, given, check }) => {
    const restartPolicy = control ? 'OnFailure' : 'Never';
    const cases = { 'app-created': {}, 'init-created': { initContainers: [container('init', 'true')] } };

    const stranded = await Promise.all(
      Object.entries(cases).map(async ([name, more]) => {
        // Had the call reached the runtime and failed there, the container would count as exited, and the pod as Failed.
        const start = await faults.apply(hungCalls({ method: 'StartContainer', pod: { name } }));
        const pod = await pods.create(politePod(name, { restartPolicy, ...more }));
        await start.landed();
        await faults.inject(stoppedSandbox(pod));
        const since = await start.undo();
        const noticedAt = await given(pod.called('StopPodSandbox', { since }));
        return { pod, noticedAt, decided: retriedOrFailed(pod, noticedAt) };
      }),
    );

    if (!(await check('retried-or-failed', () => expect(stranded.map(({ decided }) => decided)).to.happenWithin(DECISION))))
      return;
    const outcomes = stranded.map(({ pod, noticedAt }) =>
      pod.shows('is Running or Failed', ({ status }) => status?.phase === 'Running' || status?.phase === 'Failed', noticedAt),
    );
    await check('leaves-pending', () => expect(outcomes).to.happenWithin(OUTCOME));
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet stopped the sandbox of a run-once pod with a container that had yet to start, and asked for no other',
    (pod) => {
      const madeAt = pod.calls('RunPodSandbox').at(-1)?.t ?? 0;
      const stoppedAt =
        pod.answers('StopPodSandbox').find(({ t, outcome }) => t > madeAt && outcome.code === 'OK')?.t ?? Infinity;
      const isHalfMade =
        pod.answers('ContainerStatus').length > 0 &&
        !pod.inits.some(({ name }) => pod.showed((shown) => statusOf(shown, name)?.state?.terminated?.reason === 'OOMKilled')) &&
        [...pod.sidecars, ...pod.spec.containers].some(
          ({ name }) => (pod.instancesOf(name).at(-1)?.startedAt ?? Infinity) === Infinity,
        );
      const wanted = pod.isWanted(stoppedAt + STALL) && pod.shownAt(isTerminal, madeAt) > stoppedAt + STALL;
      return pod.spec.restartPolicy === 'Never' && isHalfMade && wanted && pod.withheld(['RunPodSandbox'], stoppedAt);
    },
  );
}
