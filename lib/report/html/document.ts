import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { type Content, html, Markup } from './markup.ts';
import { bundle } from '../../host/processes.ts';

export function styleSheet(name: string): Markup {
  return new Markup(readFileSync(new URL(name, import.meta.url), 'utf8'));
}

const STYLE = styleSheet('report.css');

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

/** One file that loads nothing, and runs no script but the one given. */
export function htmlDocument(
  headline: string,
  header: Markup,
  main: Content,
  more: { script?: Markup; style?: Markup } = {},
): string {
  const { script } = more;
  const style = html`${STYLE}${more.style}`;
  const allowed = script ? hashOf(script.source) : "'none'";
  const policy = `default-src 'none'; style-src ${hashOf(style.source)}; script-src ${allowed}; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>podproof: ${headline}</title>
  <style>${style}</style>
</head>
<body>
  ${header}
  <main>
    ${main}
  </main>
  ${script && html`<script>${script}</script>`}
</body>
</html>
`.source;
}

const NOTICE =
  '/* May include Observable Plot (© Observable, Inc.), D3 (© Mike Bostock) and semver (© Isaac Z. Schlueter and contributors), under the ISC licence. */';

const scripts = new Map<string, Promise<Markup>>();

/** A script of `browser/` with its libraries, so that the page loads nothing. */
export function pageScript(name: 'main' | 'log' | 'catalogue' = 'main'): Promise<Markup> {
  const entry = fileURLToPath(new URL(`../browser/${name}.ts`, import.meta.url));
  if (!scripts.has(name))
    scripts.set(
      name,
      bundle(entry, ['--minify', '--target=es2022']).then((code) => new Markup(`${NOTICE}\n${code}\n`)),
    );
  return scripts.get(name)!;
}
