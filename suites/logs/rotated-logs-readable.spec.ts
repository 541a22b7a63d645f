import { expect } from 'chai';
import { entriesOf, fileShows, scriptedPod, type Signature, spec } from '../../lib/index.ts';

const OTHERS_MAY_READ = 0o004;

export default spec(
  {
    id: 'rotated-logs-readable',
    title: 'A compressed log is no easier to read than the log that it was',
    story:
      "The runtime keeps a container's log from other users of the node. As the kubelet compressed an old log, it wrote the " +
      'new file for anyone to read.',
    symptom: 'In /var/log/pods, the .gz files have the mode 0644, and the logs 0640.',
    upstream: 'kubernetes/kubernetes#129787',
    remedy: 'Keep other users out of /var/log/pods itself.',
    upgrades: [{ program: 'kubelet', to: '1.33.0' }],
    signature: signature(),
    tags: ['logs'],
    needs: ['pod-files', 'cri-faults'],
    setup: { kubelet: { containerLogMaxSize: '10Ki', containerLogMonitorInterval: '3s' } },
    checks: { 'no-wider': 'The compressed log has no permission that the live one lacks' },
    proof: {
      affected: { kubelet: '1.32.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.33.4', runtime: 'containerd@1.7.24' },
      fails: 'no-wider',
    },
  },
  async ({ pods, given, look, check, now }) => {
    const pod = await pods.start(scriptedPod('app', 'while :; do busybox yes | head -n 500; sleep 1; done & true'));
    const folder = pod.logFolder();
    const isCompressed = (name: string): boolean => name.endsWith('.gz');
    await given(fileShows(folder, 'a log has been compressed', now(), (found) => found?.names?.some(isCompressed) ?? false));
    // The rotation that compressed it is then over, so the live log is there.
    await given(pod.answered('ReopenContainerLog', { nth: 2 }));

    const name = (await look(folder))!.names!.findLast(isCompressed);
    const [live = 0, compressed = 0] = [(await look(`${folder}/0.log`))!.mode, (await look(`${folder}/${name}`))!.mode];
    await check(
      'no-wider',
      () => expect(compressed & ~live).to.equal(0),
      `The log had the mode ${live.toString(8)}, and the compressed one ${compressed.toString(8)}`,
    );
  },
);

function signature(): Signature {
  return {
    shows: 'The kubelet compressed a log into a file that anyone may read',
    find: ({ entries }) =>
      entriesOf(entries, 'file')
        .filter(({ path, found }) => /\.log\..*\.gz$/.test(path) && found && found.mode & OTHERS_MAY_READ)
        .map(({ path }) => ({ where: path })),
  };
}
