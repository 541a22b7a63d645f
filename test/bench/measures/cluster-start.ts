import { join } from 'node:path';
import { median } from 'd3-array';
import { seconds } from '../../../lib/recording/explain.ts';
import { imageFor, obtainImage } from '../../../lib/providers/kind/choose-image.ts';
import { KindCluster } from '../../../lib/providers/kind/kind-cluster.ts';
import { kindFor } from '../../../lib/providers/kind/stock-images.ts';
import { outpostBundle } from '../../../lib/node/outpost/bundle.ts';
import { openKindHost } from '../../../lib/cli/choose-provider.ts';
import { given } from '../../../lib/spec/waiting.ts';
import { onAgents, withPods } from '../clusters.ts';
import { atMost, type Bench, type Measurement } from '../measure.ts';

const STARTS = 3;

/** A recording's clock starts with its cluster. */
function nativeStart(bench: Bench) {
  return onAgents(bench, 'native', [{}], async (prepared) => ({
    version: prepared.agent.controlPlane!,
    ms: await withPods(bench, prepared, 1, (testbed, [pod]) => given(testbed, pod!.running())),
  }));
}

/** `kind create cluster` for one node, with no worker to take over or reset. */
async function plainKindStarts(bench: Bench, version: string): Promise<number[]> {
  const { host, owner } = await openKindHost(bench, { provider: 'kind', privateEngine: true });
  try {
    const { engine, programs } = host;
    const image = await imageFor(host, version);
    await Promise.all([obtainImage(host, image), outpostBundle()]);
    const { binDir } = await programs.install(await programs.resolve({ name: 'kind', version: kindFor(image.name, version) }));
    const times: number[] = [];
    while (times.length < STARTS) {
      const cluster = await KindCluster.reserve(engine, image.name, { workers: 0 });
      const began = performance.now();
      try {
        await cluster.create(join(binDir, 'kind'), bench.signal);
        times.push(performance.now() - began);
      } finally {
        await cluster.remove();
      }
    }
    return times;
  } finally {
    await owner?.stop();
  }
}

export async function clusterStart(bench: Bench): Promise<Measurement> {
  const starts = [];
  while (starts.length < STARTS) starts.push(await nativeStart(bench));
  const nativeMs = starts.map(({ ms }) => ms);
  const kindMs = await plainKindStarts(bench, starts[0].version);
  return {
    figures: [
      atMost('A native start to the first running pod, against kind create cluster', median(nativeMs)! / median(kindMs)!, 0.25),
    ],
    details: [`native: ${nativeMs.map(seconds).join(', ')}`, `kind: ${kindMs.map(seconds).join(', ')}`],
    samples: { nativeMs, kindMs },
  };
}
