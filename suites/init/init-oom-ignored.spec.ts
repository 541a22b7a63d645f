import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'chai';
import { AWAIT_GO, container, HOUSEKEEPING, inPod, politePod, type Signature, spec, statusOf } from '../../lib/index.ts';

/** The pauses let the runtime begin to watch for a kill, and hear of it before the exit. */
const LOSES_A_CHILD = `${AWAIT_GO}; sleep 1; dd if=/dev/zero of=/dev/null bs=100M count=1; sleep 1; exit 0`;
/** On cgroup v2 the kernel kills the whole container, unless the kubelet has singleProcessOOMKill. This does what that would. */
const SPARE_THE_PARENT = 'for file in $(find /sys/fs/cgroup -path "*$1*" -name memory.oom.group); do echo 0 > "$file"; done';

const wasKilled = (pod: V1Pod, name: string): boolean => statusOf(pod, name)?.state?.terminated?.reason === 'OOMKilled';

export default spec(
  {
    id: 'init-oom-ignored',
    title: 'The app does not start after its init container ran out of memory',
    story:
      "When the kernel kills a child of an init container's script, the script may still exit 0. The kubelet looked only at " +
      'that code, and started the app although its set-up had been cut short.',
    symptom: 'A pod is Running, and its init container shows the reason OOMKilled.',
    upstream: 'kubernetes/kubernetes#104454',
    remedy: "Begin the init container's script with set -e.",
    upgrades: [{ program: 'kubelet', to: '1.23.0' }],
    signature: signature(),
    tags: ['init'],
    needs: ['cri-faults', 'pod-files'],
    sharesCluster: true,
    checks: { 'app-not-started': 'The app container is not made' },
    proof: {
      affected: { kubelet: '1.22.4', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.23.5', runtime: 'containerd@1.7.24' },
      fails: 'app-not-started',
    },
  },
  async ({ pods, node, given, letPass, check }) => {
    const init = container('init', LOSES_A_CHILD, { resources: { limits: { memory: '48Mi' } } });
    const pod = await pods.create(politePod('app', { restartPolicy: 'Never', initContainers: [init] }));
    await given(pod.answered('StartContainer'));
    await node.run(['sh', '-c', SPARE_THE_PARENT, 'sh', pod.answers('StartContainer')[0]!.call.containerId!]);
    await pod.writeScratch('go');
    const exitedWell = (shown: V1Pod): boolean => statusOf(shown, 'init')?.state?.terminated?.exitCode === 0;
    await given(
      pod.shows(
        'shows its init container as OOMKilled, with exit code 0',
        (shown) => wasKilled(shown, 'init') && exitedWell(shown),
      ),
    );
    // The same sync that showed this goes on to make the app.
    await letPass(HOUSEKEEPING);
    await check('app-not-started', () => expect(pod.calls('CreateContainer', { container: 'app' })).to.be.empty, {
      pass: 'The kubelet did not make it',
      fail: 'The kubelet made the app container',
    });
  },
);

function signature(): Signature {
  return inPod('The kubelet made the app after an init container that it showed as OOMKilled', (pod) => {
    const timesMade = (name: string): number => pod.calls('CreateContainer', name).length;
    return (
      pod.inits.some(({ name }) => timesMade(name) === 1 && pod.showed((shown) => wasKilled(shown, name))) &&
      pod.spec.containers.some(({ name }) => timesMade(name) > 0)
    );
  });
}
