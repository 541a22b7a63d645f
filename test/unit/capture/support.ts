import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { capture } from '../../../lib/cli/commands/capture.ts';
import { layOut } from '../../fixtures/root.ts';

export const BINARY = Buffer.from('\x7fELF\0', 'latin1');

/** Captures an image of these files. `path` is that of a scratch folder. */
export async function captureOf(path, image, options = {}) {
  for (const name of ['image', 'out']) rmSync(path(name), { recursive: true, force: true });
  layOut(path('image'), image);
  const [printed, log] = [[], console.log];
  console.log = (line) => printed.push(line);
  await capture({ root: path('image'), out: path('out'), binaries: true, ...options }).finally(() => (console.log = log));
  const names = readdirSync(path('out'), { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(path(`out/${name}`)).isFile(),
  );
  return {
    files: names.flatMap((name) => /^root\/(.*)(?<!\.gitkeep)$/.exec(name)?.[1] ?? []),
    printed: printed.join('\n'),
    everything: [...printed, ...names, ...names.map((name) => readFileSync(path(`out/${name}`), 'latin1'))].join('\n'),
  };
}
