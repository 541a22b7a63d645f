// npm run traces -- PROVE_FOLDER: cuts the recordings of a run of prove down to test/fixtures/traces, for each proof that held.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bisector, group, range } from 'd3-array';
import { loadCatalogue } from '../../lib/spec/catalogue/catalogue.ts';
import { FINAL_POD } from '../../lib/recording/end-checks.ts';
import { podNameOf } from '../../lib/recording/moments/pod-moments.ts';
import type { Traces } from '../../lib/recording/signature.ts';
import { readRecording } from '../../lib/recording/file.ts';
import { readSavedRun } from '../../lib/report/store/saved-run.ts';
import { readTraces } from '../../lib/runner/causes.ts';

const UNREAD_KINDS = ['clock', 'load', 'check'];
const UNREAD_FIELDS = new Set(
  `apiVersion namespace resourceVersion generation creationTimestamp observedGeneration lastProbeTime lastTransitionTime startTime
  startedAt hostIP hostIPs qosClass imageID imageRef volumeMounts user allocatedResources terminationMessagePath
  terminationMessagePolicy imagePullPolicy tolerations schedulerName enableServiceLinks preemptionPolicy securityContext nodeName
  automountServiceAccountToken durationMs images cgroups evidence config`.split(/\s+/),
);

const dir = process.argv[2];
const specs = await loadCatalogue();

async function tracesOf({ rounds: [{ recording, logs }] }) {
  return readTraces(
    await readRecording(join(dir, recording)),
    logs.map((path) => join(dir, path)),
  );
}

/** Keeps the entries of these pods and of none, without repeats, and the first and the last of each kind. */
function cutEntries(entries: Traces['entries'], pods: string[]) {
  const ends = new Set([...group(entries, ({ kind }) => kind).values()].flatMap((alike) => [alike[0], alike.at(-1)]));
  const seen = new Map<string, number>();
  return entries.filter((entry) => {
    const pod = podNameOf(entry);
    if (UNREAD_KINDS.includes(entry.kind) || (pod && !pods.includes(pod) && entry.kind !== 'cri')) return false;
    // What is asked again after a restart is no repeat.
    if (entry.kind === 'start') seen.clear();
    if (ends.has(entry)) return true;
    if (entry.kind === 'inventory' || (pod && !pods.includes(pod))) return false;
    const isPoll =
      entry.kind === 'cri' && !entry.call.rule && /^List|Version|Stats|Status|Info|Capabilities/.test(entry.call.method);
    if (isPoll && !/^(Container|PodSandbox)Status$/.test(entry.call.method)) return false;
    const key = JSON.stringify(entry, (field, value) => (['t', 'id', 'durationMs'].includes(field) ? undefined : value));
    seen.set(key, (seen.get(key) ?? 0) + 1);
    const isProbe = entry.kind === 'cri' && entry.call.method === 'ExecSync';
    return seen.get(key) <= (isPoll || entry.kind === 'file' ? 1 : isProbe ? 8 : 4);
  });
}

/** The first lines of each log that the signature cannot do without. */
function neededLines(signature, { entries, logs }: Traces) {
  if (signature.find({ entries, logs: {} }).length > 0) return [];
  return Object.entries(logs).flatMap(([service, text = '']) => {
    const [all, kept] = [text.split('\n'), []];
    const showsWith = (count: number) =>
      signature.find({ entries, logs: { [service]: [...all.slice(0, count), ...kept].join('\n') } }).length > 0;
    if (!showsWith(all.length)) return [];
    while (!showsWith(0)) {
      const fewest = bisector((count: number) => Number(showsWith(count))).left(range(all.length + 1), 1);
      kept.unshift(all.splice(fewest - 1)[0]);
    }
    return kept.map((line) => ({ service, line }));
  });
}

function write(name: string, lines: object[]) {
  const json = lines.map((line) => JSON.stringify(line, (field, value) => (UNREAD_FIELDS.has(field) ? undefined : value)));
  const shortened = json.join('\n').replace(/\b([0-9a-f]{8})([0-9a-f]{56}|[0-9a-f-]{28})\b/g, '$1');
  writeFileSync(`test/fixtures/traces/${name}.jsonl`, `${shortened}\n`);
}

for (const [id, sides] of group((await readSavedRun(dir)).run.results, ({ spec }) => spec)) {
  const { signature } = specs.find((spec) => spec.id === id) ?? {};
  if (!signature || !sides.every(({ proof }) => proof.holds)) continue;
  const [affected, sound] = await Promise.all(sides.slice(0, 2).map(tracesOf));
  const sighted = signature.find(affected).flatMap(({ pod }) => pod ?? []);
  const ofAll = affected.entries.flatMap((entry) => (entry.kind === 'request' && entry.pod !== FINAL_POD ? entry.pod : []));
  const fewest = [sighted.slice(0, 1), ofAll].find(
    (pods) => signature.find({ ...affected, entries: cutEntries(affected.entries, pods) }).length > 0,
  );
  const entries = cutEntries(affected.entries, fewest ?? ofAll);
  const lines = neededLines(signature, { ...affected, entries });
  write(`${id}.affected`, [...entries, ...lines]);
  write(`${id}.sound`, cutEntries(sound.entries, fewest ?? ofAll));
}
