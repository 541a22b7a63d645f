import { stripVTControlCharacters } from 'node:util';

/** Some hundreds of log lines. results.json and the logs keep the whole. */
export const MAX_TEXT_LENGTH = 20_000;

/** Controls but tab and newline, what XML cannot hold, and the marks that reorder text on screen. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\p{Cs}\p{Bidi_Control}\uFFFE\uFFFF]/gu;

/** Makes text from pods, logs and users fit to show: of bounded length, and with nothing that a terminal or parser acts on. */
export function printable(text: string): string {
  return stripVTControlCharacters(shortened(text)).replaceAll('\r\n', '\n').replace(UNPRINTABLE, '\uFFFD');
}

export function printableLine(text: string): string {
  return printable(text).replace(/[\t\n]+/g, ' ');
}

/** Keeps both ends: a reason starts with its cause and ends with the last of a log. */
function shortened(text: string): string {
  if (text.length <= MAX_TEXT_LENGTH) return text;
  const half = MAX_TEXT_LENGTH / 2;
  return `${text.slice(0, half)}\n[${text.length - MAX_TEXT_LENGTH} characters left out]\n${text.slice(-half)}`;
}
