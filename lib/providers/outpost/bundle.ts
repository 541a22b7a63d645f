import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

let bundle: Promise<string> | undefined;

/** A program as one CommonJS file, since a node has neither podproof's sources nor its dependencies. */
export async function bundleForNode(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    tsconfigRaw: {},
    write: false,
  });
  return outputFiles[0]!.text;
}

export function outpostBundle(): Promise<string> {
  return (bundle ??= bundleForNode(fileURLToPath(new URL('main.ts', import.meta.url))));
}
