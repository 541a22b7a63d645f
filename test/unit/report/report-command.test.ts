import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect } from 'chai';
import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { report } from '../../../lib/cli/commands/report.ts';
import { UsageError } from '../../../lib/errors.ts';
import { mergedHtmlReport } from '../../../lib/report/html/merged-page.ts';
import { MAX_FILES_BYTES, MAX_RESULTS_BYTES } from '../../../lib/report/store/saved-files.ts';
import { agent, result, run, runFullOf, side } from '../verdict/examples.ts';
import { oddText } from './odd-text.ts';
import { LOG, RECORDING, runOn, saveMatrix, saveRun } from './save-run.ts';
import { contents, scratchFolder } from './scratch.ts';

const read = (...names) => readFileSync(join(...names), 'utf8');
const captures = (page, pattern) => [...page.matchAll(pattern)].map((match) => match[1]);

/** Follows every local link from a page, fails on a dead one, and gives the files reached. */
function crawl(file, seen = new Set<string>()) {
  seen.add(file);
  for (const href of captures(read(file), /href="([.#][^"]*)"/g)) {
    const url = new URL(href, pathToFileURL(file));
    const target = fileURLToPath(url);
    expect(read(target), href).to.include(url.hash ? `id="${decodeURIComponent(url.hash.slice(1))}"` : '');
    if (target.endsWith('.html') && !seen.has(target)) crawl(target, seen);
    seen.add(target);
  }
  return [...seen];
}

function xmlTags(file) {
  const tags: any[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => tags.push({ ...attributes, tag: name }));
  parser.write(read(file)).close();
  return tags;
}

describe('podproof report', () => {
  const at = scratchFolder();

  async function reporting(dirs, options = {}) {
    const { log, error } = console;
    const errors: string[] = [];
    Object.assign(console, { log: () => {}, error: (line) => errors.push(line) });
    try {
      return { code: await report(dirs, { out: at('out'), ...options }), said: errors.join('\n') };
    } finally {
      Object.assign(console, { log, error });
    }
  }

  async function refusal(dirs, options = {}) {
    const error = await reporting(dirs, options).catch((thrown) => thrown);
    expect(error).to.be.instanceOf(UsageError);
    return error.message;
  }

  it('merges runs into a folder that stands alone, whose links all work', async () => {
    const dirs = [
      await saveRun(at('x/latest'), runOn('1.31.4', 'fail', { laterField: 1 })),
      await saveRun(at('y/latest'), runOn('1.34.3')),
      await saveRun(at('a #?%'), run([side('b', 'affected', 'fail'), side('b', 'fixed', 'pass')])),
    ];
    const first = contents(dirs[0]);
    expect(await reporting([...dirs, `${dirs[0]}/`])).to.eql({ code: 1, said: '' });
    for (const dir of dirs) rmSync(dir, { recursive: true });

    expect(crawl(at('out/index.html'))).to.include.members([at('out/runs/1-latest', LOG), at('out/runs/2-latest', RECORDING)]);
    expect(captures(read(at('out/index.html')), /href="\.\/runs\/([^"]*#[^"]*)"/g)).to.eql([
      '1-latest/index.html#a',
      '2-latest/index.html#a',
      '3-a_/index.html#b-affected',
      '3-a_/index.html#b-fixed',
    ]);
    for (const path of ['results.json', RECORDING, LOG]) expect(read(at('out/runs/1-latest', path))).to.equal(first[path]);
    const tags = xmlTags(at('out/junit.xml'));
    expect(tags[0]).to.include({ tests: '4', failures: '1', errors: '0' });
    expect(new Set(tags.filter(({ tag }) => tag === 'testcase').map(({ classname }) => classname)).size).to.equal(3);
  });

  it("replaces its previous report, and leaves the user's files", async () => {
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => saveRun(at(name), runOn('1.34.3'))));
    await reporting([a, b, c]);
    writeFileSync(at('out/notes.txt'), 'mine');
    expect((await reporting([a, b])).code).to.equal(0);
    expect(existsSync(at('out/runs/3-c'))).to.be.false;
    expect(read(at('out/notes.txt'))).to.equal('mine');
  });

  it('renders one run as the run itself did, with its Allure report', async () => {
    await saveRun(at('a'), runOn('1.34.3'));
    mkdirSync(at('a/allure'));
    writeFileSync(at('a/allure/index.html'), 'Allure');
    await reporting([at('a')]);
    expect(contents(at('out'))).to.eql(contents(at('a')));
  });

  it('renders a run again in place, through a link too, and the next run can still clear the folder', async () => {
    const before = contents(await saveRun(at('a'), runOn('1.34.3')));
    rmSync(at('a/junit.xml'));
    symlinkSync(at('a'), at('out'));
    expect((await reporting([at('a')])).code).to.equal(0);
    expect({ ...contents(at('a')), 'index.html': '' }).to.eql({ ...before, 'index.html': '' });
    expect(crawl(at('a/index.html'))).to.include(at('a', LOG));
    expect(contents(await saveRun(at('a'), runOn('1.34.3')))).to.eql(before);
  });

  it('makes the Allure report that a killed run lacks, once, and of no file outside its folder', async () => {
    await saveRun(at('a'), runOn('1.34.3', 'fail', { interrupted: true }));
    writeFileSync(at('secret'), 'hunter2');
    rmSync(at('a', LOG));
    symlinkSync(at('secret'), at('a', LOG));
    expect((await reporting([at('a')], { out: at('a') })).said).not.to.include('Allure');

    const page = read(at('a/allure/index.html'));
    const data = captures(page, /"data\/(?:test-results|attachments)\/[^"]+",\s*"([^"]*)"/g)
      .map(atob)
      .join();
    expect(data).to.include('deleted after 59.9 s').and.include('could not be read').and.not.include('hunter2');
    expect(read(at('a/index.html'))).to.include('href="./allure/index.html"');
    await reporting([at('a')]);
    expect(read(at('out/allure/index.html')) === page, 'the same page').to.be.true;
  });

  it('refuses to merge onto an input, and changes nothing', async () => {
    const [a, b] = [await saveRun(at('a'), runOn('1.31.4')), await saveRun(at('b'), runOn('1.34.3'))];
    await reporting([a, b]);
    const before = contents(at());
    symlinkSync(a, at('link'));
    expect(await refusal([a, b], { out: at('link') })).to.include(`would replace ${a}`);
    rmSync(at('link'));
    expect(await refusal([at('out/runs/1-a'), b])).to.include('would replace');
    expect(await refusal([at('out/runs/1-a')])).to.include('would replace');
    expect(contents(at())).to.eql(before);
  });

  const endings: [string, any, number][] = [
    ['a known failure', runOn('1.34.3', 'known'), 0],
    ['a known failure under --strict', runOn('1.34.3', 'known', { strict: true }), 1],
    ['an interrupted run', runOn('1.34.3', 'pass', { interrupted: true }), 3],
    ['a skip', run([result('pass'), result('skipped')]), 0],
    ['a skip of a spec that was asked for', run([result('pass'), result('skipped')], { required: ['skipped-spec'] }), 3],
  ];
  for (const [what, saved, code] of endings) {
    it(`exits with ${code} for ${what}`, async () => {
      expect((await reporting([await saveRun(at('a'), runOn('1.31.4')), await saveRun(at('b'), saved)])).code).to.equal(code);
    });
  }

  const rewrite = (text) => (file) => writeFileSync(file, typeof text === 'string' ? text : JSON.stringify(text));
  const damages: [string, (file: string) => void, string][] = [
    ['missing', (file) => rmSync(join(file, '..'), { recursive: true }), 'does not exist'],
    ['cut short', (file) => truncateSync(file, 200), 'cut short'],
    ['oversized', (file) => truncateSync(file, MAX_RESULTS_BYTES + 1), 'limit of 16 MiB'],
    ['of too many values', rewrite(Array(200_001).fill(0)), 'limit of 200000 values'],
    ['nested too deeply', rewrite('['.repeat(100_000) + ']'.repeat(100_000)), 'nested too deeply'],
    ['of a newer schema', rewrite({ schemaVersion: 2 }), 'Upgrade podproof'],
    ['null', rewrite('null'), 'not the results of a run'],
    ['of an unknown verdict', rewrite(runOn('1.34.3', 'great')), 'results.0.verdict'],
    ['naming huge logs', (file) => truncateSync(join(file, '..', LOG), MAX_FILES_BYTES + 1), 'limit of 4 GiB'],
    ...['../secret', '/secret', 'specs/../../secret', 'index.html'].map((path): any => [
      `naming ${path}`,
      rewrite(runOn('1.34.3', 'pass', {}, [path])),
      'not within specs/',
    ]),
  ];
  for (const [what, damage, cause] of damages) {
    it(`names a results.json that is ${what}, and renders the other run`, async () => {
      const dirs = [await saveRun(at('bad'), runOn('1.31.4')), await saveRun(at('good'), runOn('1.34.3', 'fail'))];
      damage(at('bad/results.json'));
      const { code, said } = await reporting(dirs, { summary: at('summary.md') });
      expect(code).to.equal(2);
      for (const text of [said, read(at('out/index.html')), read(at('summary.md'))]) {
        expect(text).to.include(at('bad/results.json')).and.include(cause);
      }
      expect(crawl(at('out/index.html'))).to.include(at('out/runs/1-good', LOG));
      expect(xmlTags(at('out/junit.xml'))[0]).to.include({ failures: '1', errors: '1' });
    });
  }

  it('follows no link out of a run, and still renders that run', async () => {
    await saveRun(at('a'), runOn('1.34.3'));
    writeFileSync(at('secret'), 'hunter2');
    rmSync(at('a', LOG));
    rmSync(at('a', RECORDING));
    symlinkSync(at('secret'), at('a', LOG));
    const { code, said } = await reporting([at('a')]);
    expect(code).to.equal(2);
    expect(said).to.include(`${LOG}: it is a link that leads out`).and.include(`${RECORDING}: it does not exist`);
    expect(JSON.stringify(contents(at('out')))).not.to.include('hunter2');
    expect(crawl(at('out/index.html'))).to.have.length(3);
  });

  it('names a damaged recording of a single run, and still renders that run', async () => {
    appendFileSync(join(await saveRun(at('a'), runOn('1.34.3')), RECORDING), 'no entry\n');
    const { code, said } = await reporting([at('a')]);
    expect(code).to.equal(2);
    expect(said).to.include(`${RECORDING} is damaged: line 3`);
    expect(crawl(at('out/index.html'))).to.include(at('out', LOG));
  });

  it('keeps the previous report when nothing can be read', async () => {
    const before = contents(await saveRun(at('out'), runOn('1.34.3')));
    expect((await reporting([at('none'), at('neither')])).code).to.equal(2);
    expect(contents(at('out'))).to.eql(before);
  });

  it('refuses no folder, too many, an empty --out and a summary that cannot be written', async () => {
    await saveRun(at('a'), runOn('1.34.3'));
    expect(await refusal([])).to.include("Name each run's folder");
    expect(await refusal(Array(101).fill(at('a')))).to.include('Merge up to 100');
    expect(await refusal([at('a')], { out: '' })).to.include('--out is empty');
    expect(await refusal([at('a')], { summary: at('a') })).to.include('Cannot write the summary');
  });

  it("copies the other files that podproof wrote, and none of the user's", async () => {
    const more = { 'latency.json': '{}', 'latency.csv': 'a,b', 'specs/b/agent-1/recording.jsonl': 'of a killed round' };
    await saveRun(at('a'), runOn('1.34.3'), more);
    writeFileSync(at('a/kubeconfig'), 'mine');
    await reporting([at('a')]);
    expect(contents(at('out')))
      .to.include(more)
      .and.not.have.property('kubeconfig');

    rmSync(at('a/.podproof-manifest'));
    await reporting([at('a'), await saveRun(at('b'), runOn('1.31.4'))]);
    expect(contents(at('out/runs/1-a'))).to.include({ 'latency.json': '{}', 'latency.csv': 'a,b' });
  });

  it('links to the Allure report of each shard, and keeps them when the joined run is copied', async () => {
    const shard = (index) => runOn('1.34.3', 'pass', { shard: { index, plan: [['a'], ['a']] } });
    for (const index of [1, 2]) await saveRun(at(`${index}`), shard(index), { 'allure/index.html': `Allure ${index}` });
    await reporting([at('1'), at('2')], { out: at('joined') });
    rmSync(at('joined/.podproof-manifest'));
    await reporting([at('joined')]);
    expect(crawl(at('out/index.html'))).to.include.members([at('out/allure/shard-1.html'), at('out/allure/shard-2.html')]);
    expect(read(at('out/allure/shard-2.html'))).to.equal('Allure 2');
  });

  describe('of a grid', () => {
    const pair = { '2-old': runOn('1.20.1', 'fail'), '1-new': runOn('1.34.3') };
    const cellLinks = (dir) => captures(read(dir, 'index.html'), /href="\.\/runs\/([^"]*)\/index.html#/g);
    const matrixIn = (dir) => JSON.parse(read(dir, 'matrix.json'));

    it('copies a bisect with its order, its finding and its Allure report', async () => {
      const bisect = { before: '1.20.1', after: '1.34.3', change: 'fixes', unjudged: [] };
      await saveMatrix(at('m'), pair, { bisect });
      expect(await reporting([at('m')])).to.eql({ code: 1, said: '' });
      expect(cellLinks(at('out'))).to.eql(['2-old', '1-new']);
      expect(read(at('out/index.html'))).to.include(
        '1.34.3 is the first release that fixes a; 1.20.1 is the last that fails it.',
      );
      expect(crawl(at('out/index.html'))).to.include.members([at('out/allure/index.html'), at('out/runs/2-old', LOG)]);
      expect(matrixIn(at('out'))).to.eql(matrixIn(at('m')));
    });

    for (const killed of [false, true]) {
      it(`renders a ${killed ? 'killed' : 'whole'} matrix in place, and changes only its pages`, async () => {
        const rest = () =>
          Object.entries(contents(at('out'))).filter(([path]) => !/^(runs.[^/]*.)?(index.html|junit.xml)$/.test(path));
        await saveMatrix(at('out'), { '10-c': runOn('1.31.4'), ...pair }, { killed });
        const before = rest();
        rmSync(at('out/runs/1-new/index.html'));
        expect(await reporting([at('out')])).to.eql({ code: 1, said: '' });
        expect(rest()).to.eql(before);
        expect(cellLinks(at('out'))).to.eql(killed ? ['1-new', '2-old', '10-c'] : ['10-c', '2-old', '1-new']);
        expect(crawl(at('out/index.html'))).to.include(at('out/runs/1-new', LOG));
        await saveRun(at('out'), runOn('1.34.3'));
        expect(existsSync(at('out/runs'))).to.be.false;
      });
    }

    it('makes one Allure report of all the runs of a killed matrix', async () => {
      await saveMatrix(at('out'), { ...pair, '3-cut': runOn('1.31.4', 'pass', { interrupted: true }) }, { killed: true });
      expect(await reporting([at('out')])).to.eql({ code: 1, said: '' });
      expect(read(at('out/allure/index.html')).match(/"data\/test-results\/\w+\.json"/g)).to.have.length(3);
      expect(read(at('out/index.html'))).to.include('href="./allure/index.html"');
    });

    it('merges matrices, an earlier report and runs, and counts a run once', async () => {
      const ofB = run([result('known', { spec: 'b' })], { agent: agent('1.20.1') });
      await reporting([await saveMatrix(at('m'), pair), await saveRun(at('r'), runOn('1.31.4'))], { out: at('earlier') });
      const dirs = [at('earlier'), await saveMatrix(at('n'), { '1-old': ofB }), at('n/runs/1-old')];
      expect(await reporting(dirs)).to.eql({ code: 1, said: '' });
      expect(cellLinks(at('out'))).to.eql(['1-old', '2-new', '3-r', '4-old']);
      expect(crawl(at('out/index.html'))).to.include.members([at('out/allure/1-m.html'), at('out/allure/2-n.html')]);
      expect(read(at('out/allure/1-m.html'))).to.equal('Allure of 2-old,1-new');
      expect(matrixIn(at('out')).rows[1].cells.map((cell) => cell && cell.verdict)).to.eql([null, null, null, 'known']);
    });

    const harms: [string, string, (path: string) => void, string][] = [
      ['a missing run', 'runs/1-new', (path) => rmSync(path, { recursive: true }), 'does not exist'],
      ['a run that is cut short', 'runs/1-new/results.json', (path) => truncateSync(path, 9), 'cut short'],
      ['a newer run', 'runs/1-new/results.json', rewrite({ schemaVersion: 2 }), 'Upgrade podproof'],
      [
        'a run that is a link',
        'runs/1-new',
        (path) => (renameSync(path, at('away')), symlinkSync(at('away'), path)),
        'leads out',
      ],
      ['a newer recording', `runs/1-new/${RECORDING}`, rewrite('{"version":2}\n'), 'not a recording of version 1'],
      ['a matrix.json that is cut short', 'matrix.json', (path) => truncateSync(path, 9), 'cut short'],
      ['a newer matrix.json', 'matrix.json', rewrite({ schemaVersion: 2 }), 'Upgrade podproof'],
      [
        'a column elsewhere',
        'matrix.json',
        rewrite({ schemaVersion: 1, columns: [{ folder: 'runs/../..' }] }),
        'Not a run within',
      ],
    ];
    for (const [what, path, harm, cause] of harms) {
      it(`names ${what}, and renders the rest`, async () => {
        harm(join(await saveMatrix(at('m'), pair), path));
        const { code, said } = await reporting([at('m')]);
        expect(code).to.equal(2);
        for (const text of [said, read(at('out/index.html'))]) expect(text).to.include(at('m', path)).and.include(cause);
        expect(crawl(at('out/index.html'))).to.include(at('out/runs/2-old', LOG));
      });
    }

    it('does not turn green by rendering again a report that lacks a run', async () => {
      await reporting([await saveRun(at('a'), runOn('1.34.3')), at('none')]);
      for (const out of [at('out'), at('again')]) {
        const { code, said } = await reporting([at('out')], { out });
        expect([code, said.includes(at('none'))]).to.eql([2, true]);
        expect(read(out, 'index.html')).to.include('2 runs: 1 unreadable, 1 with no failure.');
      }
    });

    it('refuses to write onto it or one of its runs, and over 100 runs in all', async () => {
      const dirs = [await saveMatrix(at('m'), pair), await saveRun(at('r'), runOn('1.31.4'))];
      const before = contents(at());
      for (const out of [at('m'), at('m/runs/1-new')]) expect(await refusal(dirs, { out })).to.include('would replace');
      expect(contents(at())).to.eql(before);
      for (let number = 1; number <= 100; number++) mkdirSync(at(`many/runs/${number}-a`), { recursive: true });
      expect(await refusal([at('many'), at('r')])).to.include('101 runs are too many');
    });
  });

  it('gives the grid the same tags and attributes whatever the text', () => {
    const page = (text, proving) => mergedHtmlReport('2 runs', [{ name: '1-a', run: runFullOf(text, 'fail', proving) }], [text]);
    const skeleton = (source) => captures(source, /(<[^>]*>)/g).map((tag) => tag.replace(/"[^"]*"/g, '""'));
    const property = fc.property(oddText, fc.boolean(), (text, proving) => {
      expect(skeleton(page(`${text}.`, proving))).to.eql(skeleton(page('plain', proving)));
    });
    fc.assert(property, { seed: 5 });
  });
});
