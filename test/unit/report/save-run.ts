import { folderWithin, OutputFolder } from '../../../lib/report/store/output-folder.ts';
import { writeMatrix } from '../../../lib/report/write-matrix.ts';
import { writeFinalResults } from '../../../lib/report/write-reports.ts';
import { agent, result, run } from '../verdict/examples.ts';

export const [RECORDING, LOG] = ['specs/a/agent-1/recording.jsonl', 'specs/a/agent-1/kubelet #1.log'];

/** A run of the spec `a` on this kubelet, with one round. */
export function runOn(kubelet, verdict: any = 'pass', overrides = {}, logs = [LOG]) {
  const rounds = [{ side: 'agent' as const, verdict, durationMs: 1, recording: RECORDING, logs }];
  return run([result(verdict, { spec: 'a', rounds })], { agent: agent(kubelet), ...overrides });
}

/** Writes a folder as `podproof run` does, less the Allure report. */
export async function saveRun(dir, saved, more: Record<string, string> = {}) {
  const folder = await OutputFolder.open(dir);
  await fill(folder, saved);
  for (const [path, content] of Object.entries(more)) await folder.write(path, content);
  await folder.close();
  return dir;
}

/** Writes a folder as `matrix` and `bisect` do, from runs by the names of their folders. A killed one has only the runs. */
export async function saveMatrix(dir, runs, { killed = false, bisect = undefined } = {}) {
  const folder = await OutputFolder.open(dir);
  const named = Object.entries<any>(runs).map(([name, run]) => ({ name, run }));
  for (const { name, run } of named) await fill(folderWithin(folder, `runs/${name}`), run, false);
  if (!killed) {
    await writeMatrix(folder, 'The first headline', named, { bisect });
    await folder.write('allure/index.html', `Allure of ${Object.keys(runs)}`);
  }
  await folder.close();
  return dir;
}

async function fill(folder, saved, hasAllure = true) {
  const entry = { t: 1, kind: 'event', object: 'web', reason: 'Started', message: `on ${saved.agent?.label}` };
  await folder.write(RECORDING, `{"format":"podproof-recording","version":1}\n${JSON.stringify(entry)}\n`);
  await folder.write(LOG, `${LOG} of ${saved.agent?.label}`);
  await writeFinalResults(folder, saved, hasAllure);
}
