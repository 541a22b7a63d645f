import { expect } from 'chai';
import { Rules } from '../../../lib/node/cri/rules.ts';
import { canShare, concerns, confinedTo } from '../../../lib/runner/shared-namespace.ts';
import { roundOf, roundVerdict } from '../../../lib/judge/verdict/round.ts';
import { afterSharing, standsAsShared } from '../../../lib/judge/verdict/sharing.ts';
import { Recording } from '../../../lib/recording/recording.ts';
import { cri, exit, inventory, load, onNode, pod, ready } from '../../fixtures/entries.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { rejection } from '../../fixtures/support.ts';
import { agent } from '../verdict/examples.ts';

const [PASS, FAIL, DOUBT] = ['pass', 'fail', 'inconclusive'].map((verdict) => outcome(verdict));
const UNDER_LOAD = { ...DOUBT, trouble: undefined };
const CRASH = outcome('fail', [], { checks: [check('deleted', 'fail'), check('kubelet-stays-up', 'fail')] });

describe('sharing a cluster', () => {
  const spec = exampleSpec({ sharesCluster: true });

  it('is for specs that allow it, on a kubelet that keeps up, with no injected defect', () => {
    const request = { spec, prepared: { agent: agent('1.29.4') } };
    expect(canShare(request)).to.equal(true);
    expect(canShare({ ...request, spec: exampleSpec() })).to.equal(false);
    expect(canShare({ ...request, prepared: { agent: agent('1.25.3') } })).to.equal(false);
    expect(canShare({ ...request, defect: {} })).to.equal(false);
  });

  it('lets only a pass or a known failure stand', () => {
    const open = exampleSpec({ known: ['deleted'] });
    expect([PASS, FAIL, DOUBT, CRASH].map((round) => standsAsShared(spec, round))).to.eql([true, false, false, false]);
    expect([PASS, FAIL, DOUBT, CRASH].map((round) => standsAsShared(open, round))).to.eql([true, true, false, false]);
  });

  for (const [story, shared, alone, culpritFound, verdict] of [
    ['a failure that comes again alone', FAIL, FAIL, false, 'fail'],
    ['a failure that does not come again', FAIL, PASS, false, 'inconclusive'],
    ['lateness under load, then a pass', { ...FAIL, strained: ['deleted'] }, PASS, false, 'pass'],
    ['lateness and an unexplained crash', { ...CRASH, strained: ['deleted'] }, PASS, false, 'inconclusive'],
    ['no judgement, then a pass', DOUBT, PASS, false, 'inconclusive'],
    ['a pod that never got there under load, then a pass', UNDER_LOAD, PASS, false, 'inconclusive'],
    ['a pod that was late under load, then a pass', { ...UNDER_LOAD, strained: ['deleted'] }, PASS, false, 'pass'],
    ['no judgement, then a failure', DOUBT, FAIL, false, 'fail'],
    ['the spec that crashes the kubelet', CRASH, CRASH, true, 'fail'],
    ['its neighbour', CRASH, PASS, true, 'pass'],
    ['a crash that no spec causes alone', CRASH, PASS, false, 'inconclusive'],
  ]) {
    it(`gives ${verdict} for ${story}, and keeps both rounds`, () => {
      const result = afterSharing(spec, shared, alone, culpritFound);
      expect(roundVerdict(spec, result)).to.equal(verdict);
      expect(result.sharedRound).to.eql(roundOf(spec, shared));
      expect([result.trouble, ...result.notes].join()).to.include('Beside other specs');
    });
  }

  it('leaves a doubt only for a failure that did not come again', () => {
    expect(afterSharing(spec, FAIL, FAIL, false).trouble).to.equal(undefined);
    expect(afterSharing(spec, CRASH, FAIL, false).trouble).to.include('kubelet-stays-up');
  });
});

describe('a shared namespace', () => {
  const theirs = { ...onNode('a'), namespace: 'other' };

  it("records the node and its own calls, and not a neighbour's", () => {
    const kept = [ready(1), exit(2), load(3, 1), cri(4, 'StopContainer', 'a'), cri(5, 'ListContainers', 'a', { pod: undefined })];
    const all = [...kept, cri(6, 'StopContainer', 'a', { pod: theirs }), pod(7, 'a', 'Running')];
    expect(all.filter((entry) => concerns('default', entry))).to.eql(kept);
  });

  it("aims its faults at its own pods, though a neighbour's has the same name", async () => {
    const rules = new Rules();
    const node = confinedTo('default', { proxy: { addRule: async (rule) => rules.add(rule) } });
    await node.proxy.addRule({ id: 'r', methods: ['StopContainer'], pod: 'a', action: { type: 'hold' } });
    expect(rules.catch({ method: 'StopContainer', pod: theirs })).to.equal(undefined);
    expect(rules.catch({ method: 'StopContainer', pod: onNode('a') }).rule.id).to.equal('r');
  });

  it('sees only its own containers, and cannot stop the kubelet', async () => {
    const both = [{ pod: onNode('a') }, { pod: theirs }];
    const node = confinedTo('other', {
      runtime: { inventory: async () => inventory(0, { sandboxes: both, containers: both }).inventory },
    });
    expect(await node.runtime.inventory()).to.deep.include({ sandboxes: [both[1]], containers: [both[1]] });
    expect((await rejection(node.stop('kubelet', 'SIGTERM'))).message).to.include('only its own pods');
  });

  it('ends with its cluster, and does not end it', () => {
    const whole = new Recording();
    const [first, second] = [new Recording(whole), new Recording(whole)];
    first.end(new Error('over'));
    expect([whole.signal.aborted, second.signal.aborted]).to.eql([false, false]);
    whole.end(new Error('lost'));
    expect(second.signal.reason.message).to.equal('lost');
  });
});
