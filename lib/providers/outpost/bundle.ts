import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

let bundle: Promise<string> | undefined;

/** The outpost as one CommonJS file, since a node has neither podproof's sources nor its dependencies. */
export function outpostBundle(): Promise<string> {
  return (bundle ??= build({
    entryPoints: [fileURLToPath(new URL('main.ts', import.meta.url))],
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    tsconfigRaw: {},
    write: false,
  }).then(({ outputFiles }) => outputFiles[0]!.text));
}
