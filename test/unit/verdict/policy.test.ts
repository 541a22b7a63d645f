import { expect } from 'chai';
import fc from 'fast-check';
import { exitCodeOfAll, VERDICTS_WORST_FIRST } from '../../../lib/judge/verdict/policy.ts';
import { headlineOf } from '../../../lib/report/headline.ts';
import { everyVerdict, result, run, side } from './examples.ts';

const exitCode = (results, options = {}) => exitCodeOfAll([run(results, options)]);

describe('the exit code of run', () => {
  for (const [verdicts, options, code] of [
    [['pass'], {}, 0],
    [['pass', 'known'], {}, 0],
    [['pass', 'known'], { strict: true }, 1],
    [['inconclusive', 'fail'], {}, 1],
    [['pass', 'inconclusive'], {}, 3],
    [['pass', 'skipped'], {}, 0],
    [['pass', 'skipped'], { required: ['skipped-spec'] }, 3],
    [['pass'], { required: ['never-reported'] }, 3],
    [['skipped'], {}, 3],
    [[], {}, 3],
  ] as const) {
    it(`is ${code} for [${verdicts}] with ${JSON.stringify(options)}`, () => {
      expect(
        exitCode(
          verdicts.map((verdict) => result(verdict)),
          options,
        ),
      ).to.equal(code);
    });
  }

  it('is 1 or 3 when interrupted, by whether anything had failed', () => {
    const property = fc.property(fc.array(fc.constantFrom(...VERDICTS_WORST_FIRST)), (verdicts) => {
      const interrupted = run(
        verdicts.map((verdict) => result(verdict)),
        { interrupted: true },
      );
      expect(exitCodeOfAll([interrupted])).to.equal(verdicts.includes('fail') ? 1 : 3);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('the exit code and headline of prove', () => {
  for (const [affected, fixed, code, headline] of [
    ['fail', 'pass', 0, '1 of 1 spec proven.'],
    ['pass', 'pass', 1, '0 of 1 spec proven: 1 not holding.'],
    ['fail', 'fail', 1, '0 of 1 spec proven: 1 not holding.'],
    ['inconclusive', 'fail', 1, '0 of 1 spec proven: 1 not holding.'],
    ['inconclusive', 'pass', 3, '0 of 1 spec proven: 1 inconclusive.'],
    ['skipped', 'pass', 0, '0 of 1 spec proven: 1 partly proven. Sides skipped: a (affected).'],
    ['fail', 'skipped', 0, '0 of 1 spec proven: 1 partly proven. Sides skipped: a (fixed).'],
    ['skipped', 'skipped', 3, '0 of 1 spec proven: 1 skipped. Sides skipped: a (affected), a (fixed).'],
  ] as const) {
    it(`affected ${affected}, fixed ${fixed}: ${code}, ${headline}`, () => {
      const sides = [side('a', 'affected', affected), side('a', 'fixed', fixed)];
      expect(exitCode(sides, { required: ['a'], strict: true })).to.equal(code);
      expect(headlineOf(run(sides))).to.equal(headline);
    });
  }

  it('is 1 when the affected side fails another check than the named one', () => {
    const affected = side('a', 'affected', 'fail');
    expect(exitCode([{ ...affected, proof: { ...affected.proof, holds: false } }])).to.equal(1);
  });

  it('is 3 when a required spec had no side run, unless skips are allowed', () => {
    const sides = [side('a', 'affected', 'fail'), side('b', 'affected', 'skipped')];
    expect(exitCode(sides, { required: ['b'] })).to.equal(3);
    expect(exitCode(sides, { required: [] })).to.equal(0);
  });

  it('counts an open bug with its control, and an injected proof in place of a skipped release, as proven', () => {
    const injected = [side('b', 'affected', 'skipped'), side('b', 'injected', 'fail'), side('b', 'control', 'pass')];
    const sides = [side('a', 'affected', 'fail'), side('a', 'control', 'pass'), ...injected];
    expect(headlineOf(run(sides))).to.equal('2 of 2 specs proven. Sides skipped: b (affected).');
  });

  it('does not count a spec that was never seen to pass as proven', () => {
    expect(headlineOf(run([side('a', 'affected', 'fail')]))).to.equal('0 of 1 spec proven: 1 partly proven.');
  });
});

describe('the headline of run', () => {
  it('says how many ran, of how many, and counts each verdict', () => {
    expect(headlineOf(run([...everyVerdict(), result('pass')]))).to.equal(
      '5 of 6 specs ran: 1 fail, 1 inconclusive, 1 known, 1 skipped, 2 pass.',
    );
  });

  it('does not count a spec that never began', () => {
    const results = [result('pass'), result('inconclusive'), result('inconclusive', { durationMs: 0 })];
    expect(headlineOf(run(results))).to.equal('2 of 3 specs ran: 2 inconclusive, 1 pass.');
  });

  it('says that the run was interrupted', () => {
    expect(headlineOf(run([result('pass')], { interrupted: true }))).to.equal('Interrupted. 1 of 1 spec ran: 1 pass.');
  });
});
