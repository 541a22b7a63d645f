import { expect } from 'chai';
import { leftAsStatusUnknown } from '../../../lib/recording/signature.ts';
import { explainPod } from '../../../lib/recording/explain.ts';
import { callSucceeded } from '../../../lib/recording/moments/calls.ts';
import { podEvent, podGone, podRunning, podTerminating, replicasRunning } from '../../../lib/recording/moments/pod-moments.ts';
import { timeOf } from '../../../lib/recording/moments/moment.ts';
import { cri, exit, gone, pod } from '../../fixtures/entries.ts';

const statuses = (...containerStatuses) => ({ status: { containerStatuses } });
const runs = (containerID) => ({ containerID, state: { running: {} } });
const DELETING = { metadata: { deletionTimestamp: '2025-01-01T00:00:00Z' } };
const event = (t, object, reason, message) => ({ t, kind: 'event', object, reason, message });

describe('moments of pods', () => {
  it('takes a pod for gone only when its own deletion was seen', () => {
    expect(timeOf(podGone('a', 0), [gone(1, 'b')])).to.equal(undefined);
    expect(timeOf(podGone('a', 0), [pod(1, 'a', 'Succeeded', DELETING), gone(2, 'a')])).to.equal(2);
  });

  it('takes a pod for terminating only until it is gone', () => {
    const entries = [pod(1, 'a', 'Running'), pod(2, 'a', 'Running', DELETING), gone(4, 'a', DELETING)];
    expect([0, 3, 5].map((since) => timeOf(podTerminating('a', since), entries))).to.deep.equal([2, 3, undefined]);
  });

  it('takes a pod for running once all its containers run', () => {
    const entries = [
      pod(1, 'a', 'Running'),
      pod(2, 'a', 'Running', statuses(runs('x'), { state: { waiting: {} } })),
      pod(3, 'a', 'Running', statuses(runs('x'), runs('y'))),
    ];
    expect(timeOf(podRunning('a', 0), entries)).to.equal(3);
  });

  it('is not fooled by a stale status that shows the former container', () => {
    const entries = [pod(1, 'a', 'Running', statuses(runs('old'))), pod(9, 'a', 'Running', statuses(runs('new')))];
    expect(timeOf(podRunning('a', 5, ['old']), entries)).to.equal(9);
  });

  it('counts only a call of that method, for that pod, that succeeded since', () => {
    const entries = [
      cri(1, 'StartContainer', 'a'),
      cri(6, 'CreateContainer', 'a'),
      cri(7, 'StartContainer', 'b'),
      cri(8, 'StartContainer', 'a', {}, { code: 'Unknown' }),
      cri(9, 'StartContainer', 'a'),
    ];
    expect(timeOf(callSucceeded('a', 'StartContainer', { since: 5 }), entries)).to.equal(9);
  });

  it('counts the replicas that run at the same time, each once', () => {
    const running = (t, name) => pod(t, name, 'Running');
    const entries = [running(1, 'r1'), running(2, 'r1'), running(3, 'other'), gone(4, 'r1'), running(5, 'r2'), running(6, 'r3')];
    expect(
      timeOf(
        replicasRunning('r', 2, ({ metadata }) => metadata.name.startsWith('r'), 0),
        entries,
      ),
    ).to.equal(6);
  });
});

describe('explainPod', () => {
  it("gives the pod's state, its last warning and the kubelet's unasked exits since a time", () => {
    const entries = [
      exit(1),
      pod(2, 'a', 'Running', DELETING),
      event(6, 'a', 'FailedKillPod', 'no such image'),
      event(7, 'a', 'Killing', 'Stopping container'),
      event(8, 'b', 'Failed', 'of another pod'),
      exit(9),
      exit(10, 'kubelet', true),
    ];
    expect(explainPod(entries, 'a', 5)).to.equal(
      'The pod was Terminating. Its last warning was FailedKillPod: no such image. The kubelet exited once meanwhile',
    );
  });

  it('falls back on the last failed call, and keeps both ends of a long error', () => {
    const text = explainPod(
      [cri(1, 'ContainerStatus', 'a', {}, { code: 'Unknown', error: `rpc error${'x'.repeat(9000)}the cause` })],
      'a',
      0,
    );
    expect(text).to.match(
      /^The API server had no such pod\. Its last failed CRI call was ContainerStatus: rpc errorx+ … x+the cause$/,
    );
    expect(text.length).to.be.below(500);
  });
});

describe('leftAsStatusUnknown', () => {
  const terminated = (reason) => ({ terminated: { reason } });
  const lost = statuses({ state: terminated('ContainerStatusUnknown') });

  it('goes by the last word on each of the named pods', () => {
    const entries = [
      gone(1, 'lost', lost),
      gone(2, 'waiting', statuses({ state: { waiting: {} }, lastState: terminated('ContainerStatusUnknown') })),
      pod(3, 'found', 'Running', lost),
      gone(4, 'found', statuses({ state: terminated('Completed') })),
      gone(5, 'unnamed', lost),
    ];
    expect(leftAsStatusUnknown(entries, ['lost', 'waiting', 'found', 'unseen'])).to.deep.equal(['lost', 'waiting']);
  });
});

describe('podEvent', () => {
  it('takes only an event of that reason, about that pod, from that time on', () => {
    const event = (t, object, reason) => ({ t, kind: 'event', object, reason, message: '' });
    const entries = [event(1, 'a', 'Evicted'), event(3, 'b', 'Evicted'), event(4, 'a', 'Killing'), event(5, 'a', 'Evicted')];
    expect(timeOf(podEvent('a', 'Evicted', 2), entries)).to.equal(5);
  });
});
