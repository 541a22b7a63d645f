import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives each test of the enclosing `describe` an empty folder. The function that it returns joins names onto that folder. */
export function scratchFolder() {
  let root = '';
  beforeEach(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'podproof-report-')));
  });
  afterEach(() => rmSync(root, { recursive: true }));
  return (...names: string[]) => join(root, ...names);
}

export function listing(dir: string) {
  return readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => !path.endsWith('.podproof-manifest'))
    .sort();
}

/** Every file under the folder, with its content. */
export function contents(dir: string) {
  const files = listing(dir).filter((path) => statSync(join(dir, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(dir, path), 'utf8')]));
}
