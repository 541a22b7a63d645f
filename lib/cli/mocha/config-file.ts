import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isMap, isScalar } from 'yaml';
import { readYaml } from '../../agent/user-files.ts';
import { CONFIG_FILE } from '../flags.ts';
import { messageOf, UsageError } from '../../errors.ts';

export interface ConfigEntry {
  key: string;
  /** Undefined for a list or a mapping. */
  text: string | undefined;
  line: number;
}

/** In the working folder, or above it within the project, since mocha finds its own configuration from there too. */
export function findConfigFile(cwd: string): string | undefined {
  const folders = foldersUpFrom(resolve(cwd));
  const project = folders.findIndex((folder) => existsSync(join(folder, 'package.json')));
  for (const folder of folders.slice(0, Math.max(project, 0) + 1)) {
    const names = readdirSync(folder);
    if (names.includes(CONFIG_FILE)) return join(folder, CONFIG_FILE);
    const misnamed = names.find((name) => /^\.?podproof[._-]?(config|rc)(\.(ya?ml|json|toml|[cm]?[jt]s))?$/i.test(name));
    if (misnamed) throw new UsageError(`podproof does not read ${join(folder, misnamed)}. Its settings go in ${CONFIG_FILE}.`);
  }
  return undefined;
}

export function readConfigFile(file: string): ConfigEntry[] {
  try {
    // The failsafe schema reads every scalar as text, so that an unquoted 1.30 does not become 1.3.
    const { value, document, lineOf } = readYaml(file, 'failsafe');
    if (!value) return [];
    if (!isMap(document.contents)) throw new Error('Expected keys with values, as in: kubelet: 1.31.4');
    return document.contents.items.map((pair) => {
      const key = String(pair.key);
      const given = (value as Record<string, unknown>)[key];
      const line = lineOf(isScalar(pair.key) ? (pair.key.range?.[0] ?? 0) : 0);
      return { key, text: typeof given === 'string' ? given : undefined, line };
    });
  } catch (error) {
    throw new UsageError(`${file} cannot be used.\n${messageOf(error)}`);
  }
}

function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}
