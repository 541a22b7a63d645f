import { expect } from 'chai';
import fc from 'fast-check';
import type { Entry } from '../../../lib/recording/entry.ts';
import { apiMarks } from '../../../lib/report/evidence/api-marks.ts';
import { callMarks } from '../../../lib/report/evidence/call-marks.ts';
import { checkMarks, faultMarks, processMarks } from '../../../lib/report/evidence/node-marks.ts';
import { landmarksOf, focusOf } from '../../../lib/report/evidence/focus.ts';
import { cri, exit, gone, inventory, onNode, pod, ready } from '../../fixtures/entries.ts';
import { SEEDED } from '../../fixtures/support.ts';

const END = 100_000;
const brief = (marks) => marks.map(({ row, start, end, label }) => [row, start, end, label]);
const failed = (t, error, name = 'a') => cri(t, 'RunPodSandbox', name, {}, { code: 'Unknown', error });
const fault = (t, stage): Entry => ({ t, kind: 'fault', name: 'hold-cri: PullImage', stage });
const check = (t, id, verdict, wait?): Entry => ({ t, kind: 'check', id, verdict, wait });

describe('the marks of a timeline', () => {
  it('folds a loop of one error into a band, however long its back-off, and whatever ids the error names', () => {
    const loop = [1, 10_001, 50_001].map((t) => failed(t, `no sandbox ${String(t).padStart(64, 'f')}`));
    const [band, ...others] = callMarks(loop, END);
    expect(others).to.eql([]);
    expect(band).to.deep.include({ row: 'RunPodSandbox failed', start: 0, end: 50_001, tone: 'bad', ticks: [0, 10_000, 50_000] });
    expect(band.label).to.match(/^3× Unknown: no sandbox/);
  });

  it('keeps apart other pods, other errors, other timeouts, and failures with a success between them', () => {
    const stop = (t, timeoutSeconds) => cri(t, 'StopContainer', 'a', { timeoutSeconds });
    expect(callMarks([failed(1, 'x'), failed(2, 'x', 'b'), failed(3, 'y')], END)).to.have.length(3);
    expect(callMarks([failed(1, 'x'), cri(2, 'RunPodSandbox', 'a'), failed(3, 'x')], END)).to.have.length(3);
    expect(callMarks([stop(1, 30), stop(2, 2)], END)).to.have.length(2);
  });

  it('loses no call in folding', () => {
    const call = fc.tuple(
      fc.nat(20_000),
      fc.constantFrom('a', 'b'),
      fc.constantFrom('ListContainers', 'StopContainer'),
      fc.boolean(),
    );
    const property = fc.property(fc.array(call), (calls) => {
      let t = 1;
      const entries = calls.map(([gap, name, method, ok]) => cri((t += gap), method, name, {}, { code: ok ? 'OK' : 'NotFound' }));
      const counts = callMarks(entries, t).map(({ detail }) => Number(/^(\d+) times/.exec(detail)?.[1] ?? 1));
      expect(counts.reduce((sum, count) => sum + count, 0)).to.equal(entries.length);
    });
    fc.assert(property, SEEDED);
  });

  it('shows a pause in the polling, a call that was never answered, and an image by its name', () => {
    const polls = [1000, 2000, 9000].map((t) => cri(t, 'ListContainers', 'a'));
    const held: Entry = { t: 5, kind: 'cri-begin', call: { id: 7, method: 'PullImage', pod: onNode('a'), rule: 'r' } };
    const images = inventory(1, { images: [{ id: 'sha256:1', tags: ['host/pause:1'], pinned: false }] });
    expect(brief(callMarks([images, held, ...polls, cri(9500, 'RemoveImage', 'a', { image: 'sha256:1' })], END))).to.eql([
      ['Lists and statuses', 999, 2000, undefined],
      ['Lists and statuses', 8999, 9000, undefined],
      ['RemoveImage', 9499, 9500, 'pause:1'],
      ['PullImage', 5, END, 'no answer, held by the fault'],
    ]);
  });

  it("gives a pod's states, and the node's trouble once it has been Ready", () => {
    const deleted = { metadata: { deletionTimestamp: new Date(0) } };
    const entries = [
      ready(0, 'False'),
      ready(1),
      pod(2, 'a', 'Running'),
      pod(3, 'a', 'Running'),
      pod(4, 'a', 'Running', deleted),
    ];
    expect(brief(apiMarks([...entries, gone(5, 'a'), ready(6, 'Unknown')], END))).to.eql([
      ['a', 2, 4, 'Running'],
      ['a', 4, 5, 'Terminating'],
      ['a', 5, undefined, 'gone'],
      ['Node', 6, END, 'NotReady'],
    ]);
  });

  it('folds a crash loop, and tells it from a stop that was asked for', () => {
    const start = (t): Entry => ({ t, kind: 'start', service: 'kubelet' });
    const marks = processMarks([start(0), exit(1, 'kubelet', true), start(2), exit(3), start(4), exit(5)], END);
    expect(brief(marks.filter(({ tone }) => tone === 'bad'))).to.eql([['kubelet exits', 3, 5, '2× exit code 1']]);
  });

  it('draws a fault until it is undone, and a missed deadline from the deadline on', () => {
    expect(brief(faultMarks([fault(1, 'applied'), fault(9, 'undone')], END))).to.eql([['hold-cri', 1, 9, 'PullImage']]);
    const wait = { what: 'pod a is gone', since: 1000, deadlineMs: 5000, cameAt: 9000 };
    expect(brief(checkMarks([check(9000, 'deleted', 'fail', wait)], END))).to.eql([
      ['deleted', 1000, 6000, undefined],
      ['deleted', 6000, 9000, 'pod a is gone after 8 s'],
    ]);
  });
});

describe('the violation', () => {
  const waitFor = (name, since) => ({ what: `pod ${name} is gone`, since, deadlineMs: 1000 });
  const entries = [
    pod(1, 'a', 'Running'),
    pod(1, 'a-b', 'Running'),
    fault(2000, 'applied'),
    check(4000, 'one', 'pass', waitFor('a', 3000)),
  ];

  it('is the wait that failed, with the pod that it was for', () => {
    const late = check(9000, 'two', 'fail', waitFor('a-b', 5000));
    expect(focusOf([...entries, late], '')).to.eql({ from: 4000, to: Infinity, pods: ['a-b'] });
    expect([...landmarksOf([...entries, late])][0]).to.eql(['the start of the check two', 5000]);
  });

  it('is all from the first fault on, if no wait failed', () => {
    expect(focusOf(entries, 'it exited')).to.eql({ from: 1000, to: Infinity, pods: ['a', 'a-b'] });
  });
});
