import { stripVTControlCharacters } from 'node:util';
import { expect } from 'chai';
import fc from 'fast-check';
import { MAX_TEXT_LENGTH } from '../../../lib/report/printable.ts';
import { verdictTable } from '../../../lib/report/formats/terminal.ts';
import { everyVerdict, result, run, runFullOf, side } from '../verdict/examples.ts';
import { oddText } from './odd-text.ts';

const plain = (report) => verdictTable(report, { colour: false });

describe('the verdict table', () => {
  it('has a row for each spec, explains all but passes, and ends with the headline', () => {
    const [table, ...rest] = plain(run([result('pass'), result('skipped'), result('fail', { comparison: 'worse' })])).split(
      '\n\n',
    );
    expect(table.split('\n')).to.eql([
      'SPEC          VERDICT    COMPARISON    TIME',
      'pass-spec     ✓ pass     not compared  1m 1s',
      'skipped-spec  – skipped  not compared  -',
      'fail-spec     ✗ fail     worse         1m 1s',
    ]);
    expect(rest).to.have.length(3);
    expect(rest[0]).to.include('Why it is skipped.');
    expect(rest[1]).to.match(/expected +deleted within 10 s\n +seen +deleted after 59.9 s\n.*issues\/123\n +remedy +Upgrade/);
    expect(rest[2]).to.equal('2 of 3 specs ran: 1 fail, 1 skipped, 1 pass.');
  });

  it('gives the side, agent and expectation of a proof', () => {
    const text = plain(run([side('a', 'affected', 'fail'), side('b', 'affected', 'pass')]));
    expect(text).to.match(/^a +affected +kubelet 1.20.1 on containerd 1.7.24 +fail deleted-in-time +fail +✓ holds/m);
    expect(text)
      .to.match(/^b .* pass +✗ does not hold/m)
      .and.not.include('remedy');
  });

  it('says the same in colour', () => {
    const coloured = verdictTable(run(everyVerdict()), { colour: true });
    expect(coloured).to.include('\x1b[31m✗ fail');
    expect(stripVTControlCharacters(coloured)).to.equal(plain(run(everyVerdict())));
  });

  it('lets no control character through', () => {
    const property = fc.property(oddText, fc.boolean(), (text, proving) => {
      expect(plain(runFullOf(text, 'fail', proving)).replace(/[\n\t]/g, '')).not.to.match(/[\p{Cc}\p{Bidi_Control}]/u);
    });
    fc.assert(property, { seed: 4 });
  });

  it("keeps a log's line from being read as a CI runner's command", () => {
    expect(plain(run([result('inconclusive', { reason: 'Its log:\n::error::x' })])))
      .to.include('::error::x')
      .and.not.match(/^\s*::/m);
  });

  it('cuts the middle out of a very long reason', () => {
    const text = plain(run([result('inconclusive', { reason: `start${'x'.repeat(5e6)}end` })]));
    expect(text).to.include('startx').and.include('xend').and.include('characters left out');
    expect(text).to.have.length.below(2 * MAX_TEXT_LENGTH);
  });
});
