import { expect } from 'chai';
import { locationIn } from '../../../lib/spec/location.ts';

const PACKAGE = '/project/node_modules/podproof/';
const OURS = [`Checker.check (${PACKAGE}lib/spec/checker.ts:9:1)`, `check (file://${PACKAGE}lib/spec/execution.ts:8:1)`];
const located = (...frames: string[]) =>
  locationIn(['Error', ...[...OURS, ...frames].map((frame) => `    at ${frame}`)].join('\n'), PACKAGE, '/project');

describe('locationIn', () => {
  it('gives a spec of the catalogue from the package, wherever that is installed', () => {
    expect(located(`Object.body (${PACKAGE}suites/init/a.spec.ts:41:11)`)).to.equal('suites/init/a.spec.ts:41');
  });

  it("gives a user's spec from the working folder", () => {
    expect(located('/project/specs/mine.ts:7:3')).to.equal('specs/mine.ts:7');
    expect(located('body (/elsewhere/mine.ts:7:3)')).to.equal('../elsewhere/mine.ts:7');
  });

  it('reads URLs, and paths with spaces and brackets', () => {
    expect(located('body (file:///project/my%20specs/a.mjs?v=1:2:3)')).to.equal('my specs/a.mjs:2');
    expect(located('body (/project/specs (old)/a.ts:2:3)')).to.equal('specs (old)/a.ts:2');
    expect(located('/project/specs (old)/a.ts:2:3')).to.equal('specs (old)/a.ts:2');
  });

  it("passes over Node's own frames", () => {
    expect(located('Array.map (<anonymous>)', 'run (node:async_hooks:1:1)', '/project/a.ts:2:3')).to.equal('a.ts:2');
  });

  it('gives none for a check that podproof makes itself, whoever waits for it', () => {
    expect(located(`body (${PACKAGE}lib/runner/latency/spec.ts:47:3)`, 'async main (/project/run.ts:1:1)')).to.equal(undefined);
  });
});
