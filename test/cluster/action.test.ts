import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { openPrograms, sha256Of } from '../../lib/agent/programs/index.ts';
import { actionInputs, runStep } from '../tools/steps.ts';
import { describeNative, referenceKubelet, resultsIn, scratchFolder, script } from './support.ts';

describeNative("action.yml's run step", () => {
  const workspace = scratchFolder();

  it("judges a kubelet in the caller's workspace, and leaves the report and the summary there", async () => {
    const kubelet = script(join(workspace.dir, 'my kubelet'), [`exec '${await referenceKubelet()}' "$@"`]);
    const inputs = { specs: 'slow-deletion', provider: 'native', kubelet: './my kubelet', reference: 'none', out: 'my report' };
    const values = { ...actionInputs(inputs), 'steps.cache.outputs.dir': openPrograms().cacheDir };
    const { exitCode, all } = await runStep('action.yml', 'run', { cwd: workspace.dir, values });

    expect(exitCode, all).to.equal(0);
    const { agent, results } = resultsIn(join(workspace.dir, 'my report'));
    expect(results.map(({ spec, verdict }) => [spec, verdict])).to.eql([['slow-deletion', 'pass']]);
    expect(agent.kubelet.sha256).to.equal(await sha256Of(kubelet));
    expect(readFileSync(join(workspace.dir, 'summary.md'), 'utf8')).to.include('| `slow-deletion` | ✓ pass |');
  });
});
