// Finds clues in a record. A clue is plain words, and its gaps never nest, so the time is linear in the record's length.
import type { Bug, Clue } from './bug.ts';

/** The letters and digits of a time, and some to spare. */
const NUMBER = '.{0,32}?';
/** A terminal's colours, a JSON string's escapes, and then all but letters and digits. */
// eslint-disable-next-line no-control-regex
const NOISE = /\x1b\[[\d;]{0,20}m|\\{1,8}(?:u00[0-9a-f]{2}|[nrt])|[^a-z0-9\x1b\\]+|\\+|\x1b/g;

/** What is left when wrapping, frames, quoting and case are taken away. */
export function squeezed(text: string): string {
  return text.toLowerCase().replace(NOISE, '');
}

export interface Match<Found> {
  bug: Found;
  clue: Clue;
  /** The first words of the wording that matched, as they were squeezed. */
  words: string;
}

interface Wording<Found> extends Match<Found> {
  parts: RegExp[];
  longest: string;
}

export class ClueFinder<Found extends Pick<Bug, 'clues'> = Bug> {
  private readonly wordings: Wording<Found>[];
  /** Nearly every record has no clue, and this tells at once. */
  private readonly any: RegExp;

  constructor(bugs: Found[]) {
    this.wordings = bugs.flatMap((bug) =>
      bug.clues.flatMap((clue) =>
        clue.says.map((wording) => {
          const parts = wording.split('…').map((part) => part.split('#').map(squeezed));
          const [longest = ''] = parts.flat().sort((a, b) => b.length - a.length);
          return { bug, clue, words: parts[0]![0]!, longest, parts: parts.map((pieces) => new RegExp(pieces.join(NUMBER), 'g')) };
        }),
      ),
    );
    this.any = new RegExp([...new Set(this.wordings.map(({ longest }) => longest)), '(?!)'].join('|'));
  }

  /** `text` has been squeezed. Each clue comes once. */
  find(text: string): Match<Found>[] {
    if (!this.any.test(text)) return [];
    const found = this.wordings.filter(
      ({ longest, parts, clue: { unless } }) =>
        text.includes(longest) && hasInOrder(text, parts) && !(unless && text.includes(squeezed(unless))),
    );
    return found.filter(({ clue }, index) => found[index - 1]?.clue !== clue);
  }
}

function hasInOrder(text: string, parts: RegExp[]): boolean {
  let from = 0;
  return parts.every((part) => {
    part.lastIndex = from;
    const found = part.test(text);
    from = part.lastIndex;
    return found;
  });
}
