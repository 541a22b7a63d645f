import type { V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  container,
  failingCalls,
  FINALIZER,
  firstEntry,
  heldCalls,
  inPod,
  isTerminal,
  POLITE,
  politePod,
  type Signature,
  spec,
  statusOf,
} from '../../lib/index.ts';

// The kubelet's own last act is to delete the pod with no grace, which the finalizer turns into a visible update.
const isSettled = (pod: V1Pod): boolean => pod.metadata?.deletionGracePeriodSeconds === 0 || isTerminal(pod);

interface Report {
  name: string;
  succeeded: boolean;
  exitedCleanly: boolean;
}

export default spec(
  {
    id: 'unstarted-pod-succeeds',
    title: 'A pod whose container never started is not reported as Succeeded',
    story:
      'The kubelet took a container that had been created but not started for one that had exited, with code 0. When a start ' +
      'was cut short, a run-once pod was reported as Succeeded, and its Job counted work that was never done.',
    symptom:
      'A pod has Succeeded although its command never ran. Its container is terminated with exit code 0 and no start time.',
    upstream: 'kubernetes/kubernetes#107845',
    remedy: 'Distrust an exit code of 0 that comes with no start time.',
    upgrades: [{ program: 'kubelet', to: '1.23.6', backports: ['1.22.10'] }],
    signature: signature(),
    breaks: ['status-is-true', 'phase-moves-forward', 'conditions-agree'],
    tags: ['termination'],
    needs: ['cri-faults'],
    sharesCluster: true,
    checks: {
      'never-succeeded': 'No pod is ever reported as Succeeded',
      'no-exit-invented': 'No container is ever reported to have exited 0',
    },
    proof: {
      affected: { kubelet: '1.23.5', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.23.6', runtime: 'containerd@1.6.20' },
      fails: 'never-succeeded',
    },
  },
  async ({ pods, faults, given, check, now }) => {
    const deleteUnstarted = async (name: string, unstarted: string, podSpec: Partial<V1PodSpec>): Promise<Report> => {
      // The call never reaches the runtime, which would otherwise record a failed start as an exit with code 128.
      await faults.apply(failingCalls({ method: 'StartContainer', pod: { name } }, 'Unavailable'));
      // Deleted any later, the pod might first be marked Failed by an ordinary sync, which would hide the bug.
      const creation = await faults.apply(heldCalls({ method: 'CreateContainer', pod: { name } }));
      const seenCreated = firstEntry(
        `the kubelet learns that container ${unstarted} of pod ${name} is created`,
        now(),
        (entry) => entry.kind === 'cri' && entry.call.pod?.name === name && entry.outcome.state === 'CONTAINER_CREATED',
      );
      const pod = await pods.create(politePod(name, podSpec, FINALIZER));
      await given(pod.called('CreateContainer'));
      const { at, terminating } = await pod.delete();
      await given(terminating);
      await creation.undo();

      await given(seenCreated);
      await given(pod.shows('has its last status', isSettled, at));
      const states = pod.history().map((entry) => entry.pod);
      return {
        name,
        succeeded: states.some(({ status }) => status?.phase === 'Succeeded'),
        exitedCleanly: states.some((state) => statusOf(state, unstarted)?.state?.terminated?.exitCode === 0),
      };
    };

    const reports = await Promise.all([
      deleteUnstarted('never', 'app', { restartPolicy: 'Never' }),
      deleteUnstarted('on-failure', 'app', { restartPolicy: 'OnFailure' }),
      deleteUnstarted('with-init', 'init', { restartPolicy: 'Never', initContainers: [container('init', POLITE)] }),
    ]);

    const succeeded = reports.filter((report) => report.succeeded).map(({ name }) => name);
    const exitedCleanly = reports.filter((report) => report.exitedCleanly).map(({ name }) => name);
    await check('never-succeeded', () => expect(succeeded).to.deep.equal([]), {
      pass: 'No pod was reported as Succeeded',
      fail: succeeded.map((name) => `Pod ${name} was reported as Succeeded, although its container had not started`),
    });
    await check('no-exit-invented', () => expect(exitedCleanly).to.deep.equal([]), {
      pass: 'No container was reported to have exited 0',
      fail: exitedCleanly.map((name) => `Pod ${name} reported exit code 0 for a container that had not started`),
    });
  },
);

function signature(): Signature {
  return inPod(
    'The runtime reported a container as created, and the kubelet reported that very container as exited with code 0',
    (pod) =>
      pod.containers.some(({ name }) =>
        pod.states.some(({ t, pod: shown }) => {
          // A status that the kubelet makes up for a container in an unknown state has no id. That is another bug.
          const { exitCode, containerID } = statusOf(shown, name)?.state?.terminated ?? {};
          if (exitCode !== 0 || !containerID) return false;
          const told = pod.answers('ContainerStatus', name).filter(({ call }) => containerID.endsWith(call.containerId ?? ''));
          return told.findLast((answer) => answer.t <= t)?.outcome.state === 'CONTAINER_CREATED';
        }),
      ),
  );
}
