import { duration } from '../report/wording.ts';
import { scenarioName } from '../scenarios/scenario.ts';
import { CONFIRMATIONS, type Confirmed, type Exploration, type Unconfirmed } from './findings.ts';
import { doubtOf, isKnown, isNew } from './grouping.ts';

export const SEEN_ONCE = 'It was seen beside other pods, and was not made to happen each time. The recording is the evidence.';

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function headlineOf(exploration: Exploration): string {
  const { findings, tally } = exploration;
  const fresh = findings.filter(isNew).length;
  const outcome = fresh === 0 && doubtOf(exploration) ? 'No judgement' : counted(fresh, 'new finding');
  return `${outcome}, and ${findings.length - fresh} known or accepted, in ${counted(tally.played, 'scenario')}`;
}

export function tallyOf({ tally, orders, durationMs, seed }: Exploration): string {
  return (
    `With seed ${seed}, ${duration(durationMs)} covered ${counted(tally.cells.length, 'pair')} of a step and a fault, and ${counted(orders, 'order')} ` +
    `of events. ${tally.replayed} more scenarios were played for the sake of suspects. Not judged: ${tally.missed} in which a step ` +
    `never came, ${tally.unsettled} whose pod did not settle, and ${counted(tally.lostNodes, 'lost node')}.`
  );
}

export function standingOf(finding: Confirmed & { accepted?: boolean }): string {
  const { knownSpec, accepted } = finding;
  if (isKnown(finding)) return `known as ${knownSpec}`;
  if (accepted) return 'accepted';
  return knownSpec ? `the bug of ${knownSpec}` : 'new';
}

export function unconfirmedLine({ invariant, how, scenario, failures, untried }: Unconfirmed): string {
  const outcome = untried ? `It could not be tried: ${untried}` : `Alone it failed ${failures} times of ${CONFIRMATIONS}.`;
  return `${invariant}: ${how}, in "${scenarioName(scenario)}". ${outcome}`;
}
