import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { median } from 'd3-array';
import { loadCodec } from '../../../lib/node/cri/codec.ts';
import type { Node } from '../../../lib/node/node.ts';
import { bundleForNode } from '../../../lib/node/outpost/bundle.ts';
import { PROXY_SOCKET } from '../../../lib/node/runtimes/tools.ts';
import { containerdTools } from '../../../lib/node/runtimes/containerd.ts';
import type { ProviderNeeds, Pair } from '../children/time-calls.ts';
import { onAgents, withPods } from '../clusters.ts';
import { atMost, type Bench, type Measurement } from '../measure.ts';

const PODS = 30;
const CALLER = '/run/podproof/time-calls.cjs';

/** What the kubelet asks all the time. Each only reads, so it can be made twice. */
async function requestsFor(node: Node): Promise<ProviderNeeds['requests']> {
  const codec = loadCodec(await readFile(new URL('../../../lib/node/cri/cri.proto', import.meta.url), 'utf8'));
  const { id: containerId, sandboxId } = (await node.runtime.inventory()).containers[0]!;
  return {
    Version: [],
    Status: [],
    PodSandboxStatus: [...codec.encode('SandboxRef', { sandboxId })],
    ContainerStatus: [...codec.encode('ContainerRef', { containerId })],
    ListPodSandbox: [],
    ListContainers: [],
  };
}

async function timeCalls(node: Node): Promise<Pair[]> {
  await node.writeFile(CALLER, await bundleForNode(fileURLToPath(new URL('../children/time-calls.ts', import.meta.url))));
  const needs: ProviderNeeds = { direct: containerdTools.criSocket, proxied: PROXY_SOCKET, requests: await requestsFor(node) };
  return JSON.parse(await node.run([process.execPath, CALLER, JSON.stringify(needs)])) as Pair[];
}

const addedMs = (pairs: Pair[]): number => median(pairs, ({ proxiedMs, directMs }) => proxiedMs - directMs)!;

export async function proxyCall(bench: Bench): Promise<Measurement> {
  const pairs = await onAgents(bench, 'native', [{}], (prepared) =>
    withPods(bench, prepared, PODS, ({ node }) => timeCalls(node)),
  );
  return {
    figures: [atMost('Time that the CRI proxy adds to a call, median', addedMs(pairs), 2, ' ms')],
    details: [...new Set(pairs.map(({ method }) => method))].map((method) => {
      const own = pairs.filter((pair) => pair.method === method);
      const direct = median(own, ({ directMs }) => directMs)!;
      return `${method}: adds ${addedMs(own).toFixed(2)} ms to ${direct.toFixed(2)} ms, for a reply of ${own[0]!.replyBytes} bytes`;
    }),
    samples: { pods: PODS, pairs },
  };
}
