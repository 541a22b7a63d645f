// The words for a bug, which the terminal and the catalogue's page share.
import { type Bug, type Clue, costOf } from '../../bugs/bug.ts';
import { rangesOf, runsOf, type Versions } from '../../bugs/releases.ts';
import { printable } from '../printable.ts';

export type Fact = [label: string, text: string | false | undefined];

const KINDS = {
  verbose: ' (at -v=4)',
  trigger: ' (its trigger, which a fixed release prints too)',
  reported: " (in upstream's reports, and not in the spec's run)",
};
const LABEL_WIDTH = 12;

export function printedBy({ clues }: Bug): string[] {
  return clues.flatMap(({ says, kind }: Clue) =>
    kind === 'context' ? [] : `${says[0]!.replace(/#+/g, '…')}${kind ? KINDS[kind] : ''}`,
  );
}

export function checkOf({ check }: Bug): string | undefined {
  return check && `${check.run}\nWith the bug: ${check.means}`;
}

export function stepsOf({ show }: Bug): string | undefined {
  return (
    show &&
    [show.first, `kubectl apply -f - <<'EOF'\n${show.manifest}EOF`, `# With the bug: ${show.then}`].filter(Boolean).join('\n')
  );
}

export function factsOf(bug: Bug): Fact[] {
  return [
    ['impact', `${costOf(bug)}.`],
    ['trigger', `${bug.trigger}.`],
    ['symptom', bug.symptom],
    ['it prints', printedBy(bug).join('\n') || 'Nothing that a sound node does not.'],
    ['so may', bug.also],
    ['to be sure', checkOf(bug)],
    ['do now', bug.remedy],
    ['fix', bug.fix],
    ['releases', `${rangesOf(bug)}\n${runsOf(bug)}. Other releases were not run, and fixes were read upstream.`],
    ['to test', `podproof run ${bug.id} --kubelet VERSION --runtime containerd@VERSION --reference none`],
  ];
}

export function factLines(facts: Fact[]): string[] {
  // The bar keeps a log's line from starting with `::`, which CI runners take for a command.
  const continuation = `\n  ${' '.repeat(LABEL_WIDTH - 2)}| `;
  return facts.flatMap(([label, text]) =>
    text ? `  ${label.padEnd(LABEL_WIDTH)}${printable(text).replaceAll('\n', continuation)}` : [],
  );
}

export function nameOfNode(versions: Versions): string {
  return Object.entries(versions)
    .filter(([program]) => program !== 'control plane')
    .map(([program, version]) => (version === '*' ? program : `${program} ${version}`))
    .join(' on ');
}
