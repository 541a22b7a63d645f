import { expect } from 'chai';
import { entriesOf, firstEntry, type Moment, type Signature, spec, STALL, stopped, WORK } from '../../lib/index.ts';

const REPORT_SECONDS = 2;
/** The kubelet may put off its first report by up to half as much again. */
const REPORTS = { ms: 3 * REPORT_SECONDS * 1000 + WORK, why: 'two reports with their jitter, and 10 s of work' };

export default spec(
  {
    id: 'restart-silences-status',
    title: "A restarted kubelet goes on reporting the node's status",
    story:
      'A restarted kubelet had no time of a last report, and took that to mean that none was due. Until something on the ' +
      'node changed it posted no status, and so asked for no serving certificate either.',
    symptom:
      "After a kubelet restart, the lastHeartbeatTime of the node's conditions stands still. With serverTLSBootstrap, the " +
      "kubelet's certificate is not renewed.",
    upstream: 'kubernetes/kubernetes#130001',
    remedy: "Cause any change of the node's status, for example by pulling an image.",
    upgrades: [{ program: 'kubelet', to: '1.32.3' }],
    signature: signature(),
    tags: ['restart'],
    needs: ['services'],
    setup: { kubelet: { nodeStatusUpdateFrequency: '1s', nodeStatusReportFrequency: `${REPORT_SECONDS}s` } },
    checks: { reports: "The node's heartbeat moves on" },
    proof: {
      affected: { kubelet: '1.32.2', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.32.3', runtime: 'containerd@1.7.24' },
      fails: 'reports',
    },
  },
  async ({ faults, given, check, now }) => {
    const heartbeat = (since: number): Moment => ({
      ...firstEntry("the kubelet reports the node's status", since, ({ kind }) => kind === 'node'),
      words: { came: "The kubelet had reported the node's status", missing: "The kubelet had not reported the node's status" },
    });
    // Lets the status settle, since a change is reported in any case.
    for (let report = 0; report < 3; report++) await given(heartbeat(now() + 1));

    const restartedAt = await (await faults.inject(stopped('kubelet'))).undo();
    await check('reports', () => expect(heartbeat(restartedAt)).to.happenWithin(REPORTS));
  },
);

function signature(): Signature {
  return {
    shows: "A restarted kubelet worked, and did not report the node's status",
    find: ({ entries }) => {
      const [, restart] = entriesOf(entries, 'start').filter(({ service }) => service === 'kubelet');
      const beats = entriesOf(entries, 'node').filter(({ heartbeat }) => heartbeat);
      const wasFrequent = beats.length > 2 && beats.at(-1)!.t - beats.at(-2)!.t < STALL;
      const isSilent =
        restart && beats.at(-1)!.t < restart.t && (entriesOf(entries, 'cri').at(-1)?.t ?? 0) > restart.t + 3 * STALL;
      return wasFrequent && isSilent ? [{ where: 'the node' }] : [];
    },
  };
}
