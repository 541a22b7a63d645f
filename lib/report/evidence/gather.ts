import { posix } from 'node:path';
import { sort, sum } from 'd3-array';
import QuickLRU from 'quick-lru';
import { BLANK_RESULT } from '../../judge/verdict/account.ts';
import { podNameOf, uidOnNode } from '../../recording/moments/pod-moments.ts';
import { type SplitDeletion, splitDeletions } from '../../recording/phases.ts';
import { messageOf, UsageError } from '../../errors.ts';
import type { Entry } from '../../recording/entry.ts';
import { plainName, readRecording } from '../../recording/file.ts';
import { endOf, entriesOf, epochOf } from '../../recording/recording.ts';
import { VERDICTS_WORST_FIRST } from '../../judge/verdict/policy.ts';
import type { Change, Round, Run, SpecResult } from '../../judge/results.ts';
import { ClueFinder, squeezed } from '../../bugs/clues.ts';
import { bugBehind } from '../severity.ts';
import { roundNumber, unmetChecks } from '../wording.ts';
import { apiMarks } from './api-marks.ts';
import { callMarks } from './call-marks.ts';
import type { Mark } from './figures.ts';
import { linesAround, type LogExcerpt } from './log-lines.ts';
import { checkMarks, faultMarks, processMarks } from './node-marks.ts';
import { firstStep, landmarksOf, focusOf } from './focus.ts';

/** A node full of pods makes about 3,000. */
export const MAX_MARKS = 5000;
const MAX_DRAWN_CHANGES = 50;
/** Of the results that passed or are known. A whole run has about half as many, and a page with more is slow to open. */
const MAX_DRAWN_CLEAN = 200;
const LOGS = ['kubelet', 'runtime'];

export interface DrawnRound {
  /** Its place among its side's rounds, from 1. */
  number: number;
  marks: Mark[];
  marksLeftOut: number;
  span: [number, number];
  landmarks: Map<string, number>;
  /** The time of day at the recording's zero. */
  epochMs?: number;
  /** The kubelet's and the runtime's. */
  logs: string[];
  /** The addresses of the pages of those, by program, once they are written. */
  pages?: Record<string, string>;
  /** Of a round that did not pass. */
  log?: LogExcerpt;
}

export interface SideEvidence {
  /** One round stands for the side: the worst. */
  drawn?: DrawnRound;
  /** Of all its rounds. */
  deletions: SplitDeletion[];
}

export interface SpecEvidence extends Record<Round['side'], SideEvidence> {
  problems: string[];
}

export type Evidence = Map<SpecResult | Change, SpecEvidence>;

/** Where a file of the run is, or undefined if it is missing. */
export type Locate = (path: string) => string | undefined;

/** Reads one recording at a time, and keeps only what the page shows. */
export async function gatherEvidence(
  { results, changes = [] }: Pick<Run, 'results' | 'changes'>,
  locate: Locate,
): Promise<Evidence> {
  const evidence: Evidence = new Map();
  const recordings = new QuickLRU<string, Promise<Entry[]>>({ maxSize: 2 });
  const read = (path: string): Promise<Entry[]> => recordings.get(path) ?? recordings.set(path, readRecording(path)).get(path)!;
  const clean = results.filter(
    ({ verdict, rounds }) => verdict === 'known' || (verdict === 'pass' && rounds.some(({ pods }) => !pods)),
  );
  const undrawn = new Set(sort(clean, ({ verdict }) => verdict === 'pass').slice(MAX_DRAWN_CLEAN));
  for (const subject of [...results, ...changes.slice(0, MAX_DRAWN_CHANGES)]) {
    const result = 'example' in subject ? exampleOf(subject) : subject;
    const found: SpecEvidence = { agent: { deletions: [] }, reference: { deletions: [] }, problems: [] };
    const drawn = [worstRound(result, 'agent'), worstRound(result, 'reference')];
    for (const round of undrawn.has(result) ? [] : result.rounds) {
      const path = round.recording && locate(round.recording);
      // Dozens of cases have one recording, so it is drawn only for those that did not pass.
      if (!path || (round.pods && result.rounds.every(({ verdict }) => verdict === 'pass'))) continue;
      try {
        const entries = ofCase(await read(path), result, round);
        const side = found[round.side];
        side.deletions = side.deletions.concat(splitDeletions(entries));
        if (drawn.includes(round)) side.drawn = await draw(asJudged(entries, result), result, round, locate);
      } catch (error) {
        found.problems.push(error instanceof UsageError ? error.message : `Cannot draw ${path}: ${messageOf(error)}.`);
      }
    }
    evidence.set(subject, found);
  }
  return evidence;
}

/** The pod that stands for a change, as if it were a case that had failed. */
export function exampleOf({ example }: Change): SpecResult {
  const rounds = (['agent', 'reference'] as const).map((side): Round => {
    return { side, verdict: 'fail', durationMs: 0, pods: [example[side].pod], recording: example[side].recording, logs: [] };
  });
  return { ...BLANK_RESULT, spec: example.spec, verdict: 'pass', rounds };
}

function ofCase(entries: Entry[], { checks }: SpecResult, { pods }: Round): Entry[] {
  const isOwn = (entry: Entry): boolean =>
    entry.kind === 'check' ? checks.some(({ id }) => id === entry.id) : [undefined, ...pods!].includes(podNameOf(entry));
  return pods ? entries.filter(isOwn) : entries;
}

/** Among equals, one on a cluster of its own, since that is the one which decides. */
function worstRound({ rounds }: SpecResult, side: Round['side']): Round | undefined {
  const rank = ({ verdict, shared }: Round): number => 2 * VERDICTS_WORST_FIRST.indexOf(verdict) + Number(shared === true);
  return rounds.filter((round) => round.side === side).sort((a, b) => rank(a) - rank(b))[0];
}

/** Leaves out a relative check that failed in this round and was not held against the agent. */
function asJudged(entries: Entry[], result: SpecResult): Entry[] {
  const unmet = unmetChecks(result).map(({ id }) => id);
  return entries.filter((entry) => entry.kind !== 'check' || entry.verdict === 'pass' || entry.wait || unmet.includes(entry.id));
}

async function draw(entries: Entry[], result: SpecResult, round: Round, locate: Locate): Promise<DrawnRound> {
  const end = endOf(entries);
  const all = [checkMarks, faultMarks, apiMarks, callMarks, processMarks].flatMap((marksOf) => marksOf(entries, end));
  const isRoutine = ({ lane, tone }: Mark): number => Number((lane === 'API' || lane === 'CRI') && tone !== 'bad');
  const marks =
    all.length > MAX_MARKS ? all.sort((a, b) => isRoutine(a) - isRoutine(b) || a.start - b.start).slice(0, MAX_MARKS) : all;
  const logs = round.logs.filter((path) => LOGS.includes(programOf(path)) && locate(path));
  const isExplained = round.side === 'agent' && round.verdict !== 'pass' && round.logs.length > 0;
  return {
    number: roundNumber(result, round),
    marks,
    marksLeftOut: all.length - marks.length,
    span: [firstStep(entries), end],
    landmarks: landmarksOf(entries),
    epochMs: epochOf(entries),
    logs,
    log: isExplained ? await logOf(entries, result, logs, locate) : undefined,
  };
}

export function programOf(log: string): string {
  return posix.basename(plainName(log), '.log');
}

async function logOf(entries: Entry[], result: SpecResult, logs: string[], locate: Locate): Promise<LogExcerpt> {
  const seen = unmetChecks(result).map((check) => check.seen);
  const { from, to, pods: focus } = focusOf(entries, seen.join(' '));
  // A pod's name may be any word, such as `app`, but each line about it has its UID or the id of one of its parts.
  const uids = entriesOf(entries, 'pod').map(({ pod }) => [uidOnNode(pod), pod.metadata?.name]);
  const parts = entriesOf(entries, 'cri').flatMap(({ call: { sandboxId, containerId, pod } }) =>
    [sandboxId, containerId, `${pod?.namespace}/${pod?.name}`].map((id) => [id, pod?.name]),
  );
  const ids = new Map([...uids, ...parts].filter((pair): pair is [string, string] => !pair.includes(undefined)));
  const finder = new ClueFinder([bugBehind(result) ?? []].flat());
  const weightOf = (line: string): number =>
    sum(finder.find(squeezed(line)), ({ clue }) => (clue.kind === 'context' ? 0 : clue.weight));
  const query = { epochMs: epochOf(entries), from, to, ids, focus, weightOf };

  const found = await Promise.all(logs.map((path) => linesAround(locate(path)!, programOf(path), query)));
  return { lines: found.flatMap(({ lines }) => lines), leftOut: sum(found, ({ leftOut }) => leftOut) };
}
