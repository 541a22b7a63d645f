// Reading the files that users write. No error quotes a file's text, since it may hold a credential.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { TomlError, type TomlTable } from 'smol-toml';
import { type Document, Lexer, LineCounter, parseDocument, Parser, type SchemaOptions } from 'yaml';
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
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0')) throw new Error('It is not UTF-8 text. Save it as UTF-8.');
  return text.replaceAll('\r\n', '\n');
}

export function readYaml(file: string, schema: SchemaOptions['schema']): YamlFile {
  // A last separator begins no document that anyone means.
  const text = readText(file)
    .trimEnd()
    .replace(/\n---$/, '');
  requireModestShape(text);
  const lineCounter = new LineCounter();
  const lineOf = (offset: number): number => lineCounter.linePos(offset).line;
  const document = parseDocument(text, { schema, lineCounter, prettyErrors: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) {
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
  try {
    return parseToml(readText(file), MAX_NESTING);
  } catch (error) {
    // The lines after the first quote the file.
    throw error instanceof TomlError ? new Error(`line ${error.line}: ${error.message.split('\n')[0]}.`) : error;
  }
}

/** The parser recurses, which on deep nesting can abort the whole process, and it compares each key with all the others. */
function requireModestShape(text: string): void {
  const parser = new Parser();
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    // A generator: it does its work only when it is drained.
    Array.from(parser.next(token));
    if (parser.stack.length > MAX_NESTING) throw new Error(`It nests deeper than the limit of ${MAX_NESTING} levels.`);
    if (++tokens > MAX_TOKENS) throw new Error(`It is over the limit of ${MAX_TOKENS} YAML tokens.`);
  }
}
