import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { UsageError } from '../errors.ts';
import type { Entry } from './entry.ts';
import type { Recording } from './recording.ts';

const HEADER = { format: 'podproof-recording', version: 1 };
/** A spec's is under 1 MiB, and that of a node full of pods about 5. */
const MAX_BYTES = 128 * 2 ** 20;
/** One write for all the entries of this long costs far less than one for each. */
const GATHER_MS = 500;

/** Writes a header line, then each entry as a line of JSON: those so far, and later ones as they happen. Gives the function that finishes the file. */
export function streamRecording(recording: Recording, path: string): () => Promise<void> {
  const file = createWriteStream(path).on('error', (error) => recording.end(error));
  const writeLine = (value: object): void => {
    if (!file.writableCorked) {
      file.cork();
      setTimeout(() => file.uncork(), GATHER_MS).unref();
    }
    file.write(`${JSON.stringify(value)}\n`);
  };
  for (const line of [HEADER, ...recording.entries]) writeLine(line);
  const unsubscribe = recording.subscribe(writeLine);
  return async () => {
    unsubscribe();
    await finished(file.end());
  };
}

export function isPacked(path: string): boolean {
  return path.endsWith('.gz');
}

export function plainName(path: string): string {
  return path.replace(/\.gz$/, '');
}

/** A recording or a log, which a large run compresses. */
export function openRoundFile(path: string): Readable {
  const file = createReadStream(path, { highWaterMark: 2 ** 20 });
  // An error reaches the reader through the last stream.
  return isPacked(path) ? pipeline(file, createGunzip({ chunkSize: 2 ** 18 }), () => {}) : file;
}

/** At most that many of its last bytes. */
export async function endOfFile(path: string, bytes: number): Promise<{ text: string; isWhole: boolean }> {
  const chunks: Buffer[] = [];
  let [held, all] = [0, 0];
  for await (const chunk of openRoundFile(path) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    [held, all] = [held + chunk.length, all + chunk.length];
    while (held - chunks[0]!.length > bytes) held -= chunks.shift()!.length;
  }
  return { text: Buffer.concat(chunks).subarray(-bytes).toString(), isWhole: all <= bytes };
}

/** A killed run may have left half a last line, which is dropped. `name` stands for the file in errors. */
export async function readRecording(path: string, name = path): Promise<Entry[]> {
  const bytes = await getStreamAsBuffer(openRoundFile(path), { maxBuffer: MAX_BYTES }).catch((error: unknown) => {
    if (!(error instanceof MaxBufferError)) throw error;
    throw new UsageError(`The recording ${name} is larger than the limit of ${MAX_BYTES / 2 ** 20} MiB.`);
  });
  const [header, ...lines] = bytes.toString().split('\n').slice(0, -1);
  if (header?.trim() !== JSON.stringify(HEADER)) throw new UsageError(`${name} is not a recording of version ${HEADER.version}.`);
  return lines.map((line, index) => {
    const entry = parsed(line);
    if (typeof entry?.t === 'number' && typeof entry.kind === 'string') return migrated(entry as Entry);
    throw new UsageError(`The recording ${name} is damaged: line ${index + 2} is not an entry.`);
  });
}

/** Older recordings have a fault's kind and pod only in its name, as in `stop-sandbox: pod web`. */
export function migrated(entry: Entry): Entry {
  if (entry.kind !== 'fault' || entry.fault !== undefined) return entry;
  const pod = /\bpod (\S+)$/.exec(entry.name.replace(/pod network$/, ''))?.[1];
  return { ...entry, fault: entry.name.split(':')[0]!, ...(pod && { pod }) };
}

function parsed(line: string): Partial<Entry> | undefined {
  try {
    return JSON.parse(line) as Partial<Entry>;
  } catch {
    return undefined;
  }
}
