import { createWriteStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { finished } from 'node:stream/promises';
import { UsageError } from '../errors.ts';
import type { Entry } from './entry.ts';
import type { Recording } from './recording.ts';

const HEADER = { format: 'podproof-recording', version: 1 };

/** Writes a header line, then each entry as a line of JSON as it happens. Gives the function that finishes the file. */
export function streamRecording(recording: Recording, path: string): () => Promise<void> {
  const file = createWriteStream(path).on('error', (error) => recording.end(error));
  const writeLine = (value: object): void => void file.write(`${JSON.stringify(value)}\n`);
  writeLine(HEADER);
  const unsubscribe = recording.subscribe(writeLine);
  return async () => {
    unsubscribe();
    await finished(file.end());
  };
}

/** A killed run may have left half a last line, which is dropped. */
export async function readRecording(path: string): Promise<Entry[]> {
  const [header, ...lines] = (await readFile(path, 'utf8')).split('\n').slice(0, -1);
  if (header?.trim() !== JSON.stringify(HEADER)) throw new UsageError(`${path} is not a recording of version ${HEADER.version}.`);
  return lines.map((line, index) => {
    try {
      return JSON.parse(line) as Entry;
    } catch {
      throw new UsageError(`The recording ${path} is damaged: line ${index + 2} is not JSON.`);
    }
  });
}
