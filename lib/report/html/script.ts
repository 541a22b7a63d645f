import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Markup } from './markup.ts';

const NOTICE = '/* Includes Observable Plot (© Observable, Inc.) and D3 (© Mike Bostock), under the ISC licence. */';

let script: Promise<Markup> | undefined;

/** The script that draws a page's figures, with its libraries, so that the page loads nothing. */
export function pageScript(): Promise<Markup> {
  return (script ??= build({
    entryPoints: [fileURLToPath(new URL('../browser/main.ts', import.meta.url))],
    bundle: true,
    minify: true,
    target: 'es2022',
    banner: { js: NOTICE },
    tsconfigRaw: {},
    write: false,
  }).then(({ outputFiles }) => new Markup(outputFiles[0]!.text)));
}
