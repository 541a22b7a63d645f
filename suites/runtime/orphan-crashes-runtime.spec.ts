import { expect } from 'chai';
import {
  entriesOf,
  type Entry,
  firstEntry,
  heldCalls,
  inLog,
  politePod,
  removedSandbox,
  type Signature,
  spec,
} from '../../lib/index.ts';

const isRemoval = (entry: Entry): boolean =>
  entry.kind === 'cri' && entry.call.method === 'RemoveContainer' && entry.outcome.code === 'OK';
const isAnswer = (entry: Entry): boolean => entry.kind === 'cri' && entry.outcome.code === 'OK';
const isCrash = (entry: Entry): boolean => entry.kind === 'exit' && entry.service === 'runtime' && !entry.asked;

export default spec(
  {
    id: 'orphan-crashes-runtime',
    title: 'The runtime survives the removal of a container that has lost its sandbox',
    story:
      "containerd tells NRI, which is on by default from 2.0, of each container's removal, along with the addresses of its " +
      'sandbox. It read them without asking whether the sandbox was still there, so deleting a pod with an orphaned ' +
      'container crashed the runtime of the whole node.',
    symptom:
      'containerd exits with "panic: runtime error: invalid memory address or nil pointer dereference", in ' +
      '"(*criPodSandbox).GetIPs" or, from 2.3, in "(*API).nriPodSandbox".',
    upstream: 'containerd/containerd#13683',
    remedy: '',
    workaround: {
      advice: 'Set disable = true for the plugin io.containerd.nri.v1.nri.',
      setup: { containerd: { 'io.containerd.nri.v1.nri': { disable: true } } },
    },
    upgrades: [
      {
        program: 'containerd',
        to: '2.2.6',
        advice:
          'The fix is in containerd 2.2.6 and 2.3.3. 2.3.4 has it, but crashes in nriPodSandbox as soon as the container exits.',
      },
    ],
    signature: signature(),
    breaks: ['agent-stays-up'],
    tags: ['runtime', 'open'],
    needs: ['cri-faults', 'services', 'sandbox-removal'],
    judgesRuntimeExit: true,
    checks: { 'runtime-stays-up': 'The runtime stops and removes the container without exiting' },
    known: ['runtime-stays-up'],
    knownIn: { containerd: '>=2.0.0' },
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@2.1' }, fixed: null, fails: 'runtime-stays-up' },
  },
  async ({ pods, faults, control, entries, given, check, now }) => {
    const pod = await pods.start(politePod('orphan'));

    // Holding the kubelet back spares it a restart, which some releases do not survive with an orphan on the node.
    const hold = await faults.apply(heldCalls({ method: 'StopContainer', pod }));
    const { at } = await pod.delete();
    await hold.landed();
    if (!control) await faults.inject(removedSandbox(pod));
    await hold.undo();

    await given(
      firstEntry('the runtime has removed the container, or crashed', at, (entry) => isRemoval(entry) || isCrash(entry)),
    );
    const crashes = entriesOf(entries, 'exit').filter(isCrash);
    await check('runtime-stays-up', () => expect(crashes).to.deep.equal([]), {
      pass: 'The runtime removed the container, and kept running',
      fail: crashes.map(({ status }) => `The runtime ended unexpectedly, with ${status}`),
    });
    // The checks at the end of every spec need a runtime to ask.
    if (crashes.length > 0) await given(firstEntry('the runtime answers again', now(), isAnswer));
  },
);

function signature(): Signature {
  return inLog('containerd panicked as it described a sandbox to NRI', {
    runtime: /\(\*criPodSandbox\)\.GetIPs\(|\(\*API\)\.nriPodSandbox\(/,
  });
}
