import { basename } from 'node:path';
import { loadCatalogue } from '../spec/catalogue/catalogue.ts';
import type { Traces } from '../recording/signature.ts';
import type { Entry, Service } from '../recording/entry.ts';
import type { AgentReport } from '../judge/results.ts';
import type { Spec } from '../spec/spec.ts';
import type { Cause } from '../judge/verdict/inputs.ts';
import { isKnownOn } from '../judge/verdict/known.ts';
import { endOfFile, plainName } from '../recording/file.ts';

const LOGGED: Service[] = ['kubelet', 'runtime', 'apiserver'];
const LOG_BYTES = 16 * 2 ** 20;

/** `logFiles` are those that the round saved. */
export async function readTraces(entries: readonly Entry[], logFiles: string[]): Promise<Traces> {
  const logs: Traces['logs'] = {};
  for (const service of LOGGED) {
    const file = logFiles.find((path) => basename(plainName(path)) === `${service}.log`);
    if (file) logs[service] = (await endOfFile(file, LOG_BYTES).catch(() => undefined))?.text;
  }
  return { entries, logs };
}

/** The spec's own cause if it shows in the traces, and each of the catalogue's that does. */
export async function causesIn(traces: Traces, spec: Spec, agent: AgentReport): Promise<Cause[]> {
  // Where a bug's trigger is a setting, the same calls are right on a node that lacks the setting.
  const others = (await loadCatalogue()).filter(({ id, proof }) => id !== spec.id && !proof.controlSetup);
  return [spec, ...others].flatMap((each) => {
    const { id, upstream, signature, breaks } = each;
    const sightings = signature?.find(traces) ?? [];
    return signature && sightings.length > 0
      ? [{ spec: id, upstream, shows: signature.shows, sightings, breaks, known: isKnownOn(each, agent) }]
      : [];
  });
}
