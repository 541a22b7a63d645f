import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { loadProfile } from '../../../lib/agent/profile.ts';
import { readBaseline } from '../../../lib/report/store/baseline-file.ts';
import { loadOwnSpec } from '../../../lib/spec/catalogue/own-specs.ts';
import { readExploration, readProgress } from '../../../lib/runner/search/saved.ts';
import { requireWholeNode } from '../../../lib/providers/config/missing-parts.ts';
import { readSavedRun } from '../../../lib/report/store/saved-run.ts';
import { exitCodeOf } from '../../../lib/judge/verdict/policy.ts';
import { judgeAgain } from '../../../lib/judge/verdict/saved.ts';
import { lost } from './lost.ts';
import { readJson, STORED } from './readings.ts';

const at = (...path: string[]) => join(STORED, '3057c2b', ...path);

describe('what a user of 3057c2b stored', () => {
  for (const [name, code] of Object.entries({ run: 1, accepted: 0 })) {
    it(`a run is read whole, with its exit code: ${name}`, async () => {
      const { run, problem } = await readSavedRun(at(name));
      expect(problem).to.be.undefined;
      expect(lost(readJson(at(name, 'results.json')), run)).to.eql([]);
      expect(exitCodeOf(run)).to.equal(code);
    });
  }

  it('a baseline accepts the run that it was written from', async () => {
    const { run } = await readSavedRun(at('run'));
    const baseline = readBaseline(at('baseline.yaml'));
    expect(baseline.ran).to.have.lengthOf(3);
    expect(exitCodeOf(judgeAgain(run, { baseline }))).to.equal(0);
  });

  it('the findings of a search are read whole, with its exit code', async () => {
    const search = await readExploration(at('search'));
    expect(lost(readJson(at('search/findings.json')), search)).to.eql([]);
    const { run } = await readSavedRun(at('search'));
    expect(exitCodeOf(run)).to.equal(3);
    expect(run.results.map(({ spec }) => spec)).to.eql([...search.findings.map(({ id }) => id), 'search']);
  });

  it('the progress of a search is read whole', async () => {
    expect(lost(readJson(at('search/search.json')), await readProgress(at('search')))).to.eql([]);
  });

  it("each finding's spec loads, and checks its invariant", async () => {
    const { findings } = readJson(at('search/findings.json'));
    expect(readdirSync(at('search/findings')).filter((name) => name.endsWith('.spec.ts'))).to.have.lengthOf(findings.length);
    for (const { id, invariant, spec } of findings) {
      const loaded = await loadOwnSpec(at('search', spec));
      expect([loaded.id, ...Object.keys(loaded.checks)]).to.eql([id, invariant]);
    }
  });

  it('a captured profile gives its agent', () => {
    const agent = JSON.stringify(requireWholeNode(loadProfile(at('captured/profile.yaml'))), (_key, value) =>
      typeof value === 'bigint' ? Number(value) : value,
    );
    for (const part of ['1.34.3', '1.7.24', 'imageGCHighThresholdPercent', 'max-pods', 'pause:3.10'])
      expect(agent).to.include(part);
  });
});
