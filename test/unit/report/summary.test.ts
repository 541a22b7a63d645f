import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { appendSummary, markdownSummary, MAX_SUMMARY_BYTES } from '../../../lib/report/formats/summary.ts';
import { everyVerdict, result, run, runFullOf, side } from '../verdict/examples.ts';
import { oddText } from './odd-text.ts';
import { runOn } from './save-run.ts';
import { scratchFolder } from './scratch.ts';

const rendered = (...args: [any, any?]) => new MarkdownIt({ html: true, linkify: true }).render(markdownSummary(...args));
const cells = (page) => [...page.matchAll(/<td>(.*)<\/td>/g)].map((match) => match[1].replace(/<\/?code>/g, ''));

const MARKDOWN = [
  '`',
  '```',
  '\n```\n',
  '|',
  '\\|',
  '\\',
  '\n\n# ',
  '**',
  '![a](b)',
  '<img src=x>',
  'https://example.invalid',
  ' ',
];
const oddMarkdown = fc.string({ unit: fc.oneof(fc.constantFrom(...MARKDOWN), oddText) });

describe('the Markdown summary', () => {
  const at = scratchFolder();

  it('gives a run its verdicts, and the reasons for all but the passes', () => {
    const page = rendered([run(everyVerdict())]);
    expect(page).to.include('4 of 5 specs ran').and.include('remedy: Upgrade the kubelet.').and.include('The end of a log.');
    expect(cells(page).slice(-4)).to.eql(['fail-spec', '✗ fail', 'not compared', '1m 1s']);
    expect(page.match(/<h3>/g)).to.have.length(4);
  });

  it('sets several runs in a grid', () => {
    const page = rendered([runOn('1.31.4', 'fail'), runOn('1.34.3'), run([side('b', 'affected', 'fail')])]);
    expect(page).to.include('3 runs: 1 failed, 2 with no failure.');
    expect(cells(page)).to.eql(['a', '✗ fail', '✓ pass', '', 'b', '', '', '✓ holds (affected)']);
  });

  it('appends to what the file holds', async () => {
    writeFileSync(at('summary.md'), 'earlier');
    await appendSummary(at('summary.md'), [runOn('1.34.3')]);
    expect(readFileSync(at('summary.md'), 'utf8')).to.match(/^earlier\n## podproof: 1 of 1 spec ran/);
  });

  it('stays within what GitHub takes, and says so', () => {
    const summary = markdownSummary([run(Array(100).fill(result('inconclusive', { reason: 'é'.repeat(15_000) })))]);
    expect(Buffer.byteLength(summary)).to.be.below(MAX_SUMMARY_BYTES + 100);
    expect(summary).to.match(/```\n\nThe rest is too long/);
  });

  it('has the same tags whatever the text', () => {
    const tags = (text, proving, count) => {
      const runs = Array(count).fill(runFullOf(text, 'fail', proving));
      return rendered(runs, { problems: [text], runs: 0 }).match(/<[^>]*>/g);
    };
    const property = fc.property(oddMarkdown, fc.boolean(), fc.constantFrom(1, 2), (text, proving, count) => {
      fc.pre(text !== '');
      expect(tags(text, proving, count)).to.eql(tags('plain', proving, count));
    });
    fc.assert(property, { seed: 6, numRuns: 200 });
  });
});
