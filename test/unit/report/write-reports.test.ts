import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execaNode } from 'execa';
import { MAX_ATTACHED_LOG_BYTES } from '../../../lib/report/formats/allure-result.ts';
import { runSchema } from '../../../lib/judge/results.ts';
import { result, run, side } from '../verdict/examples.ts';
import { listing } from './scratch.ts';

describe('a run reported through mocha and Allure', () => {
  const round = (verdict) => ({
    side: 'agent' as const,
    verdict,
    durationMs: 1,
    logs: ['specs/kubelet.log', 'specs/missing.log'],
  });
  const report = run([
    result('fail', { story: '<img src=x>', rounds: [round('pass'), round('fail')] }),
    ...(['pass', 'known', 'skipped'] as const).map((verdict) => result(verdict)),
    // Allure takes an error that mentions an assertion for a failure.
    result('inconclusive', { reason: 'etcd: assertion failed' }),
    side('holds', 'affected', 'fail'),
    side('misses', 'affected', 'pass'),
  ]);
  let root, output, tests;
  const read = (...names) => readFileSync(join(root, ...names), 'utf8');

  before(async () => {
    root = mkdtempSync(join(tmpdir(), 'podproof-report-'));
    const cwd = join(root, 'cwd');
    mkdirSync(cwd);
    ({ all: output } = await execaNode(fileURLToPath(new URL('report-a-run.ts', import.meta.url)), ['../out', '../results [1]'], {
      nodeOptions: ['--import', createRequire(import.meta.url).resolve('tsx')],
      input: JSON.stringify(report),
      cwd,
      all: true,
    }));
    const files = readdirSync(join(root, 'results [1]')).filter((name) => name.endsWith('-result.json'));
    const written = files.map((name) => JSON.parse(read('results [1]', name)));
    tests = Object.fromEntries(written.map((test) => [test.name.split(' ')[0], test]));
  });
  after(() => rmSync(root, { recursive: true }));

  it('prints nothing, and leaves stray errors to the harness', () => {
    expect(output).to.equal('handlers added: 0 during, 0 after');
  });

  it('writes the reports, and nothing into the working directory', () => {
    const reports = ['allure', 'allure/index.html', 'index.html', 'junit.xml', 'results.json'];
    expect(listing(join(root, 'out'))).to.eql([...reports, 'specs', 'specs/kubelet.log']);
    expect(listing(join(root, 'cwd'))).to.eql([]);
    expect(runSchema.parse(JSON.parse(read('out/results.json')))).to.eql(report);
  });

  it('gives each verdict its status', () => {
    expect(Object.fromEntries(Object.entries<any>(tests).map(([name, { status }]) => [name, status]))).to.eql({
      'pass-spec': 'passed',
      'fail-spec': 'failed',
      'known-spec': 'skipped',
      'skipped-spec': 'skipped',
      'inconclusive-spec': 'broken',
      holds: 'passed',
      misses: 'failed',
    });
    expect(tests['skipped-spec'].statusDetails.message).to.equal('Why it is skipped.');
    expect(tests.holds.steps[0]).to.include({ name: 'Check: deleted-in-time fails as expected', status: 'passed' });
  });

  it("has the spec's duration, story, link, parameters and checks", () => {
    const { start, stop, descriptionHtml, links, parameters, steps } = tests['fail-spec'];
    expect(stop - start).to.equal(61_000);
    expect(descriptionHtml).to.include('&lt;img src=x&gt;');
    expect(links[0].url).to.equal('https://github.com/example/project/issues/123');
    expect(parameters).to.eql([{ name: 'provider', value: 'native' }]);
    expect(steps[0]).to.include({ name: 'Check: deleted-in-time', status: 'failed' });
    expect(steps[0].parameters).to.deep.include({ name: 'seen', value: 'deleted after 59.9 s' });
  });

  it("attaches the ends of the failing round's logs", () => {
    const { attachments, steps } = tests['fail-spec'];
    const all = [...attachments, ...steps.flatMap((step) => step.attachments)].map(({ source }) => read('results [1]', source));
    expect(all).to.have.length(2);
    expect(all[0])
      .to.match(/^\[The last 256 KiB.*last line\n$/s)
      .and.have.length.below(MAX_ATTACHED_LOG_BYTES + 100);
    expect(all[1]).to.include('could not be read');
  });

  it('makes an Allure page that holds the tests and loads nothing', () => {
    const page = read('out/allure/index.html');
    expect(page.match(/"data\/test-results\/\w+\.json"/g)).to.have.length(report.results.length);
    expect(page.indexOf('window.allureReportData = {}')).to.be.within(1, page.indexOf('data:text/javascript'));
    expect(/Content-Security-Policy/.test(page)).to.be.true;
    expect(page.match(/googletagmanager|gtag\(|(src|href)="(https?:)?\/\//g)).to.be.null;
  });
});
