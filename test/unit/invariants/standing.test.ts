import { expect } from 'chai';
import fc from 'fast-check';
import { kubeletStaysUp, terminalPhaseStays } from '../../fixtures/standing.ts';
import { exit, gone, mirrorOf, pod, ready } from '../../fixtures/entries.ts';
import { SEEDED } from '../../fixtures/support.ts';

describe('kubelet-stays-up', () => {
  it('fails on unasked exits, even while the node is no longer Ready', () => {
    const finding = kubeletStaysUp([ready(1000), ready(2000, 'False'), exit(3000), exit(4000), ready(5000)]);
    expect(finding).to.deep.equal({
      verdict: 'fail',
      seen: 'The kubelet exited on its own 2 times, first 3 s into the recording, with exit code 1',
    });
  });

  it('passes an exit that was asked for, and that of another service', () => {
    expect(kubeletStaysUp([ready(1), exit(2, 'kubelet', true), exit(3, 'runtime')]).verdict).to.equal('pass');
  });

  it('fails a kubelet that goes down with its runtime, and not one that starts without it', () => {
    const started = (t) => ({ kind: 'start', service: 'kubelet', t });
    const outage = [started(0), ready(1000), exit(60_000, 'runtime', true)];
    expect(kubeletStaysUp([...outage, exit(61_000)]).verdict).to.equal('fail');
    expect(kubeletStaysUp([...outage, exit(60_500, 'kubelet', true), started(60_600), exit(61_000)]).verdict).to.equal('pass');
  });

  it('does not judge a kubelet that had not come up', () => {
    expect(kubeletStaysUp([ready(1, 'False'), exit(2), ready(3)]).verdict).to.equal('pass');
  });
});

describe('terminal-phase-stays', () => {
  it('fails when a pod leaves a terminal phase', () => {
    const finding = terminalPhaseStays([pod(1000, 'a', 'Succeeded'), pod(2000, 'a', 'Failed')]);
    expect(finding).to.deep.equal({ verdict: 'fail', seen: 'Pod a went from Succeeded to Failed, 2 s into the recording' });
  });

  it('reads the last word of a deleted pod too', () => {
    expect(terminalPhaseStays([pod(1, 'a', 'Failed'), gone(2, 'a')]).verdict).to.equal('fail');
  });

  it('takes a new pod of the same name for another pod', () => {
    expect(terminalPhaseStays([gone(1, 'a'), pod(2, 'a', 'Pending', { metadata: { uid: 'second' } })]).verdict).to.equal('pass');
  });

  it('leaves mirror pods out', () => {
    const mirror = mirrorOf('a', 'mirror');
    expect(terminalPhaseStays([pod(1, 'a', 'Succeeded', mirror), pod(2, 'a', 'Running', mirror)]).verdict).to.equal('pass');
  });

  it('fails exactly when some pod has another phase after a terminal one', () => {
    const phases = fc.constantFrom('Pending', 'Running', 'Succeeded', 'Failed');
    const property = fc.property(fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), phases), { maxLength: 7 }), (steps) => {
      const left = steps.some(
        ([name, phase], at) =>
          ['Succeeded', 'Failed'].includes(phase) && steps.slice(at).some(([other, later]) => other === name && later !== phase),
      );
      expect(terminalPhaseStays(steps.map(([name, phase], t) => pod(t, name, phase))).verdict).to.equal(left ? 'fail' : 'pass');
    });
    fc.assert(property, SEEDED);
  });
});
