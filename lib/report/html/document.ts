import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type Content, html, Markup } from './markup.ts';

const STYLE = new Markup(readFileSync(new URL('report.css', import.meta.url), 'utf8'));
const STYLE_HASH = createHash('sha256').update(STYLE.source).digest('base64');
const POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`;

/** One file that loads nothing. */
export function htmlDocument(headline: string, header: Markup, main: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${POLICY}">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>podproof: ${headline}</title>
  <style>${STYLE}</style>
</head>
<body>
  ${header}
  <main>
    ${main}
  </main>
</body>
</html>
`.source;
}
