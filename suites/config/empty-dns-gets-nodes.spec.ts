import { expect } from 'chai';
import { inPod, scriptedPod, type Signature, spec } from '../../lib/index.ts';

export default spec(
  {
    id: 'empty-dns-gets-nodes',
    title: "A pod gets an empty resolv.conf when the kubelet's is empty",
    story:
      "containerd took an empty DNS configuration for none at all, and gave the pod the node's own /etc/resolv.conf. On " +
      'many nodes that names a resolver on loopback, which no pod can reach.',
    symptom: "With an empty file as the kubelet's resolvConf, pods have the name servers of the node's /etc/resolv.conf.",
    upstream: 'kubernetes/kubernetes#120748',
    remedy: 'Put any line of options in the file.',
    upgrades: [{ program: 'containerd', to: '1.7.20', backports: ['1.6.34'] }],
    signature: signature(),
    tags: ['config', 'runtime'],
    needs: ['pod-files', 'cri-faults'],
    setup: { kubelet: { resolvConf: '/dev/null' } },
    checks: { 'no-name-server': "The pod's resolv.conf names no server" },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fails: 'no-name-server',
    },
  },
  async ({ pods, check }) => {
    const pod = await pods.start(scriptedPod('app', 'echo $(grep ^nameserver /etc/resolv.conf) > /scratch/resolv.conf'));
    const servers = await pod.awaitScratch('resolv.conf');
    await check('no-name-server', () => expect(servers).to.be.empty, {
      pass: 'It named none',
      fail: "It had the node's name servers",
    });
  },
);

function signature(): Signature {
  return inPod(
    "A pod that was to have no name server got the node's resolv.conf",
    (pod) => pod.spec.dnsPolicy === 'Default' && /nameserver/.test(pod.scratch('resolv.conf') ?? ''),
  );
}
