import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';

/** The path of a file in `clusters/`. */
export function shippedPath(name: string): string {
  return fileURLToPath(new URL(`../../clusters/${name}`, import.meta.url));
}

export function shippedText(name: string): Promise<string> {
  return readFile(shippedPath(name), 'utf8');
}
