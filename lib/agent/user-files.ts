// Reading the files that users write. No error quotes a file's text, since it may hold a credential.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { TomlError, type TomlTable } from 'smol-toml';
import { type Document, isScalar, Lexer, LineCounter, parseDocument, Parser, type SchemaOptions, visit } from 'yaml';
import { type Pasted, pastedIn } from '../pasted.ts';
import { parseToml } from './toml.ts';

export const MAX_FILE_BYTES = 256 * 1024;
const MAX_NESTING = 64;
const MAX_TOKENS = 20_000;
const MAX_ALIASES = 100;

export interface YamlFile {
  value: unknown;
  document: Document;
  lineOf: (offset: number) => number;
}

/** With no BOM, and with LF. */
export function readText(file: string): string {
  if (!existsSync(file)) throw new Error('It does not exist.');
  const stats = statSync(file);
  if (!stats.isFile() && !stats.isFIFO()) throw new Error('It is not a file. Give the path of the file itself.');
  // A pipe tells its size only by being read.
  const bytes = stats.size > MAX_FILE_BYTES ? undefined : readFileSync(file);
  if (!bytes || bytes.length > MAX_FILE_BYTES) throw new Error(`It is over the limit of ${MAX_FILE_BYTES / 1024} KiB.`);
  return textOf(bytes);
}

export function textOf(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0')) throw new Error('It is not UTF-8 text. Save it as UTF-8.');
  return text.replaceAll('\r\n', '\n');
}

/** The values of the `prose` keys are for people, and may have any character. */
export function readYaml(file: string, schema: SchemaOptions['schema'], prose: string[] = []): YamlFile {
  return yamlIn(readText(file), schema, prose);
}

export function yamlIn(whole: string, schema: SchemaOptions['schema'], prose: string[] = []): YamlFile {
  // A last separator begins no document that anyone means.
  const text = whole.trimEnd().replace(/\n---$/, '');
  requireModestShape(text);
  const lineCounter = new LineCounter();
  const lineOf = (offset: number): number => lineCounter.linePos(offset).line;
  const document = parseDocument(text, { schema, lineCounter, prettyErrors: false, logLevel: 'error' });
  const [error] = document.errors;
  visit(document, {
    Pair: (_place, { key }) => (isScalar(key) && prose.includes(String(key.value)) ? visit.SKIP : undefined),
    Scalar(_place, { range }) {
      const pasted = range && pastedIn(text.slice(range[0], range[1]));
      if (pasted) throw pastedError(lineOf(range[0] + pasted.index), pasted);
    },
  });
  if (error) {
    requireTyped(text);
    const cause = error.code === 'MULTIPLE_DOCS' ? 'it has multiple documents' : error.code.toLowerCase().replaceAll('_', ' ');
    throw new Error(`line ${lineOf(error.pos[0])}: It is not valid YAML (${cause}).`);
  }
  try {
    return { value: document.toJS({ maxAliasCount: MAX_ALIASES }), document, lineOf };
  } catch {
    throw new Error(`It has an alias with no anchor, or is over the limit of ${MAX_ALIASES} for its alias count.`);
  }
}

export function readToml(file: string): TomlTable {
  return tomlIn(readText(file));
}

export function tomlIn(text: string): TomlTable {
  try {
    return parseToml(requireTyped(text), MAX_NESTING);
  } catch (error) {
    // The lines after the first quote the file.
    throw error instanceof TomlError ? new Error(`line ${error.line}: ${error.message.split('\n')[0]}.`) : error;
  }
}

export function readScript(file: string): string {
  return requireTyped(readText(file), { isScript: true });
}

/** Outside its comments. podproof does not mend a node's file, since the real node may read it as it is. */
function requireTyped(text: string, options?: { isScript: boolean }): string {
  for (const [index, line] of text.split('\n').entries()) {
    const pasted = pastedIn(line.replace(/(^|[ \t])#(?!!).*/s, ''), options);
    if (pasted) throw pastedError(index + 1, pasted);
  }
  return text;
}

function pastedError(line: number, { name }: Pasted): Error {
  return new Error(`line ${line}: It has ${name}, which changes what the line means. Type the line again.`);
}

/** The parser recurses, which on deep nesting can abort the whole process, and it compares each key with all the others. */
export function requireModestShape(text: string, most = { nesting: MAX_NESTING, tokens: MAX_TOKENS }): void {
  const parser = new Parser();
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    // A generator: it does its work only when it is drained.
    Array.from(parser.next(token));
    if (parser.stack.length > most.nesting) throw new Error(`It nests deeper than the limit of ${most.nesting} levels.`);
    if (++tokens > most.tokens) throw new Error(`It is over the limit of ${most.tokens} YAML tokens.`);
  }
}
