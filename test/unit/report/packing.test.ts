import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { underInvariants } from '../../../lib/cli/commands/saved.ts';
import { readRecording } from '../../../lib/recording/file.ts';
import { OutputFolder } from '../../../lib/report/store/output-folder.ts';
import { readSavedRun } from '../../../lib/report/store/saved-run.ts';
import { writeFinalResults } from '../../../lib/report/write-reports.ts';
import { readTraces } from '../../../lib/runner/causes.ts';
import { Life } from '../../fixtures/life.ts';
import { scratch } from '../../fixtures/support.ts';
import { result, run } from '../verdict/examples.ts';
import { listing } from './scratch.ts';

describe("a large run's files", () => {
  const { file } = scratch();
  const stuck = new Life().pass(45).entries;
  const recording = [{ format: 'podproof-recording', version: 1 }, ...stuck].map((line) => `${JSON.stringify(line)}\n`).join('');

  async function saved(passes: number) {
    const folder = await OutputFolder.open(join(file('beside', ''), '../out'));
    const results = [];
    for (const [index, verdict] of ['fail', ...Array(passes).fill('pass')].entries()) {
      const round = {
        side: 'agent',
        verdict,
        durationMs: 1,
        recording: `specs/${index}/recording.jsonl`,
        logs: [`specs/${index}/kubelet.log`],
      };
      await Promise.all([folder.write(round.recording, recording), folder.write(round.logs[0], 'A line\n')]);
      results.push(result(verdict, { spec: `spec-${index}`, rounds: [round] }));
    }
    await writeFinalResults(folder, run(results), false);
    await folder.close();
    return { dir: folder.dir, ...(await readSavedRun(folder.dir)) };
  }

  it('are compressed where the spec passed, and judge reads all that it did', async () => {
    const large = await saved(20);
    const [failed, passed] = large.run.results.map(({ rounds }) => rounds[0]);
    expect(readFileSync(large.files.get(failed.logs[0]), 'utf8')).to.equal('A line\n');
    expect(listing(join(large.dir, 'specs/1'))).to.eql(['kubelet.log.gz', 'kubelet.log.html', 'recording.jsonl.gz']);
    const entries = await readRecording(large.files.get(passed.recording));
    expect((await readTraces(entries, [large.files.get(passed.logs[0])])).logs).to.eql({ kubelet: 'A line\n' });
    expect([large.problem, (await underInvariants(large)).results[1].verdict]).to.eql([undefined, 'fail']);
  }).timeout(60_000);

  it('stay plain in a small run, which removes those of the large one before it', async () => {
    await saved(20);
    expect(listing((await saved(1)).dir).filter((name) => name.endsWith('.gz'))).to.eql([]);
  }).timeout(60_000);
});
