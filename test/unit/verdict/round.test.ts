import { expect } from 'chai';
import fc from 'fast-check';
import { assess, roundVerdict } from '../../../lib/judge/verdict/round.ts';
import { check } from '../../fixtures/rounds.ts';
import { SEEDED } from '../../fixtures/support.ts';

function verdictOf(checks, landed = [true], trouble = undefined, more = {}) {
  const spec = { checks: {}, relative: ['reported'] };
  const facts = { checks, standing: [], trouble, faults: landed.map((landed) => ({ name: 'a fault', landed })), ...more };
  const verdict = roundVerdict(spec, facts);
  return { verdict, ...(verdict === 'inconclusive' && { reason: assess(spec, facts).doubt }) };
}

describe('roundVerdict', () => {
  it('passes when the faults landed and the checks held, and leaves relative checks to the comparison', () => {
    expect(verdictOf([check('deleted', 'pass'), check('reported', 'fail')])).to.deep.equal({ verdict: 'pass' });
  });

  it('lets a violation stand beside a doubtful check and later trouble', () => {
    expect(verdictOf([check('other', 'inconclusive'), check('deleted', 'fail')], [true], 'etcd died')).to.deep.equal({
      verdict: 'fail',
    });
  });

  it('neither passes nor fails a check when a fault did not land', () => {
    for (const verdict of ['pass', 'fail']) {
      expect(verdictOf([check('deleted', verdict)], [true, false])).to.deep.equal({
        verdict: 'inconclusive',
        reason: 'The fault did not land: a fault.',
      });
    }
  });

  it('does not pass a round that lacks a check', () => {
    expect(verdictOf([], [], undefined, { standing: ['node-still-removes-pods'] })).to.deep.equal({
      verdict: 'inconclusive',
      reason: 'The spec ended without its checks node-still-removes-pods.',
    });
  });

  it('fails a kubelet that died before the fault could land', () => {
    expect(verdictOf([check('kubelet-stays-up', 'fail')], [false], 'The fault did not land.').verdict).to.equal('fail');
  });

  it('gives the trouble, or else the doubtful check, as the reason', () => {
    const checks = [check('deleted', 'inconclusive')];
    expect(verdictOf(checks, [false], 'etcd died').reason).to.equal('etcd died');
    expect(verdictOf(checks).reason).to.equal('deleted: deleted gave inconclusive.');
  });

  it('passes only a flawless round, fails only on a violation, and gives every doubt a reason', () => {
    const anyCheck = fc.tuple(
      fc.constantFrom('deleted', 'reported', 'kubelet-stays-up'),
      fc.constantFrom('pass', 'pass', 'fail', 'inconclusive'),
    );
    const few = { maxLength: 3 };
    const trouble = fc.constantFrom(undefined, undefined, '', 'etcd died');
    const property = fc.property(fc.array(anyCheck, few), fc.array(fc.boolean(), few), trouble, (checks, landed, trouble) => {
      const { verdict, reason } = verdictOf(
        checks.map((each) => check(...each)),
        landed,
        trouble,
      );
      const absolute = checks.filter(([id, verdict]) => id !== 'reported' || verdict !== 'fail').map(([, verdict]) => verdict);
      expect(verdict === 'pass').to.equal(
        trouble === undefined && landed.every(Boolean) && absolute.every((each) => each === 'pass'),
      );
      if (verdict === 'fail') expect(absolute).to.include('fail');
      expect(reason !== undefined).to.equal(verdict === 'inconclusive');
    });
    fc.assert(property, SEEDED);
  });
});
