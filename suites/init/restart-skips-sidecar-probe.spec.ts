import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  atRestart,
  exec,
  POLITE,
  politePod,
  RELIST,
  restarted,
  sidecar,
  type Signature,
  spec,
  statusOf,
  UNREPORTED,
} from '../../lib/index.ts';

/** A new kubelet takes over what it knows only of containers that began 10 s before it. */
const AGE_MS = 11_500;
const NEVER_PASSES = { ...exec('false'), periodSeconds: 1, timeoutSeconds: 30, failureThreshold: 1000 };

export default spec(
  {
    id: 'restart-skips-sidecar-probe',
    title: "The app waits for its sidecar's startup probe, also when the kubelet restarts",
    story:
      'A restarted kubelet at first shows each running container as started. It then takes that status of a sidecar for proof ' +
      'that its startup probe has passed, never runs the probe again, and starts the app.',
    symptom: 'After a kubelet restart, a pod that was at Init:0/1 with "Startup probe failed" Events runs its app, and is Ready.',
    upstream: UNREPORTED,
    remedy: 'Have the app wait for its sidecar itself, or drain a node before restarting its kubelet.',
    signature: signature(),
    breaks: ['init-order', 'ready-is-earned'],
    tags: ['init', 'restart', 'open'],
    needs: ['sidecars', 'services', 'cri-faults'],
    checks: { 'app-waits': "The app does not start while the sidecar's startup probe fails" },
    known: ['app-waits'],
    knownIn: { kubelet: '>=1.35.4' },
    proof: {
      affected: { kubelet: '1.36.3', runtime: 'containerd@2.3.4' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@2.3.4' },
      fails: 'app-waits',
    },
  },
  async ({ pods, faults, control, given, letPass, check }) => {
    const pod = await pods.create(
      politePod('waiting', { initContainers: [sidecar('proxy', POLITE, { startupProbe: NEVER_PASSES })] }),
    );
    await given(pod.called('ExecSync'));
    await letPass(AGE_MS);
    if (!control) await faults.inject(restarted('kubelet'));
    await pods.start(politePod('newcomer', { hostNetwork: true }));
    // The probe's worker has had its first turn by then, and the pod has been synced for its result.
    await letPass(1000 + RELIST);
    await pods.start(politePod('latecomer', { hostNetwork: true }));
    const starts = pod.calls('CreateContainer', { container: 'app' });
    await check('app-waits', () => expect(starts).to.be.empty, {
      pass: 'The app went on waiting',
      fail: 'The app of pod waiting was started, though the startup probe of its sidecar had never passed',
    });
  },
);

function signature(): Signature {
  return atRestart(
    'A restarted kubelet showed a sidecar as started with no pass of its startup probe, and went on to the next container',
    (pod, at) =>
      pod.sidecars.some(({ name, startupProbe }) => {
        const next = pod.containers[pod.containers.findIndex((each) => each.name === name) + 1]!.name;
        const isStarted = (shown: V1Pod): boolean => statusOf(shown, name)?.started === true;
        const madeAt = pod.calls('CreateContainer', next)[0]?.t ?? Infinity;
        const hadPassed = pod
          .execAnswers(startupProbe, name)
          .some(({ t, outcome }) => t < madeAt && outcome.code === 'OK' && !outcome.exitCode);
        const isAfterRestart = pod.succeededAt('StartContainer', name) < at && at < madeAt;
        return startupProbe?.exec && !hadPassed && isAfterRestart && madeAt < Infinity && pod.showed(isStarted, at);
      }),
  );
}
