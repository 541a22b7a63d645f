import { expect } from 'chai';
import { HOUSEKEEPING, inPod, type Signature, spec } from '../../lib/index.ts';
import { podThatLostAChild, wasKilled } from './out-of-memory.ts';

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
  async (context) => {
    const { letPass, check } = context;
    const pod = await podThatLostAChild(context, 0);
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
      pod.inits.some(({ name }) => timesMade(name) === 1 && pod.showed((shown) => wasKilled(shown, name, 0))) &&
      pod.spec.containers.some(({ name }) => timesMade(name) > 0)
    );
  });
}
