import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { FileState } from '../../recording/entry.ts';
import { unlessVanished } from './inventory.ts';

/** A recording keeps this much of a file's end, and this many of a folder's names. */
const TAIL_BYTES = 4096;
const MAX_NAMES = 200;

/** Follows links. Undefined if nothing is there. */
export function look(path: string): Promise<FileState | undefined> {
  return stateOf(path).catch(unlessVanished);
}

async function stateOf(path: string): Promise<FileState> {
  const found = await stat(path);
  const common = { mode: found.mode & 0o7777, size: found.size };
  if (found.isDirectory()) return { ...common, names: (await readdir(path)).sort().slice(0, MAX_NAMES) };
  if (!found.isFile()) return common;
  const start = Math.max(0, found.size - TAIL_BYTES);
  return { ...common, tail: await text(createReadStream(path, { start, end: start + TAIL_BYTES - 1 })) };
}
