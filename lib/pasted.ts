// Characters that come with text from a web page or a word processor. They look like plain ones, or cannot be seen at all.

const UNSEEN = /[^\S \t\r\n]|[\p{Cf}\u0085\ufffd]/u;
/** Within a word they may be meant, as in a folder's name. */
const TYPESET = /(?<![^\s=,[{])[‘’“”„‐‑–—−]/u;

const NAMES: [RegExp, string][] = [
  [/[\u00a0\u2007\u202f]/, 'a no-break space'],
  [/\ufffd/, 'a byte that is not UTF-8'],
  [/\p{Zs}/u, 'an unusual space'],
  [/[‘’“”„]/, 'a curly quote'],
  [/[‐‑–—−]/, 'a dash in place of a hyphen'],
  [/./su, 'an invisible character'],
];

export interface Pasted {
  index: number;
  /** Such as `a no-break space (U+00A0)`. */
  name: string;
}

/** The first such character. In a script, quotes and dashes may be words of a message. */
export function pastedIn(text: string, { isScript = false } = {}): Pasted | undefined {
  const found = UNSEEN.exec(text) ?? (isScript ? null : TYPESET.exec(text));
  if (!found) return undefined;
  const [, name] = NAMES.find(([shape]) => shape.test(found[0]))!;
  return { index: found.index, name: `${name} (U+${found[0].codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')})` };
}
