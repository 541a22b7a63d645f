import { SYNC_BACKOFF } from '../../recording/periods.ts';
import { isCollection } from '../../recording/phases.ts';
import type { CriCall } from '../../recording/cri.ts';
import type { Entry, EntryOf } from '../../recording/entry.ts';
import { entriesOf } from '../../recording/recording.ts';
import type { Mark } from './figures.ts';
import { fold, type Foldable } from './fold.ts';

const READS = /^(List|Version$|Get)|(Status|Stats|Info|Config|Capabilities)$/;
/** The kubelet lists its containers every second, so a longer pause is one to see. */
const POLLING_GAP = 2500;
const RETRY_GAP = 1.5 * SYNC_BACKOFF;

/** A row for each method that changes something, one for each that failed, and one for all the reads that went well. */
export function callMarks(entries: readonly Entry[], end: number): Mark[] {
  const images = new Map(
    entriesOf(entries, 'inventory').flatMap(({ inventory }) => inventory.images.map(({ id, tags }) => [id, tags[0]] as const)),
  );
  const named = (call: CriCall): CriCall => ({ ...call, image: images.get(call.image ?? '') ?? call.image });
  const answers = entriesOf(entries, 'cri');
  const stops = answers.filter(({ call, outcome }) => call.method === 'StopPodSandbox' && outcome.code === 'OK');
  const firstStops = new Map(stops.toReversed().map(({ t, call }) => [call.sandboxId, t]));
  const answered = new Set(answers.map(({ call }) => call.id));
  const unanswered = entriesOf(entries, 'cri-begin').filter(
    // A device plugin's watch lasts as long as the plugin.
    ({ call }) => !answered.has(call.id) && call.method !== 'ListAndWatch',
  );
  return [
    ...fold(answers.map((answer) => answerMark({ ...answer, call: named(answer.call) }, firstStops.get(answer.call.sandboxId)))),
    ...unanswered.map(({ t, call }): Mark => {
      const label = `no answer${call.rule ? ', held by the fault' : ''}`;
      const detail = `${subjectOf(named(call))}: ${label}`;
      return { lane: 'CRI', row: call.method, start: t, end, tone: 'warn', label, detail, pod: call.pod?.name };
    }),
  ];
}

function answerMark({ t, call, outcome, durationMs }: EntryOf<'cri'>, sandboxStoppedAt?: number): Foldable {
  const { method, pod, container, image, rule } = call;
  const timed = { lane: 'CRI', start: t - durationMs, end: t } as const;
  if (outcome.code === 'OK' && READS.test(method) && !rule) {
    const detail = 'a list or status call that succeeded';
    return { ...timed, row: 'Lists and statuses', tone: 'quiet', detail, series: '', gapMs: POLLING_GAP };
  }
  const own = { ...timed, pod: pod?.name, series: JSON.stringify([method, pod?.uid, container, image]) };
  if (outcome.code !== 'OK') {
    const label = `${outcome.code}${rule ? ' (the fault)' : ''}: ${outcome.error ?? ''}`;
    // The kubelet often asks after a container that it has just removed.
    const harmless = outcome.code === 'NotFound' && !rule && READS.test(method);
    const look = harmless ? ({ tone: 'quiet', label: outcome.code } as const) : ({ tone: 'bad', label } as const);
    return { ...own, ...look, row: `${method} failed`, detail: `${subjectOf(call)}: ${label}`, gapMs: Infinity };
  }
  const collected = method === 'RemovePodSandbox' && isCollection(t, sandboxStoppedAt);
  const result = outcome.exitCode ? `exit code ${outcome.exitCode}` : 'OK';
  return {
    ...own,
    row: method,
    tone: rule ? 'fault' : 'plain',
    label: collected ? 'garbage collection' : method.endsWith('Image') ? image?.slice(image.lastIndexOf('/') + 1) : undefined,
    detail: `${subjectOf(call)}: ${result}${rule ? ', after the fault had held it up' : ''}`,
    gapMs: RETRY_GAP,
  };
}

function subjectOf({ method, container, image, volume, refusal, timeoutSeconds, command }: CriCall): string {
  const facts = [
    container,
    image,
    volume,
    refusal,
    command?.join(' '),
    timeoutSeconds !== undefined && `timeout ${timeoutSeconds} s`,
  ];
  const given = facts.filter(Boolean).join(', ');
  return given ? `${method} (${given})` : method;
}
