import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { parse } from 'yaml';
import { readRecording } from '../../../lib/recording/file.ts';
import { OutputFolder } from '../../../lib/report/store/output-folder.ts';
import { readSavedRun } from '../../../lib/report/store/saved-run.ts';
import { chooseSpecs } from '../../../lib/cli/choose-specs.ts';
import { scratch } from '../../fixtures/support.ts';
import { lost } from './lost.ts';
import { agentOf, drawnOf, FOLDERS, readJson, report, STORED } from './readings.ts';

const ROOT = fileURLToPath(new URL('../../../', import.meta.url));
const RELEASED = readJson(STORED, 'readings.json');

const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(dir, path)).isFile())
    .sort();
const named = (name: string, dir = FOLDERS) => filesIn(dir).filter((path) => basename(path) === name);
const text = (...path: string[]) => readFileSync(join(...path), 'utf8');

describe('what a user of 8d544de stored', () => {
  describe('a run', () => {
    for (const [name, drawn] of Object.entries<Record<string, number>[]>(RELEASED.drawn)) {
      const dir = join(FOLDERS, name);

      it(`is read whole: ${name}`, async () => {
        const { run, files, problem } = await readSavedRun(dir);
        expect(problem).to.be.undefined;
        expect(lost(readJson(dir, 'results.json'), run)).to.eql([]);
        expect([...files.keys()]).to.include.members(filesIn(dir).filter((path) => /^(specs\/|latency\.)/.test(path)));

        const recordings = named('recording.jsonl', dir);
        expect(recordings).not.to.be.empty;
        for (const path of recordings) {
          const [, ...lines] = text(dir, path).trimEnd().split('\n');
          const entries = lines.map((line) => JSON.parse(line));
          expect(lost(entries, await readRecording(join(dir, path))), path).to.eql([]);
        }
      });

      it(`has no less drawn of it: ${name}`, async () => {
        const today = await drawnOf(ROOT, dir);
        expect(drawn[0].marks).to.be.above(0);
        for (const [side, counts] of drawn.entries())
          for (const [what, count] of Object.entries(counts)) expect(today[side][what], what).to.be.at.least(count);
      });
    }

    it('has a reading of the release, so that none goes untested', () => {
      expect(Object.keys(RELEASED.drawn)).to.have.members(named('results.json').map(dirname));
    });

    for (const [name, ids] of Object.entries(RELEASED.rerun)) {
      it(`gives --rerun-failed the same specs: ${name}`, async () => {
        const dir = join(FOLDERS, name);
        const { specs } = await chooseSpecs(readJson(dir, 'results.json').command, [], { rerunFailed: dir });
        expect(specs.map(({ id }) => id)).to.eql(ids);
      });
    }
  });

  describe('podproof report', () => {
    const { path, read } = scratch();

    /** Holds the exit code and the test cases to the release's, and gives the folder of the report. */
    async function reported(line: string): Promise<string> {
      const dirs = line.split(' ').map((name) => join(FOLDERS, name));
      const { reading, stderr } = await report(ROOT, dirs, path('out'), '--summary', path('summary.md'));
      expect(reading, stderr).to.eql(RELEASED.reports[line]);
      return path('out');
    }

    function expectCopied(from: string, to: string) {
      const kept = filesIn(from).filter((file) => !['junit.xml', '.podproof-manifest'].includes(basename(file)));
      expect(filesIn(to)).to.include.members(kept);
      for (const file of kept) {
        if (file.endsWith('.json')) expect(lost(readJson(from, file), readJson(to, file)), file).to.eql([]);
        else expect(text(to, file), file).to.equal(text(from, file));
      }
    }

    for (const name of ['run', 'known', 'inconclusive', 'prove', 'latency', 'matrix', 'bisect']) {
      it(`renders it with nothing lost, and the same outcome: ${name}`, async () => {
        const out = await reported(name);
        expectCopied(join(FOLDERS, name), out);
        for (const file of named('results.json', out)) {
          for (const { spec } of readJson(out, file).results) {
            expect(text(out, dirname(file), 'index.html')).to.include(spec);
            expect(read('summary.md')).to.include(spec);
          }
        }
      });
    }

    it('joins the shards into the same run', async () => {
      const out = await reported('shard-1 shard-2');
      expect(lost(RELEASED.joined, readJson(out, 'results.json'))).to.eql([]);
      for (const shard of ['shard-1', 'shard-2']) expectCopied(join(FOLDERS, shard, 'specs'), join(out, 'specs'));
    });

    it('does not pass a shard without the other', async () => {
      await reported('shard-1');
    });

    it('merges runs and grids into the same grid', async () => {
      const out = await reported('run prove latency matrix bisect');
      expect(lost(RELEASED.merged, readJson(out, 'matrix.json'))).to.eql([]);
    });

    // These two have their manifests, which tell podproof's files from the user's.
    for (const name of ['run', 'matrix']) {
      it(`renders it in its own folder: ${name}`, async () => {
        cpSync(join(FOLDERS, name), path(name), { recursive: true });
        const { reading, stderr } = await report(ROOT, [path(name)], path(name));
        expect(reading, stderr).to.eql(RELEASED.reports[name]);
        expect(existsSync(path(`${name}/index.html`))).to.be.true;
        expectCopied(join(FOLDERS, name), path(name));
      });

      it(`may have its folder as --out again: ${name}`, async () => {
        cpSync(join(FOLDERS, name), path(name), { recursive: true });
        await (await OutputFolder.open(path(name))).close();
        expect(filesIn(path(name))).to.eql(['.podproof-manifest']);
      });
    }
  });

  describe('a profile', () => {
    for (const [name, agent] of Object.entries(RELEASED.agents)) {
      it(`gives the same agent: ${name}`, async () => {
        expect(lost(agent, await agentOf(ROOT, name))).to.eql([]);
      });
    }

    it('is among these for each field that the release had', () => {
      const profiles = Object.keys(RELEASED.agents).map((name) => parse(text(STORED, 'profiles', name)));
      const fields = readJson(STORED, 'surface.json').fields.profile.flatMap((line) => /^\.([\w.]+):/.exec(line)?.[1] ?? []);
      const isUsed = (field: string) => profiles.some((profile) => field.split('.').reduce((part, key) => part?.[key], profile));
      expect(fields).not.to.be.empty;
      expect(fields.filter((field) => !isUsed(field))).to.eql([]);
    });
  });
});
