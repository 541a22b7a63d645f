import { costOf } from '../../bugs/bug.ts';
import { squeezed } from '../../bugs/clues.ts';
import type { Candidate, Sighting } from '../../bugs/diagnosis.ts';
import { rangesOf, type Versions } from '../../bugs/releases.ts';
import { shortened } from '../../recording/explain.ts';
import { printableLine } from '../printable.ts';
import { checkOf, factLines, nameOfNode } from './facts.ts';

const MOST_SHOWN = 5;
const MOST_LINES = 4;
const STANDINGS = {
  has: 'Your version is among those that have it',
  lacks: 'Your version is not known to have it, which counts against it',
  unknown: 'Give --kubelet and --runtime to see whether yours has it',
};

/** A record may be a whole pod, so this starts at the line of the clue. An address loses its query, which may hold a credential. */
function quoted({ text, words }: Sighting): string {
  const lines = text.trimEnd().split('\n');
  let before = squeezed(text).indexOf(words);
  const first = lines.length > MOST_LINES ? lines.findIndex((line) => (before -= squeezed(line).length) < 0) : 0;
  const kept = lines.slice(Math.max(0, first)).slice(0, MOST_LINES).join(' ');
  return printableLine(
    shortened(
      kept
        .replace(/\s+/g, ' ')
        .replace(/(:\/\/[^\s?]{0,2000}\?)[^"]*/g, '$1…')
        .trim(),
    ),
  );
}

export function diagnosisJson(candidates: Candidate[], nodes: Versions[]): object {
  return {
    versions: nodes,
    candidates: candidates.map(({ bug, confidence, standing, sightings }) => {
      const { id: spec, title, impact, heals, also, check, remedy, fix, upstream } = bug;
      const lines = sightings.map((each) => ({ file: each.file, line: each.line, count: each.count, text: quoted(each) }));
      return { spec, confidence, title, impact, heals, version: standing, lines, also, check, remedy, fix, upstream };
    }),
  };
}

export function diagnosisText(candidates: Candidate[], nodes: Versions[]): string {
  const named = nodes.map(nameOfNode).filter(Boolean);
  const head = named.length > 0 ? [`Taken to be ${named.join(', or ')}.`] : [];
  if (candidates.length === 0)
    return [
      ...head,
      'Nothing in the catalogue fits.',
      'Half of its bugs print nothing of their own. To see those that your versions have: kubectl get nodes -o wide | podproof nodes',
    ].join('\n\n');
  const entries = candidates
    .slice(0, MOST_SHOWN)
    .map(({ bug, confidence, standing, sightings }) =>
      [
        `${confidence}  ${bug.id}`,
        ...factLines([
          ['the bug', bug.story],
          ['impact', `${costOf(bug)}.`],
          ...sightings.map((each): [string, string] => [
            'matched',
            `${each.file}:${each.line}${each.count > 1 ? ` (${each.count} times)` : ''}: ${quoted(each)}`,
          ]),
          ['so may', bug.also],
          ['to be sure', checkOf(bug)],
          ['releases', `${rangesOf(bug)}. ${STANDINGS[standing]}.`],
          ['do now', bug.remedy],
          ['fix', bug.fix],
        ]),
      ].join('\n'),
    );
  const others = candidates.slice(MOST_SHOWN).map(({ bug, confidence }) => `${bug.id} (${confidence})`);
  const doubt =
    candidates[0]!.confidence === 'possible'
      ? ['These lines are not enough to name a bug, and their cause may be none of these.']
      : [];
  return [
    ...head,
    ...doubt,
    ...entries,
    ...(others.length > 0 ? [`Also: ${others.join(', ')}`] : []),
    'podproof explain SPEC tells more of each.',
  ].join('\n\n');
}
