import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { judgeDeadline } from '../../../lib/judge/checks/deadline.ts';
import { departedPods, leftoversIn } from '../../../lib/judge/invariants/leftovers.ts';
import { podGone, podRunning } from '../../../lib/recording/moments/pod-moments.ts';
import { kubeletStaysUp, terminalPhaseStays } from '../../fixtures/standing.ts';
import { readRecording } from '../../../lib/recording/file.ts';
import { entriesOf } from '../../../lib/recording/recording.ts';

const recorded = (name) => readRecording(fileURLToPath(new URL(`../../fixtures/recordings/${name}.jsonl`, import.meta.url)));

function judgeDeletions(entries, ms) {
  const deletions = entriesOf(entries, 'request').filter(({ verb }) => verb === 'delete');
  return judgeDeadline(
    entries,
    deletions.map(({ pod, t }) => podGone(pod, t)),
    { ms, why: 'a test' },
  );
}

function judgeRecovery(entries) {
  const restart = entriesOf(entries, 'fault').find(({ name, stage }) => name.startsWith('stop-service') && stage === 'undone');
  return judgeDeadline(entries, [podRunning('newcomer', restart.t)], { ms: 26_000, why: 'a test' });
}

describe('checks on recordings of real runs', () => {
  it('fails the deletions of kubelet 1.20.1, and passes those of 1.20.3', async () => {
    const [affected, fixed] = [await recorded('slow-deletion.affected'), await recorded('slow-deletion.fixed')];
    expect(judgeDeletions(affected, 25_000)).to.include({
      verdict: 'fail',
      seen: 'Pod polite-6 was gone 61.2 s after it was deleted, which is 36.2 s too late. Of 10 waits, 6 ran past the deadline',
    });
    expect(judgeDeletions(fixed, 25_000)).to.include({
      verdict: 'pass',
      seen: 'Pod polite-10 was gone 11.6 s after it was deleted. That was the longest of 10 waits',
    });
    for (const entries of [affected, fixed]) {
      expect([kubeletStaysUp(entries).verdict, terminalPhaseStays(entries).verdict]).to.deep.equal(['pass', 'pass']);
    }
  });

  it('fails the pods that kubelet 1.17.2 left Terminating', async () => {
    const seen = 'Pod pruned-before was still Terminating 28 s after it was deleted. Both waits ran past the deadline';
    expect(judgeDeletions(await recorded('prune-during-termination.affected'), 28_000)).to.include({ verdict: 'fail', seen });
  });

  it('sees the crash loop of kubelet 1.21.2, apart from the stop that was asked for', async () => {
    const entries = await recorded('orphaned-sandbox-restart.affected');
    const seen =
      'Pod newcomer was not running 26 s after the fault was undone. The pod was Pending. The kubelet exited 4 times meanwhile';
    expect(judgeRecovery(entries)).to.include({ verdict: 'fail', seen });
    expect(kubeletStaysUp(entries)).to.deep.equal({
      verdict: 'fail',
      seen: 'The kubelet exited on its own 4 times, first 25.2 s into the recording, with exit code 1',
    });
  });

  it('passes the recovery of kubelet 1.25.3', async () => {
    const entries = await recorded('orphaned-sandbox-restart.fixed');
    expect(judgeRecovery(entries)).to.include({
      verdict: 'pass',
      seen: 'Pod newcomer was running 3.5 s after the fault was undone',
    });
    expect(kubeletStaysUp(entries).verdict).to.equal('pass');
  });

  it('recognises every kind of leftover in what a real node held while the pod ran', async () => {
    const entries = await recorded('orphaned-sandbox-restart.fixed');
    const held = leftoversIn(entriesOf(entries, 'inventory')[0].inventory, departedPods(entries), []).map(({ text }) => text);
    expect(new Set(held.map((text) => text.split(' ')[0]))).to.have.all.keys(
      'container',
      'sandbox',
      'address',
      'mount',
      'cgroup',
    );
  });

  it('finds nothing left at the end but the address of the sandbox that the fault took', async () => {
    const entries = await recorded('orphaned-sandbox-restart.fixed');
    const left = (forgotten) =>
      leftoversIn(entriesOf(entries, 'inventory').at(-1).inventory, departedPods(entries), forgotten).map(({ text }) => text);
    expect(left([])).to.deep.equal(['address 10.201.0.2 of pod orphan']);
    expect(left(entriesOf(entries, 'sandbox-forgotten').map(({ id }) => id))).to.deep.equal([]);
  });
});
