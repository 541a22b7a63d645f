import { expect } from 'chai';
import { container, inPod, podOf, POLITE, type Signature, spec, statusOf } from '../../lib/index.ts';

export default spec(
  {
    id: 'env-dollar-non-ascii',
    title: 'A dollar sign before a letter such as é reaches the container as it is',
    story:
      'As it looks for $(VAR), the kubelet takes the one byte after a dollar sign for a whole letter. That spoils the ' +
      'value, and from 1.34 the container cannot even be made.',
    symptom:
      "A password with a dollar sign is wrong in the container. On 1.34, CreateContainerError with 'string field contains " +
      "invalid UTF-8'.",
    upstream: 'kubernetes/kubernetes#136323',
    remedy: 'Write the dollar sign as $$, or take the value from a Secret.',
    upgrades: [{ program: 'kubelet', to: '1.35.1', backports: ['1.34.4'] }],
    signature: signature(),
    tags: ['config', 'open'],
    needs: ['pod-files'],
    sharesCluster: true,
    checks: { 'value-intact': 'The container runs, with the value that it was given' },
    known: ['value-intact'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'value-intact' },
  },
  async ({ pods, control, given, check }) => {
    const value = control ? 'caf-é' : 'caf$é';
    const app = container('app', `echo "$WORD" > /scratch/seen; ${POLITE}`, { env: [{ name: 'WORD', value }] });
    const pod = await pods.create(podOf('app', { containers: [app] }));
    await given(pod.settled());
    const { running, waiting } = statusOf(pod.latest(), 'app')?.state ?? {};
    const seen = running && (await pod.awaitScratch('seen'));
    await check(
      'value-intact',
      () => expect(seen).to.equal(value),
      running ? `The container saw ${seen}` : `It did not start: ${waiting?.message}`,
    );
  },
);

function signature(): Signature {
  return inPod(
    'The kubelet split a letter that follows a dollar sign in the environment',
    (pod) =>
      pod.containers.some(({ env }) => env?.some(({ value = '' }) => /\$\P{ASCII}/u.test(value))) &&
      (pod.hadEvent('Failed', /invalid UTF-8/) || /\$[ÂÃ]/.test(pod.scratch('seen') ?? '')),
  );
}
