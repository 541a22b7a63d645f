import type { V1Node, V1NodeList } from '@kubernetes/client-node';
import { group } from 'd3-array';
import { UsageError } from '../../errors.ts';
import type { LiveApi } from './live-api.ts';

/** A node's name has none of a selector's signs. So a selector that only asks for a label needs the label's prefix. */
export function isSelector(node: string): boolean {
  return /[=!,(/]/.test(node);
}

/** A node that is in trouble, or is being emptied, gets no more pods from podproof. */
function obstacleOf({ spec, status }: V1Node): string | undefined {
  const conditions = status?.conditions ?? [];
  const pressure = conditions.find(({ type, status }) => type.endsWith('Pressure') && status === 'True');
  const evicting = spec?.taints?.find(({ effect }) => effect === 'NoExecute');
  if (!conditions.some(({ type, status }) => type === 'Ready' && status === 'True')) return 'is not Ready';
  if (pressure) return `has ${pressure.type}`;
  if (evicting) return `has the taint ${evicting.key}, which would evict the pods`;
  return status?.nodeInfo?.operatingSystem === 'linux' ? undefined : 'does not run Linux';
}

export async function requireFitNode(api: LiveApi, name: string): Promise<V1Node> {
  const node = await api.request<V1Node>('GET', `/api/v1/nodes/${encodeURIComponent(name)}`);
  if (!node) throw new UsageError(`The cluster at ${api.host} has no node ${name}.`);
  const obstacle = obstacleOf(node);
  if (obstacle) throw new UsageError(`The node ${name} ${obstacle}. Give --node another.`);
  return node;
}

/** The first fit node of each distinct kubelet, runtime and image. A kind with no fit node is refused, and not passed over. */
export async function distinctNodes(api: LiveApi, selector: string): Promise<{ name: string; alike: number }[]> {
  const list = await api.request<V1NodeList>('GET', `/api/v1/nodes?labelSelector=${encodeURIComponent(selector)}`);
  if (!list?.items?.length) throw new UsageError(`No node of the cluster at ${api.host} matches ${selector}.`);
  return [...group(list.items, kindOf)].map(([kind, nodes]) => {
    const fit = nodes.find((node) => !obstacleOf(node));
    if (fit) return { name: fit.metadata!.name!, alike: nodes.length - 1 };
    const first = nodes[0]!;
    throw new UsageError(
      `No node with ${kind} can be judged: ${first.metadata?.name} ${obstacleOf(first)}. Narrow --node to leave those out.`,
    );
  });
}

function kindOf({ status }: V1Node): string {
  const { kubeletVersion, containerRuntimeVersion, osImage, kernelVersion, architecture } = status?.nodeInfo ?? {};
  return `kubelet ${kubeletVersion}, ${containerRuntimeVersion} and ${osImage} (${kernelVersion}, ${architecture})`;
}
