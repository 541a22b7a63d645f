// A log as a page, since a browser opens a plain file at no line, and downloads it if it is served.
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { getStreamAsBuffer } from 'get-stream';
import type { Run } from '../../judge/results.ts';
import { isPacked, plainName } from '../../recording/file.ts';
import type { Evidence, Locate } from '../evidence/gather.ts';
import { htmlDocument, pageScript } from './document.ts';
import { html, Markup } from './markup.ts';
import { fileLink } from './parts.ts';

/** Once it is packed. That is some 40 MiB of text, which a browser takes seconds to lay out. */
const MAX_BYTES = 4 * 2 ** 20;
/** The specs that passed get pages only while all the pages of a run stay under this. */
const ALL_BYTES = 8 * 2 ** 20;

export function logPagePath(log: string): string {
  return `${plainName(log)}.html`;
}

/** Writes a page for each log of the rounds that are drawn, and gives those logs. */
export async function writeLogPages(
  { results }: Run,
  evidence: Evidence,
  locate: Locate,
  write: (path: string, page: string) => Promise<void>,
): Promise<Set<string>> {
  const [written, script] = [new Set<string>(), await pageScript('log')];
  let bytes = 0;
  for (const result of results.toSorted((a, b) => Number(a.verdict === 'pass') - Number(b.verdict === 'pass'))) {
    const { agent, reference } = evidence.get(result)!;
    for (const log of [agent, reference].flatMap(({ drawn }) => drawn?.logs ?? [])) {
      if (written.has(log) || (result.verdict === 'pass' && bytes > ALL_BYTES)) continue;
      const file = createReadStream(locate(log)!);
      const packed = await getStreamAsBuffer(isPacked(log) ? file : file.compose<Readable>(createGzip()), {
        maxBuffer: MAX_BYTES,
      }).catch(() => undefined);
      if (!packed) continue;
      const header = html`<header><h1>${plainName(log)}</h1><p>Times are UTC. ${fileLink(posix.basename(log), 'Download it')}</p></header>`;
      const data = new Markup(`<script type="text/plain">${packed.toString('base64')}</script>`);
      const page = htmlDocument(plainName(log), header, html`<pre class="whole-log">This page needs JavaScript.</pre>${data}`, {
        script,
      });
      await write(logPagePath(log), page);
      written.add(log);
      bytes += page.length;
    }
  }
  return written;
}
