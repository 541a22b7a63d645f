import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mean } from 'd3-array';
import { quote } from 'shlex';
import { openPrograms } from '../../../lib/agent/programs/index.ts';
import { compare, MAX_ROUNDS } from '../../../lib/judge/checks/comparison.ts';
import { seconds } from '../../../lib/recording/explain.ts';
import { given } from '../../../lib/spec/waiting.ts';
import type { PreparedAgent } from '../../../lib/node/provider.ts';
import { containerdTools } from '../../../lib/node/runtimes/containerd.ts';
import { onAgents, withPods } from '../clusters.ts';
import type { Bench, Measurement } from '../measure.ts';

const PODS = 10;

type Side = 'proxied' | 'direct';

/** The reference's kubelet, led past the proxy: of a flag that is given twice, the last counts. */
async function directKubelet({ scratch, signal }: Bench): Promise<string> {
  const programs = openPrograms({ signal });
  const { binDir } = await programs.install(await programs.resolve({ name: 'kubernetes' }));
  const path = join(scratch, 'kubelet');
  const endpoint = `--container-runtime-endpoint=unix://${containerdTools.criSocket}`;
  await writeFile(path, `#!/bin/sh\nexec ${quote(join(binDir, 'kubelet'))} "$@" ${endpoint}\n`, { mode: 0o755 });
  return path;
}

function meanDeletionMs(bench: Bench, prepared: PreparedAgent, side: Side): Promise<number> {
  return withPods(bench, prepared, PODS, async (testbed, pods) => {
    const deletions = await Promise.all(pods.map((pod) => pod.delete()));
    const times = await Promise.all(deletions.map(async ({ at, gone }) => (await given(testbed, gone)) - at));
    const calls = testbed.recording.entries.filter(({ kind }) => kind === 'cri').length;
    if (calls > 0 !== (side === 'proxied')) throw new Error(`The proxy saw ${calls} calls of the ${side} kubelet.`);
    return mean(times)!;
  });
}

export async function proxyDeletion(bench: Bench): Promise<Measurement> {
  const means: Record<Side, number[]> = { proxied: [], direct: [] };
  await onAgents(bench, 'native', [{}, { kubelet: { path: await directKubelet(bench) } }], async (proxied, direct) => {
    const preparedAgents = { proxied, direct };
    const order: Side[] = ['proxied', 'direct'];
    for (let round = 0; round < MAX_ROUNDS; round++) {
      for (const side of order) means[side].push(await meanDeletionMs(bench, preparedAgents[side], side));
      if (compare(means.proxied, means.direct).settled) break;
      order.reverse();
    }
  });
  const compared = compare(means.proxied, means.direct);
  const { comparison, intervalMs, marginMs } = compared;
  return {
    figures: [
      { name: 'Deletion latency with the proxy against without', value: comparison, target: 'same', met: comparison === 'same' },
    ],
    details: [
      ...Object.entries(means).map(([side, rounds]) => `${side}, the mean of each round: ${rounds.map(seconds).join(', ')}`),
      `difference ${intervalMs!.map(seconds).join(' to ')}, margin ${seconds(marginMs!)}`,
    ],
    samples: { pods: PODS, meansMs: means, ...compared },
  };
}
