import { SYNC_BACKOFF, WORK } from '../recording/periods.ts';
import type { Node } from '../node/node.ts';
import { firstEntry } from '../recording/moments/moment.ts';
import { evidenceOf, type Fault } from './fault.ts';

/** Every node has portmap, so nothing need be installed. It rejects this setting first thing, on ADD and on DEL alike. */
const FAILING_PLUGIN = { type: 'portmap', markMasqBit: 99 };
const ITS_ERROR = 'must be between 0 and 31';

/** The runtime takes the first network by name. */
export async function networkInUse(node: Node): Promise<{ path: string; text: string }> {
  const { networks } = node.paths;
  const [file] = (await node.run(['ls', networks]))
    .split('\n')
    .filter((name) => /\.(conflist|conf|json)$/.test(name))
    .sort();
  const path = `${networks}/${file}`;
  const text = file?.endsWith('.conflist') ? await node.readFile(path) : undefined;
  if (text === undefined) throw new Error(`The first network in ${networks} is not a list of plugins.`);
  return { path, text };
}

/**
 * Ends the pod network's chain with a plugin that fails. ADD reaches it after an address has been handed out, and DEL, which
 * goes backwards, before the address is taken back. It lands when a pod is next started.
 */
export function failingNetworkPlugin(): Fault {
  return {
    kind: 'fail-cni',
    target: 'the last plugin of the pod network',
    ...chained(FAILING_PLUGIN),
    evidence(testbed, since) {
      const failed = firstEntry(
        "a RunPodSandbox failed with the plugin's error",
        since,
        (entry) => entry.kind === 'cri' && entry.call.method === 'RunPodSandbox' && !!entry.outcome.error?.includes(ITS_ERROR),
      );
      return evidenceOf(testbed, failed, SYNC_BACKOFF + WORK);
    },
  };
}

/** Puts a plugin at the end of the pod network's chain. */
export function chained(plugin: object): Pick<Fault, 'apply' | 'undo'> {
  let original: { path: string; text: string } | undefined;
  return {
    async apply({ node }) {
      original = await networkInUse(node);
      const network = JSON.parse(original.text) as { plugins: object[] };
      await node.writeFile(original.path, JSON.stringify({ ...network, plugins: [...network.plugins, plugin] }));
    },
    async undo({ node }) {
      if (original) await node.writeFile(original.path, original.text);
    },
  };
}
