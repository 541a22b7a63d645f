import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SavedRun } from '../store/saved-run.ts';
import { nameOf } from '../wording.ts';
import { allureReport } from './allure-report.ts';
import { type PendingTest, runAsMochaTests } from './allure-tests.ts';

/** The Allure page that these runs would have made, had they not been killed. */
export async function allureOfSaved(saved: SavedRun[]): Promise<Buffer> {
  const allureResultsDir = await mkdtemp(join(tmpdir(), 'podproof-allure-'));
  try {
    const tests = saved.flatMap(({ run, files }, index) => {
      const agent = run.agent?.label;
      const where = saved.length > 1 ? ` on ${agent ?? 'its proofs'} (run ${index + 1})` : '';
      return run.results.map((result): PendingTest => ({
        title: `${nameOf(result)}${where}: ${result.title}`,
        dir: (path) => files.get(path),
        parameters: { provider: run.provider, ...(agent && { agent }) },
        policy: run,
        ended: Promise.resolve({ result, endedAt: Date.parse(run.startedAt) + Math.round(result.durationMs) }),
      }));
    });
    await runAsMochaTests(tests, { allureResultsDir });
    return await allureReport(allureResultsDir);
  } finally {
    await rm(allureResultsDir, { recursive: true, force: true });
  }
}
