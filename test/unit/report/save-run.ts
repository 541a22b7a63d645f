import { OutputFolder } from '../../../lib/report/output-folder.ts';
import { writeFinalResults } from '../../../lib/report/write-reports.ts';
import { agent, result, run } from '../results/examples.ts';

export const [RECORDING, LOG] = ['specs/a/agent-1/recording.jsonl', 'specs/a/agent-1/kubelet #1.log'];

/** A run of the spec `a` on this kubelet, with one round. */
export function runOn(kubelet, verdict: any = 'pass', overrides = {}, logs = [LOG]) {
  const rounds = [{ side: 'agent' as const, verdict, durationMs: 1, recording: RECORDING, logs }];
  return run([result(verdict, { spec: 'a', rounds })], { agent: agent(kubelet), ...overrides });
}

/** Writes a folder as `podproof run` does, less the Allure report. */
export async function saveRun(dir, saved) {
  const folder = await OutputFolder.open(dir);
  const entry = { t: 1, kind: 'event', object: 'web', reason: 'Started', message: `on ${saved.agent?.label}` };
  await folder.write(RECORDING, `{"format":"podproof-recording","version":1}\n${JSON.stringify(entry)}\n`);
  await folder.write(LOG, `${LOG} of ${saved.agent?.label}`);
  await writeFinalResults(folder, saved, true);
  await folder.close();
  return dir;
}
