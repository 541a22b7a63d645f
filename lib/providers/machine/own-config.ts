import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import type { NodeConfig } from '../../agent/agent.ts';
import { flagValue } from '../../agent/node-files.ts';
import { configIn, folderOfPattern } from '../../agent/root-config.ts';
import { readRoot, ROOT_LIMITS } from '../../agent/root.ts';
import { secretsOfSettings } from '../../agent/secrets.ts';
import { MAX_FILE_BYTES } from '../../agent/user-files.ts';
import { messageOf, UsageError } from '../../errors.ts';
import type { Source } from '../inspect/source.ts';

/** The configuration files of a machine's kubelet and containerd, read as those of a profile's root are. */
export async function readOwnConfig(source: Source, flags: string[], containerdFile?: string): Promise<NodeConfig> {
  const dir = await mkdtemp(join(tmpdir(), 'podproof-config-'));
  const tried = new Set<string>();
  const fetch = async (given: string): Promise<void> => {
    const path = posix.resolve('/', given);
    if (tried.has(path)) return;
    if (tried.add(path).size > ROOT_LIMITS.entries) throw new Error(`It is over the limit of ${ROOT_LIMITS.entries} files.`);
    const found = await source.look(path);
    if (found?.kind === 'file' && found.size > MAX_FILE_BYTES)
      throw new Error(`${path} is over the limit of ${MAX_FILE_BYTES / 1024} KiB.`);
    if (found) await mkdir(found.kind === 'file' ? dirname(join(dir, path)) : join(dir, path), { recursive: true });
    if (found?.kind === 'file') await source.copy(path, join(dir, path));
    else if (found) for (const name of await source.list(path)) await fetch(`${path}/${name}`);
  };
  try {
    let wanted = [flagValue(flags, 'config') ?? [], flagValue(flags, 'config-dir') ?? [], containerdFile ?? []].flat();
    for (;;) {
      for (const path of wanted) await fetch(path);
      const { secrets = [], ...files } = configIn(readRoot(dir), { flags }, containerdFile);
      const imports = [files.containerd, ...Object.values(files.imports ?? {})].flatMap((file) => file?.imports ?? []);
      wanted = imports.map((path) => folderOfPattern(path as string)).filter((path) => !tried.has(path));
      if (wanted.length === 0)
        return {
          ...files,
          root: undefined,
          profile: '',
          flags,
          inPlace: true,
          secrets: [...secrets, ...secretsOfSettings({ ...files, flags })],
        };
    }
  } catch (error) {
    throw new UsageError(`The machine's configuration cannot be used. ${messageOf(error)}`);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
