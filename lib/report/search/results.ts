// A search as a run: a result for each finding, and one that says whether the search showed enough.
import { checkResult } from '../../judge/checks/outcome.ts';
import { INVARIANTS } from '../../judge/invariants/invariants.ts';
import { counted, duration } from '../wording.ts';
import type { Run, SpecResult } from '../../judge/results.ts';
import { scenarioInWords, scenarioName } from '../../spec/scenarios/scenario.ts';
import { BLANK_RESULT } from '../../judge/verdict/account.ts';
import { type Baseline, underBaseline } from '../../judge/verdict/baseline.ts';
import { underChangeGate } from '../../judge/changes/result.ts';
import { CONFIRMATIONS, type Exploration, type Finding, type Opening, type Unconfirmed } from './findings.ts';

/** More lost nodes than this, and the search says too little. */
const MOST_LOST = 0.2;

export const SEEN_ONCE = 'It was seen beside other pods, and was not made to happen each time. The recording is the evidence.';

/** Without a baseline, the findings that are marked as accepted stay so. */
export function runOfSearch(search: Exploration, commandFor?: (finding: Finding) => string, baseline?: Baseline): Run {
  const { schemaVersion, provider, agent, reference, startedAt, durationMs, interrupted, seed, shard, tally, findings } = search;
  const accepted = findings.filter((each) => each.accepted).map(({ id, invariant }) => ({ spec: id, check: invariant }));
  // The catalogue's own specs tell whether a known bug is new to a node.
  const accepting = { file: '', today: '', accepted, ...baseline, known: {}, ran: [] };
  const plan = Array.from({ length: shard?.count ?? 0 }, (_, index) => [`search-${index + 1}`]);
  const { opening, differences, gatesChanges } = search;
  const ofChanges = gatesChanges ? underChangeGate({ ...differences, results: [] }) : [];
  const others = [...(opening?.failures ?? []), ...ofChanges].map((result) => underBaseline(result, baseline && accepting));
  return {
    ...differences,
    ...{ schemaVersion, command: 'explore', provider, agent, reference, startedAt, durationMs, interrupted },
    baseline: search.baseline,
    shard: shard && { index: shard.index, plan },
    search: { seed, played: tally.played, cells: tally.cells },
    results: [
      ...findings.map((each) => underBaseline(resultOf(each, commandFor?.(each)), accepting)),
      ...others,
      ownResultOf(search),
    ],
  };
}

function resultOf(finding: Finding, reproduce = ''): SpecResult {
  const { id, invariant, how, seen, scenario, control, once, others, knownSpec, upstream = '', recording, logs } = finding;
  const isKnown = knownSpec !== undefined && !finding.counts;
  const check = checkResult(invariant, INVARIANTS[invariant].holds, { verdict: 'fail', seen });
  return {
    ...BLANK_RESULT,
    spec: id,
    title: `${invariant}: ${how}`,
    story: `${scenarioInWords(scenario).join('. ')}.`,
    upstream,
    verdict: isKnown ? 'known' : 'fail',
    complete: true,
    checks: [{ ...check, causes: [isKnown ? knownSpec : id] }],
    notes: [
      ...(knownSpec ? [`It has the cause of ${knownSpec}.`] : []),
      ...(finding.resembles ? [`It has the signs of ${finding.resembles}, but that spec has not failed here.`] : []),
      ...(once ? [SEEN_ONCE] : []),
      ...(control ? [`Its control passed: ${scenarioName(control)}.`] : []),
      ...(finding.reference ? [`The reference: ${finding.reference}.`] : []),
      ...others.map((other) => `Another form: ${scenarioName(other.scenario)}: ${other.how}.`),
    ],
    rounds: [{ side: 'agent', verdict: 'fail', durationMs: 0, recording, logs }],
    files: [finding.spec, finding.bugReport],
    reproduce,
  };
}

function ownResultOf(search: Exploration): SpecResult {
  const { tally, orders, durationMs, seed, shard, unconfirmed, opening } = search;
  const reason = doubtOf(search);
  const seen =
    `With seed ${seed}, ${duration(durationMs)} played ${counted(tally.played, 'scenario')}, which covered ` +
    `${counted(tally.cells.length, 'pair')} of a step and a fault, and ${counted(orders, 'order')} of events. ` +
    `${tally.replayed} more were played for the sake of suspects`;
  const { missed, unsettled, lostNodes } = tally;
  const unplayed = `${counted(missed, 'scenario')} in which a step never came, ${unsettled} whose pod did not settle, and ${counted(lostNodes, 'lost node')}.`;
  const verdict = reason === undefined ? 'pass' : 'inconclusive';
  return {
    ...BLANK_RESULT,
    spec: shard ? `search-${shard.index}` : 'search',
    title: 'The search shows enough to be judged',
    verdict,
    reason,
    durationMs,
    checks: [
      checkResult('plays-enough', 'Faults are placed, most pods settle, and each suspect is played again', { verdict, seen }),
    ],
    notes: [
      ...(opening ? [openingLine(opening)] : []),
      ...(missed + unsettled + lostNodes > 0 ? [unplayed] : []),
      ...unconfirmed.map(unconfirmedLine),
    ],
  };
}

/** Why a search with no new finding is still not green. */
function doubtOf({ interrupted, tally, unconfirmed, opening }: Exploration): string | undefined {
  const untried = unconfirmed.find((each) => each.untried !== undefined);
  if (interrupted) return 'The search was interrupted. Go on with it by adding --resume.';
  if (tally.lostNodes > MOST_LOST * tally.nodes)
    return `${tally.lostNodes} of ${tally.nodes} nodes could not play their scenarios. The last: ${tally.lastTrouble}`;
  if (opening && saysTooLittle(opening)) return openingLine(opening);
  if (!tally.cells.some(({ played }) => played > 0)) return 'No scenario with a fault was played. Give it a larger --budget.';
  if (tally.unsettled > MOST_LOST * tally.played)
    return `${tally.unsettled} of ${tally.played} pods did not settle, and could not be judged.`;
  if (tally.missed > tally.played) return `${tally.missed} scenarios could not be played whole, and only ${tally.played} could.`;
  return untried && `A suspect of ${untried.invariant} could not be tried. ${untried.untried}`;
}

export function saysTooLittle({ cases, unjudged }: Opening): boolean {
  return unjudged > MOST_LOST * cases;
}

function openingLine({ cases, unjudged, failures }: Opening): string {
  return `It began with ${counted(cases, 'case')} of the lifecycle suite: ${failures.length} failed, and ${unjudged} could not be judged.`;
}

function unconfirmedLine({ invariant, how, scenario, failures, untried }: Unconfirmed): string {
  const outcome = untried ? `It could not be tried: ${untried}` : `Alone it failed ${failures} times of ${CONFIRMATIONS}.`;
  return `Unconfirmed: ${invariant}: ${how}, in "${scenarioName(scenario)}". ${outcome}`;
}
