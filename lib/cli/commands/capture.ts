import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { join as shellJoin } from 'shlex';
import { stringify } from 'yaml';
import { UsageError } from '../../errors.ts';
import { printableLine } from '../../report/printable.ts';
import { collect } from '../../providers/capture/collect.ts';
import { folderSource } from '../../providers/capture/folder-source.ts';
import { shellSource } from '../../providers/inspect/shell-source.ts';
import type { Source } from '../../providers/inspect/source.ts';
import { shellCommand } from '../../providers/inspect/shell-command.ts';

export interface CaptureOptions {
  ssh?: string;
  exec?: string;
  root?: string;
  out: string;
  binaries: boolean;
  take?: string[];
}

export async function capture(options: CaptureOptions): Promise<void> {
  const out = resolve(options.out);
  const held = await readdir(out).catch((error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? [] : [out]));
  if (held.length > 0) throw new UsageError(`${options.out} is not an empty folder. Give another with --out.`);
  const source = await sourceFrom(options);

  // Half a capture must not pass for a node.
  await mkdir(dirname(out), { recursive: true });
  const draft = await mkdtemp(`${out}.partial-`);
  try {
    const { profile, taken, notes } = await collect(source, draft, { binaries: options.binaries, take: options.take ?? [] });
    await writeFile(join(draft, 'profile.yaml'), stringify(profile, { lineWidth: 0 }));
    await rename(draft, out);
    for (const line of [...taken.sort().map((path) => `Took ${path}`), ...notes]) console.log(printableLine(line));
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  console.log(`\nJudge it with: ${shellJoin(['podproof', 'run', 'core', '--agent', join(options.out, 'profile.yaml')])}`);
}

async function sourceFrom({ ssh, exec, root }: CaptureOptions): Promise<Source> {
  if ([ssh, exec, root].filter(Boolean).length !== 1) throw new UsageError('Give one of --ssh, --exec and --root.');
  if (root) return folderSource(root);
  return shellSource(shellCommand(ssh ? { ssh } : { exec }));
}
