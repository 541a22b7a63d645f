// The action's step that refuses an input which action.yml lacks. $INPUTS holds the caller's, as JSON.
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { URL } from 'node:url';
import { parse } from 'yaml';

const known = Object.keys(parse(readFileSync(new URL('../action.yml', import.meta.url), 'utf8')).inputs);
const unknown = Object.keys(JSON.parse(process.env.INPUTS)).filter((name) => !known.includes(name.toLowerCase()));
if (unknown.length > 0) {
  process.stderr.write(`podproof: The action has no input ${JSON.stringify(unknown[0])}. Its inputs are ${known.join(', ')}.\n`);
  process.exitCode = 2;
}
