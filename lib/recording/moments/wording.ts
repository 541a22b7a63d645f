// Tells in the past tense of a moment that came, or did not.
import type { Entry } from '../entry.ts';
import type { Moment, MomentWords } from './moment.ts';
import { entriesOf } from '../recording.ts';
import { seconds, sentences, unstopped } from '../explain.ts';

/** Gives a moment words that hold only as long as it keeps its `what`. */
export function worded(moment: Moment, came: string, missing: MomentWords['missing']): Moment {
  return { ...moment, words: { came, missing, of: moment.what } };
}

/** Such as `Pod web was gone 2.5 s after it was deleted`. */
export function cameAfter(moment: Moment, entries: readonly Entry[], ms: number): string {
  const came = wordsOf(moment)?.came;
  return came ? timed(came, moment, entries, ms) : `${timed('It became true', moment, entries, ms)} that ${moment.what}`;
}

/** Such as `Pod web was still Terminating 56 s after it was deleted`, and then whatever the moment can explain. */
export function missingAfter(moment: Moment, entries: readonly Entry[], ms: number): string {
  const missing = wordsOf(moment)?.missing;
  const state = typeof missing === 'function' ? missing(entries) : missing;
  const account = state
    ? timed(state, moment, entries, ms)
    : `${timed('It was not true', moment, entries, ms)} that ${moment.what}`;
  const explanation = unstopped(moment.explain?.(entries) ?? '');
  // A spec's own explanation may be a phrase, and may begin with a name that a capital would spoil.
  return /^[^A-Z]/.test(explanation) ? `${account} (${explanation})` : sentences(account, explanation);
}

function wordsOf({ what, words }: Moment): MomentWords | undefined {
  return words && (words.of ?? what) === what ? words : podWords(what);
}

/** The present tenses that specs use after a pod's name, each with its past, and the denial of that. */
const TENSES: [RegExp, string, string][] = [
  [/^is\b/, 'was', 'was not'],
  [/^runs\b/, 'was running', 'was not running'],
  [/^shows\b/, 'showed', 'did not show'],
  [/^has(?= (an?|its|the) )/, 'had', 'did not have'],
  [/^has(?= \w+ed\b)/, 'had', 'had not'],
];

/** For a statement such as `pod web has Succeeded`. One with a denial or a second clause is not safe to turn round. */
function podWords(what: string): MomentWords | undefined {
  const [, name, claim] = /^pod (\S+) (.+)$/.exec(what) ?? [];
  if (!claim || /\b(not?|never|and|but|or (is|has|runs|shows))\b/.test(claim)) return undefined;
  const tense = TENSES.find(([present]) => present.test(claim));
  if (!tense) return undefined;
  const [present, past, denied] = tense;
  return { came: `Pod ${name} ${claim.replace(present, past)}`, missing: `Pod ${name} ${claim.replace(present, denied)}` };
}

const REQUESTED = { create: 'created', delete: 'deleted', update: 'changed' };

/** Adds the time, and what it is counted from if the recording shows that. */
function timed(sentence: string, { since, pod }: Moment, entries: readonly Entry[], ms: number): string {
  const start = unstopped(sentence);
  if (ms === 0) return `${start} at the start of the wait`;
  const atStart = entries.filter(({ t }) => t === since);
  const request = entriesOf(atStart, 'request').find((entry) => entry.pod === pod);
  if (request)
    return `${start} ${seconds(ms)} after ${start.startsWith(`Pod ${pod} `) ? 'it' : 'the pod'} was ${REQUESTED[request.verb]}`;
  const undone = entriesOf(atStart, 'fault').some(({ stage }) => stage === 'undone');
  return undone ? `${start} ${seconds(ms)} after the fault was undone` : `${start} after ${seconds(ms)}`;
}
