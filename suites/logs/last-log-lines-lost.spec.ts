import { expect } from 'chai';
import { AT_ONCE, container, entriesOf, isTerminal, logLines, podOf, type Signature, spec } from '../../lib/index.ts';

const CONTAINERS = ['a', 'b', 'c'];
/** Short lines keep the runtime's logger behind the container. */
const BURST = "busybox yes '' | head -n 60000; echo END";

export default spec(
  {
    id: 'last-log-lines-lost',
    title: "A container's log has the last lines that it wrote before it exited",
    story:
      'As a container exited, containerd closed its output before it had read all of it. The end of the log was lost, which ' +
      'is where a program says why it failed.',
    symptom: 'The log of a container that wrote much just before its exit is cut short.',
    upstream: 'containerd/containerd#7289',
    remedy: 'Have the container wait a few seconds before it exits.',
    upgrades: [{ program: 'containerd', to: '1.7.3', backports: ['1.6.22'] }],
    signature: signature(),
    tags: ['logs', 'runtime'],
    needs: ['pod-files', 'cri-faults'],
    checks: { 'logs-are-whole': 'Each log ends with the last line' },
    proof: {
      affected: { kubelet: '1.34.3', runtime: 'containerd@1.6.20' },
      fixed: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' },
      fails: 'logs-are-whole',
    },
  },
  async ({ pods, given, check }) => {
    const pod = await pods.create(
      podOf('job', { restartPolicy: 'Never', containers: CONTAINERS.map((name) => container(name, BURST)) }),
    );
    const since = await given(pod.shows('has ended', isTerminal));
    const ends = CONTAINERS.map((name) => pod.logs(/END\n$/, { container: name, since }));
    await check('logs-are-whole', () => expect(ends).to.happenWithin(AT_ONCE));
  },
);

function signature(): Signature {
  return {
    shows: "The runtime closed a container's output while it was still reading it",
    find(traces) {
      const lines = logLines(traces, 'runtime', /Failed to pipe stdout of container/);
      // It logs the same for a container that it could not start.
      return entriesOf(traces.entries, 'cri')
        .filter(({ call, outcome }) => call.method === 'StartContainer' && outcome.code === 'OK')
        .filter(({ call }) => lines.some((line) => line.includes(call.containerId!)))
        .map(({ call }) => ({ where: `pod ${call.pod?.name}`, pod: call.pod?.name }));
    },
  };
}
