import { createHash } from 'node:crypto';
import { expect } from 'chai';
import fc from 'fast-check';
import { filterForm } from '../../../lib/report/html/filter-form.ts';
import { htmlReport } from '../../../lib/report/html/page.ts';
import { everyVerdict, result, run, runFullOf, side } from '../verdict/examples.ts';
import { oddText } from './odd-text.ts';

const captures = (page, pattern) => [...page.matchAll(pattern)].map((match) => match[1]);
const anchors = (page) => captures(page, /<section class="spec[^>]* id="([^"]*)"/g);

describe('index.html', () => {
  it('puts failures first, and links each row to its own section', () => {
    const page = htmlReport(run([...everyVerdict(), result('pass')]));
    expect(anchors(page)).to.eql(['fail-spec', 'inconclusive-spec', 'known-spec', 'skipped-spec', 'pass-spec', 'pass-spec.2']);
    expect(captures(page, /class="name" href="#([^"]*)"/g)).to.eql(anchors(page));
  });

  it('lists what upstream still gets wrong, if anything', () => {
    const [list] = captures(htmlReport(run(everyVerdict())), /<section id="upstream.bugs">(.*?)<\/section>/gs);
    expect(captures(list, /href="#([^"]*)"/g)).to.eql(['known-spec']);
    expect(htmlReport(run([result('pass'), result('fail')]))).not.to.include('upstream.bugs');
  });

  it('shows all that a result holds', () => {
    const failure = result('fail', {
      comparison: 'worse',
      samples: { deletionMs: [4365] },
      referenceSamples: { deletionMs: [912] },
      settings: { 'kubelet.imageMinimumGCAge': '1s' },
      notes: ['A note.'],
      faults: [{ name: 'prune', landed: true, evidence: 'The image is gone.' }],
      rounds: [
        { side: 'agent', verdict: 'fail', durationMs: 1, recording: 'specs/a/recording.jsonl', logs: ['specs/a/a #1.log'] },
      ],
    });
    const page = htmlReport(run([failure]));
    const { story, remedy, reproduce, checks } = failure;
    const facts = [
      '1 of 1 spec ran',
      'v1.20.1',
      'v1.34.3',
      'a1'.repeat(32),
      'worse',
      '4.37 s',
      '0.91 s',
      'imageMinimumGCAge',
      'A note.',
    ];
    for (const text of [...facts, 'The image is gone.', story, remedy, reproduce, checks[0].expected, checks[0].seen]) {
      expect(page).to.include(text);
    }
    expect(captures(page, /href="([^"]*)"/g)).to.include.members([
      './allure/index.html',
      './specs/a/recording.jsonl',
      './specs/a/a%20%231.log',
      'https://github.com/example/project/issues/123',
    ]);
  });

  it('shows an expected failure as a proof that holds', () => {
    const page = htmlReport(run([side('a', 'affected', 'fail')]));
    expect(page).to.include('The proof holds').and.include('fails as expected').and.not.include('badge fail');
  });

  it('filters by what a result counts as', () => {
    const strict = run([result('known'), result('fail'), result('pass')], { strict: true });
    expect(captures(htmlReport(strict), /data-outcome="(\w+)"/g)).to.eql(['fail', 'fail', 'pass']);
    expect(captures((filterForm(strict) as any).source, /<label >.*?<\/span> ([^<]*)/g)).to.eql(['fail 2', 'pass 1']);
  });

  it('allows its own style sheet and nothing else', () => {
    const page = htmlReport(run([]));
    const hash = createHash('sha256')
      .update(captures(page, /<style>(.*)<\/style>/gs)[0])
      .digest('base64');
    expect(page.replaceAll('&#39;', "'")).to.include(`default-src 'none'; style-src 'sha256-${hash}';`);
  });

  it('has the same tags and attributes whatever the text, and links only within the folder', () => {
    const skeleton = (page) => captures(page, /(<[^>]*>)/g).map((tag) => tag.replace(/"[^"]*"/g, '""'));
    const property = fc.property(oddText, fc.boolean(), (text, proving) => {
      const page = htmlReport(runFullOf(`${text}.`, 'fail', proving));
      expect(skeleton(page)).to.eql(skeleton(htmlReport(runFullOf('plain', 'fail', proving))));
      for (const target of captures(page, /href="([^"]*)"/g)) expect(target).to.match(/^(#|\.\/)/);
    });
    fc.assert(property, { seed: 3 });
  });
});
