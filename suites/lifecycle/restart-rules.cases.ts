import type { V1Container } from '@kubernetes/client-node';
import {
  type CaseDefinition,
  cases,
  container,
  expect,
  type Fixture,
  type Pod,
  podOf,
  POLITE,
  politePod,
  statusOf,
} from '../../lib/index.ts';
import { RESTART_RULES } from './nodes.ts';
import { counting } from './scripts.ts';
import { LIFECYCLE } from './sources.ts';
import { ended, exitOf, read, restartedTo, sharedPod, synced } from './steps.ts';

const exitsOnce = (name: string, code: number, more: Partial<V1Container>): V1Container =>
  container(name, `${counting(name)}; [ $run = 1 ] && exit ${code}; ${POLITE}`, more);
const restartsIf = (operator: string): Partial<V1Container> => ({
  restartPolicy: 'Never',
  restartPolicyRules: [{ action: 'Restart', exitCodes: { operator, values: [42] } }],
});

const never = sharedPod(
  podOf('never', {
    restartPolicy: 'Never',
    containers: [
      container('app', POLITE),
      exitsOnce('own-policy', 1, { restartPolicy: 'OnFailure' }),
      exitsOnce('listed', 42, restartsIf('In')),
      exitsOnce('unlisted', 1, restartsIf('In')),
      exitsOnce('not-excepted', 1, restartsIf('NotIn')),
      exitsOnce('excepted', 42, restartsIf('NotIn')),
    ],
  }),
);
const always = sharedPod(
  podOf('always', { containers: [container('app', POLITE), exitsOnce('own-policy', 1, { restartPolicy: 'Never' })] }),
);

const restarts =
  (name: string): CaseDefinition['steps'] =>
  async (t) =>
    restartedTo(t, await t.use(never), 1, name);

const staysDown =
  (from: Fixture<Pod>, name: string): CaseDefinition['steps'] =>
  async (t) => {
    const pod = await t.use(from);
    await exitOf(t, pod, name);
    const { restartCount, state } = statusOf(await synced(t, pod), name)!;
    expect([restartCount, Object.keys(state!), pod.calls('CreateContainer', { container: name }).length]).to.eql([
      0,
      ['terminated'],
      1,
    ]);
  };

export default cases(
  { node: RESTART_RULES, source: `${LIFECYCLE}#container-restart-rules` },
  {
    'own-policy-restarts': {
      promise: 'A container whose own restartPolicy is OnFailure is restarted in a pod whose policy is Never',
      kills: 'rules-never-restart',
      steps: restarts('own-policy'),
    },
    'own-policy-keeps-down': {
      promise: 'A container whose own restartPolicy is Never is not restarted in a pod whose policy is Always',
      kills: 'rules-always-restart',
      steps: staysDown(always, 'own-policy'),
    },
    'own-policy-fails-init': {
      promise: 'An init container whose own restartPolicy is Never fails its pod, though the policy of that is Always',
      kills: 'rules-always-restart',
      async steps(t) {
        const pod = await t.create(
          politePod('init-once', { initContainers: [exitsOnce('init', 1, { restartPolicy: 'Never' })] }),
        );
        expect([(await ended(t, pod)).status!.phase, pod.calls('CreateContainer').length]).to.eql(['Failed', 1]);
      },
    },
    'back-off-has-maximum': {
      promise: "No back-off is longer than the kubelet's maxContainerRestartPeriod",
      kills: 'back-off-maximum-ignored',
      async steps(t) {
        const pod = await t.create(
          podOf('capped', { containers: [container('app', `${counting('app')}; [ $run -le 4 ] && exit 1; ${POLITE}`)] }),
        );
        // With no maximum, the last back-off would be 40 s. A failed sync is retried late before 1.35, so each restart is prompted.
        for (const run of [2, 3, 4]) {
          await read(t, pod, 'app.runs', new RegExp(`^\\n{${run}}`));
          await t.letPass(3500);
          await pod.patch({ metadata: { labels: { run: String(run) } } });
        }
        await restartedTo(t, pod, 4);
      },
    },
    'listed-code-restarts': {
      promise: "A container is restarted for an exit code that is In a rule's list",
      kills: 'rules-never-restart',
      steps: restarts('listed'),
    },
    'unlisted-code-keeps-down': {
      promise: "A container is not restarted for an exit code that is not In a rule's list",
      kills: 'rules-always-restart',
      steps: staysDown(never, 'unlisted'),
    },
    'other-code-restarts': {
      promise: "A container is restarted for an exit code that is NotIn a rule's list",
      kills: 'rules-never-restart',
      steps: restarts('not-excepted'),
    },
    'excepted-code-keeps-down': {
      promise: 'A container is not restarted for an exit code that a NotIn rule lists',
      kills: 'rules-always-restart',
      steps: staysDown(never, 'excepted'),
    },
  },
);
