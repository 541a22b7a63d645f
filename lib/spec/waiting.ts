import { missingAfter } from '../moments/wording.ts';
import { withSlack } from '../checks/slack.ts';
import { type Miss, overloadBetween } from '../checks/overload.ts';
import { Inconclusive, Stalled } from '../errors.ts';
import type { Moment } from '../recording/moment.ts';
import { awaitMoment, type Scene } from '../node/scene.ts';

/** Generous, since a premise is not judged, and quick agents do not wait it out. */
const PREMISE_PATIENCE_MS = 90_000;

/** Waits for something that the spec takes for granted. If it does not come there is nothing to judge. */
export async function given(scene: Scene, moment: Moment, patienceMs = PREMISE_PATIENCE_MS): Promise<number> {
  const at = await awaitMoment(scene, moment, withSlack(patienceMs));
  if (at !== undefined) return at;
  const missing = missingAfter(moment, scene.recording.entries, withSlack(patienceMs));
  throw waitedInVain(scene, moment.since, 'plain', `The spec could not be set up. ${missing}.`);
}

export function waitedInVain({ recording }: Scene, since: number, miss: Miss, message: string): Inconclusive {
  const overload = overloadBetween(recording.entries, since, recording.now(), miss);
  return overload ? new Inconclusive(`${message} The machine was overloaded: ${overload}.`) : new Stalled(message);
}
