import { expect } from 'chai';
import { verdictTable } from '../../../lib/report/formats/terminal.ts';
import { combineRepeats } from '../../../lib/judge/verdict/combine.ts';
import { result, run, side } from './examples.ts';

const combined = (...verdicts) => combineRepeats(verdicts.map((verdict) => result(verdict, { spec: 'a' })));

describe('--repeat', () => {
  it('gives the worst verdict, and the share of runs that differ from the commonest', () => {
    const flaky = combined('pass', 'pass', 'fail', 'pass', 'inconclusive');
    expect(flaky).to.deep.include({ verdict: 'fail', durationMs: 5 * 61_000 });
    expect(flaky.repeats.flakeRate).to.equal(0.4);
    expect(verdictTable(run([flaky]), { colour: false }))
      .to.include('40% (3 pass, 1 fail, 1 inconclusive)')
      .and.include('Flaky: 1.');
  });

  it('takes the worst by what the flags make of each verdict', () => {
    expect(combineRepeats([result('inconclusive'), result('known')], { strict: true }).verdict).to.equal('known');
    const runs = [result('fail', { regressions: [] }), result('inconclusive')];
    expect(combineRepeats(runs, { failOn: 'regression' }).verdict).to.equal('inconclusive');
  });

  it('does not call a steady failure flaky', () => {
    expect(combined('fail', 'fail').repeats.flakeRate).to.equal(0);
  });

  it('leaves a single run or a skip as it is', () => {
    expect(combined('pass')).not.to.have.property('repeats');
    expect(combined('skipped', 'skipped')).not.to.have.property('repeats');
  });

  it('lets no proof hold if its affected side passed once', () => {
    expect(combineRepeats([side('a', 'affected', 'fail'), side('a', 'affected', 'pass')]).proof.holds).to.equal(false);
  });
});
