import { expect } from 'chai';
import { failsCheck } from '../../../lib/judge/verdict/policy.ts';
import { judgeSpec } from '../../../lib/judge/verdict/spec.ts';
import { check, exampleSpec, outcome } from '../../fixtures/rounds.ts';

const spec = exampleSpec({ checks: { deleted: 'The pod is gone', other: 'Something else holds' } });

describe('the check that bisect follows', () => {
  for (const [story, id, verdicts, more, fails] of [
    ['fails', 'deleted', { deleted: 'fail', other: 'pass' }, {}, true],
    ['holds', 'deleted', { deleted: 'pass', other: 'pass' }, {}, false],
    ['holds while another fails', 'deleted', { deleted: 'pass', other: 'fail' }, {}, false],
    ['was not reached, as another failed', 'deleted', { other: 'fail' }, { unreached: ['deleted'] }, undefined],
    ['holds in a round that met trouble', 'deleted', { deleted: 'pass', other: 'fail' }, { trouble: 'etcd died.' }, undefined],
    ['is a standing one, and another failed', 'kubelet-stays-up', { 'kubelet-stays-up': 'pass', other: 'fail' }, {}, undefined],
  ]) {
    it(`${fails === undefined ? 'does not tell' : fails ? 'blames the release' : 'clears the release'} if it ${story}`, () => {
      const round = outcome('pass', [], { checks: Object.entries(verdicts).map((each) => check(...each)), ...more });
      const result = judgeSpec(spec, '', { use: { kind: 'none' }, agent: [round], reference: [] });
      expect(failsCheck(spec, id, result)).to.equal(fails);
    });
  }
});
