import { expect } from 'chai';
import { AT_ONCE, AWAIT_GO, entriesOf, scriptedPod, type Signature, spec, STALL, stopped } from '../../lib/index.ts';

const CHATTER = `${AWAIT_GO}; busybox yes ${'x'.repeat(999)} | head -n 2000; echo > /scratch/done`;

export default spec(
  {
    id: 'runtime-down-blocks-output',
    title: 'A container that writes to its log goes on while the runtime is down',
    story:
      'Containers outlive containerd, but only containerd reads their output. While it is down their pipes fill, and a ' +
      'program that logs stops at its next line.',
    symptom: 'Services hang while containerd is stopped or slow to restart, with their processes in pipe_write.',
    upstream: 'containerd/containerd#11511',
    remedy: 'Keep restarts of containerd short, or drain the node first.',
    signature: signature(),
    tags: ['logs', 'runtime', 'open'],
    needs: ['services', 'pod-files', 'cri-faults'],
    checks: { 'goes-on': 'The container writes 2 MB, and goes on' },
    known: ['goes-on'],
    proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'goes-on' },
  },
  async ({ pods, faults, control, check, now }) => {
    const pod = await pods.start(scriptedPod('app', CHATTER, { terminationGracePeriodSeconds: 1 }));
    const outage = control ? undefined : await faults.inject(stopped('runtime'));
    const done = pod.scratchShows('done', /\n/, now());
    await pod.writeScratch('go');
    await check('goes-on', () => expect(done).to.happenWithin(AT_ONCE));
    await outage?.undo();
  },
);

function signature(): Signature {
  return {
    shows: 'A container that wrote to its output got no further while the runtime was down',
    find: ({ entries }) => {
      const exit = entriesOf(entries, 'exit').findLast(({ service }) => service === 'runtime');
      const look = entriesOf(entries, 'file').findLast(({ path }) => path.endsWith('/scratch/done'));
      return exit && look && !look.found && look.t > exit.t + STALL ? [{ where: 'the container that writes' }] : [];
    },
  };
}
