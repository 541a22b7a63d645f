// The script of a log's page. The address says where to open it: `#L12`, `#text=WORDS`, or `#at=MILLISECONDS` with a `pod`.
import { least } from 'd3-array';
import { parseLine } from '../evidence/log-format.ts';

/** A program logs a step about as it takes it. */
const NEAR_MS = 1000;

function lineFor(lines: string[], fragment: string): number {
  const query = new URLSearchParams(fragment);
  const [text, pod, at] = [query.get('text'), query.get('pod'), Number(query.get('at'))];
  if (text) return lines.findIndex((line) => line.includes(text));
  if (!at) return Number(/^L(\d+)$/.exec(fragment)?.[1] ?? 0) - 1;
  const timed = lines.flatMap((line, index) => {
    const epochMs = parseLine(line, at)?.epochMs;
    return epochMs === undefined ? [] : { index, gap: Math.abs(epochMs - at) };
  });
  const isOfPod = (index: number): boolean => lines[index]!.split(/[^a-z0-9.-]+/).includes(pod ?? ' ');
  const ofPod = timed.filter(({ index, gap }) => gap <= NEAR_MS && isOfPod(index));
  return least(ofPod.length > 0 ? ofPod : timed, ({ gap }) => gap)?.index ?? -1;
}

async function mount(place: HTMLElement): Promise<void> {
  const packed = Uint8Array.from(atob(document.querySelector('script[type="text/plain"]')!.textContent), (letter) =>
    letter.charCodeAt(0),
  );
  const text = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
  const lines = text.split('\n');
  const show = (): void => {
    const index = lineFor(lines, location.hash.slice(1));
    if (!(index in lines)) return place.replaceChildren(text);
    const mark = Object.assign(document.createElement('mark'), { textContent: lines[index], title: `Line ${index + 1}` });
    place.replaceChildren(lines.slice(0, index).join('\n'), mark, lines.slice(index + 1).join('\n'));
    mark.scrollIntoView({ block: 'center' });
  };
  addEventListener('hashchange', show);
  show();
}

void mount(document.querySelector('pre')!);
