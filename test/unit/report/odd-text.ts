import fc from 'fast-check';

const MARKUP = ['<script>', '</style>', '</title>', '<!--', ']]>', '"', "'", '&', '&amp;', '&nbsp;', '&#0;', 'javascript:', '$&'];
const FORMULAS = ['=1+1', '@SUM(A1)', '+', '-'];
const CONTROLS = [
  '\0',
  '\x07',
  '\b',
  '\r',
  '\n',
  '\x1b',
  '\x1b[2J',
  '\x1b]0;title\x07',
  '\x9b',
  '\x7f',
  '\u202e',
  '\ud800',
  '\uffff',
];

/** What a pod or a log might hold. */
export const oddText = fc.string({
  unit: fc.oneof(fc.constantFrom(...MARKUP, ...FORMULAS, ...CONTROLS), fc.string({ unit: 'binary', maxLength: 2 })),
});
