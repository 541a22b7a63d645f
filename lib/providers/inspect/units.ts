// A program's command line as systemd would make it, for a node on which it does not run.
import { split } from 'shlex';
import { MAX_FILE_BYTES } from '../../agent/user-files.ts';
import { UsageError } from '../../errors.ts';
import type { Source } from './source.ts';

/** The first that has a file of some name hides those of the others. */
const UNIT_FOLDERS = ['/etc', '/run', '/usr/local/lib', '/usr/lib', '/lib'].map((folder) => `${folder}/systemd/system`);

type Assignment = [key: string, value: string];

function assignmentsIn(text: string): Assignment[] {
  const lines = text
    .replace(/^\s*?[#;].*\n/gm, '')
    .replace(/\\\n/g, ' ')
    .split('\n');
  return lines.flatMap((line): Assignment[] => {
    const [, key, value] = /^(\w+)\s*=(.*)$/.exec(line.trim()) ?? [];
    return key ? [[key, value!.trim()]] : [];
  });
}

/** The words of the service's ExecStart, if it has a unit. */
export async function unitCommand(source: Source, service: string): Promise<string[] | undefined> {
  const read = async (path: string): Promise<Assignment[] | undefined> => {
    const found = await source.look(path);
    if (found?.kind !== 'file' || found.size > MAX_FILE_BYTES) return undefined;
    return assignmentsIn(new TextDecoder().decode(await source.read(path)).replaceAll('\r\n', '\n'));
  };
  let unit: Assignment[] | undefined;
  const dropIns = new Map<string, string>();
  for (const folder of UNIT_FOLDERS) {
    unit ??= await read(`${folder}/${service}.service`);
    const more = `${folder}/${service}.service.d`;
    for (const name of (await source.look(more)) ? await source.list(more) : [])
      if (name.endsWith('.conf') && !dropIns.has(name)) dropIns.set(name, `${more}/${name}`);
  }
  if (!unit) return undefined;
  for (const name of [...dropIns.keys()].sort()) unit.push(...((await read(dropIns.get(name)!)) ?? []));

  // An empty value forgets the earlier ones.
  const valuesOf = (name: string): string[] => {
    const values = unit.flatMap(([key, value]) => (key === name ? [value] : []));
    return values.slice(values.lastIndexOf('') + 1);
  };
  const variables = new Map(valuesOf('Environment').flatMap(split).flatMap(assignmentsIn));
  for (const file of valuesOf('EnvironmentFile')) {
    const assignments = await read(file.replace(/^-/, ''));
    if (!assignments && !file.startsWith('-')) {
      throw new UsageError(
        `${service}.service cannot start without ${file}, which has its flags and is not there. ` +
          'If the node writes it as it joins a cluster, as nodeadm does, let it do so first: see docs/profiles.md.',
      );
    }
    for (const [name, value] of assignments ?? []) variables.set(name, value.replace(/^(["'])(.*)\1$/, '$2'));
  }

  const line = valuesOf('ExecStart')
    .at(-1)
    ?.replace(/^[-+:!]+/, '');
  return line === undefined ? undefined : split(line).flatMap((word) => expanded(word, variables));
}

/** `$NAME` as a word of its own gives several words, and `${NAME}` stays within its word. */
function expanded(word: string, variables: Map<string, string>): string[] {
  if (/^\$\w+$/.test(word)) return split(variables.get(word.slice(1)) ?? '');
  return [word.replace(/\$\{(\w+)\}/g, (_all, name: string) => variables.get(name) ?? '')].filter(Boolean);
}
