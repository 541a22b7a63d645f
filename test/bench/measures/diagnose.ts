import { readdirSync, readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { atMost, type Measurement } from '../measure.ts';

const ROOT = fileURLToPath(new URL('../../../', import.meta.url));
const PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

async function timed(text: string, times: number) {
  const began = performance.now();
  const input = Readable.from(Array.from({ length: times }, () => text));
  const { stderr } = await execa(process.execPath, ['--import', PEAK, `${ROOT}bin/podproof.js`, 'diagnose'], { input });
  return { seconds: (performance.now() - began) / 1000, mebibytes: Number(stderr) / 1024 };
}

export async function diagnose(): Promise<Measurement> {
  const read = (path: string) => readFileSync(`${ROOT}test/fixtures/${path}`, 'utf8');
  const clues = readdirSync(`${ROOT}test/fixtures/prints`).map((name) => read(`prints/${name}`));
  const ordinary =
    'Mar 04 05:06:07 node kubelet[9]: I0304 05:06:07.000008 9 kubelet.go:1] "SyncLoop (PLEG): event for pod" pod="shop/web-7f6d5c4b8-m3vkd" event={"ID":"9fc4576d-663f-4d1b-af86-6cabeceed3ee","Type":"ContainerStarted"}\n';
  const journal = ordinary.repeat(20_000) + clues.join('');
  const [small, large] = [await timed(clues[0], 1), await timed(journal, Math.ceil(2 ** 30 / journal.length))];
  return {
    figures: [
      atMost('diagnose, for a few lines', small.seconds, 1, ' s'),
      atMost('diagnose, for 1 GiB', large.seconds, 60, ' s'),
      atMost('Its memory then', large.mebibytes, 400, ' MiB'),
    ],
    details: [],
    samples: { small, large },
  };
}
