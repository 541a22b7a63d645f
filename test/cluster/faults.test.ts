import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { describeNative, podproof, resultsIn, scratchFolder } from './support.ts';

const SPEC = fileURLToPath(new URL('specs/spare-faults.spec.ts', import.meta.url));

describeNative('the faults that no spec of the catalogue uses @nightly', () => {
  const scratch = scratchFolder();
  const run = (...flags) => podproof(scratch.dir, ['run', SPEC, '--provider', 'native', ...flags]);

  it('land, have their effect, and are undone', async () => {
    const { exitCode, all } = await run();
    expect(exitCode, all).to.equal(0);
  });

  it('have no evidence when they are switched off', async () => {
    for (const kind of ['kill-shim', 'freeze-shim', 'change-kubelet']) {
      const { all } = await run('--without-fault', kind);
      expect(resultsIn(join(scratch.dir, 'reports/latest')).results[0].reason, all).to.include(`switched off: ${kind}`);
    }
  });
});
