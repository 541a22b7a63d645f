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
  statusOf,
} from '../../lib/index.ts';
import { RESTART_RULES } from './nodes.ts';
import { counting } from './scripts.ts';
import { LIFECYCLE } from './sources.ts';
import { exitOf, restartedTo, sharedPod, synced } from './steps.ts';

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
