import { expect } from 'chai';
import { callArrived, callSucceeded } from '../../../lib/recording/moments/calls.ts';
import { nodeCondition } from '../../../lib/recording/moments/node-moments.ts';
import { podEvent, podGone, podMoment, podRunning, replicasRunning } from '../../../lib/recording/moments/pod-moments.ts';
import { cameAfter, missingAfter } from '../../../lib/recording/moments/wording.ts';
import { firstEntry } from '../../../lib/recording/moments/moment.ts';
import { podView } from '../../../lib/spec/pod-view.ts';
import { given } from '../../../lib/spec/waiting.ts';
import { checkerAt } from '../../fixtures/checker.ts';
import { pod } from '../../fixtures/entries.ts';
import { rejection } from '../../fixtures/support.ts';

const never = () => false;
const shows = (what) => podMoment('a', what, 5, never);
const own = (what, more = {}) => ({ ...firstEntry(what, 5, never), ...more });
const request = (verb, name = 'a') => ({ t: 5, kind: 'request', verb, pod: name });
const view = podView({ recording: { entries: [] } }, 'a', 5);

describe('the words for a moment', () => {
  const KINDS = [
    [podGone('a', 5), 'Pod a was gone', 'Pod a was still Running'],
    [podRunning('a', 5), 'Pod a was running', 'Pod a was not running'],
    [podRunning('a', 5, ['old']), 'Pod a showed a new container running', 'Pod a showed no new container running'],
    [podEvent('a', 'Evicted', 5), 'Pod a got the event Evicted', 'Pod a had no Evicted event'],
    [view.ready(), 'Pod a was Ready', 'Pod a was not Ready'],
    [view.stopped(5), 'Every container of pod a had ended', 'A container of pod a was still running'],
    [view.stopped(5, 'app'), 'Container app of pod a had ended', 'Container app of pod a was still running'],
    [shows('has Succeeded'), 'Pod a had Succeeded', 'Pod a had not Succeeded'],
    [shows('has an address'), 'Pod a had an address', 'Pod a did not have an address'],
    [shows('runs a new sidecar'), 'Pod a was running a new sidecar', 'Pod a was not running a new sidecar'],
    [shows('shows the crash'), 'Pod a showed the crash', 'Pod a did not show the crash'],
    [
      callArrived('a', 'Stop', { since: 5 }),
      'The kubelet had called Stop for pod a',
      'The kubelet had not called Stop for pod a',
    ],
    [callSucceeded('a', 'Stop', { since: 5 }), 'Stop had succeeded for pod a', 'Stop had not succeeded for pod a'],
    [nodeCondition('Ready', 'True', 5), "The node's Ready condition was True", "The node's Ready condition was not True"],
    [replicasRunning('web', 2, never, 5), 'Every pod of web was running', 'Not every pod of web was running'],
    [own('it rains', { words: { came: 'It rained.', missing: 'It was dry' } }), 'It rained', 'It was dry'],
  ];
  for (const [moment, came, missing] of KINDS) {
    it(`are "${came}" and "${missing}"`, () => {
      expect(cameAfter(moment, [], 2500)).to.equal(`${came} after 2.5 s`);
      expect(missingAfter({ ...moment, explain: undefined }, [pod(1, 'a', 'Running')], 9000)).to.equal(`${missing} after 9 s`);
    });
  }

  it('quote a statement that cannot safely be put in the past', () => {
    for (const what of ['the witness turns unready', 'pod a is not Ready', 'pod a is up and has an address', 'pod a sings']) {
      expect(cameAfter(own(what), [], 2500)).to.equal(`It became true after 2.5 s that ${what}`);
      expect(missingAfter(own(what), [], 9000)).to.equal(`It was not true after 9 s that ${what}`);
    }
  });

  it('follow the new statement of a copied moment', () => {
    const copy = { ...callSucceeded('a', 'StartContainer', { since: 5 }), what: 'pod a has a new container' };
    expect(cameAfter(copy, [], 2500)).to.equal('Pod a had a new container after 2.5 s');
  });

  it("count from the spec's request for that pod, or from the undoing of a fault", () => {
    const told = (moment, entry) => cameAfter(moment, [entry], 2000);
    expect(told(podGone('a', 5), request('delete'))).to.equal('Pod a was gone 2 s after it was deleted');
    expect(told(view.stopped(5), request('delete'))).to.match(/ended 2 s after the pod was deleted$/);
    expect(told(view.ready(), { t: 5, kind: 'fault', stage: 'undone' })).to.match(/Ready 2 s after the fault was undone$/);
    expect(told(podGone('a', 5), request('delete', 'b'))).to.equal('Pod a was gone after 2 s');
    expect(told(podGone('a', 6), request('delete'))).to.equal('Pod a was gone after 2 s');
  });

  it('add an explanation as a sentence, or in brackets if it is a phrase', () => {
    const explained = (text) => missingAfter(own('it rains', { explain: () => text }), [], 9000);
    expect(explained('The sun shone.')).to.match(/that it rains\. The sun shone$/);
    expect(explained('web-1 is dry')).to.match(/that it rains \(web-1 is dry\)$/);
    expect(explained('')).to.match(/that it rains$/);
  });

  it('tell of a premise that did not come', async () => {
    const { recording } = checkerAt(100_000, request('create'), pod(6, 'a', 'Pending'));
    expect((await rejection(given({ recording }, view.running()))).message).to.equal(
      'The spec could not be set up. Pod a was not running 90 s after it was created. The pod was Pending.',
    );
    expect((await rejection(given({ recording }, view.ready(), 0))).message).to.include('not Ready at the start of the wait');
  });
});
