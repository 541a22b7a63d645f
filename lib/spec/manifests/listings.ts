// Reads nodes and pods from what kubectl get prints. No error quotes the text, since a pod may hold a credential.
import type { V1Node, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { parseAllDocuments } from 'yaml';
import { requireModestShape } from '../../agent/user-files.ts';
import type { FleetNode, FleetPod } from '../../bugs/fleet.ts';
import { releaseIn, runtimeIn } from '../../bugs/releases.ts';
import { podSpecSchema } from './pod-schema.ts';
import { triggersIn } from './traits.ts';

/** JSON reads fifty times as fast as YAML. */
export const MAX_JSON_BYTES = 400 * 2 ** 20;
const MAX_YAML_BYTES = 32 * 2 ** 20;
const MAX_NESTING = 200;

export interface Listing {
  nodes: FleetNode[];
  pods: FleetPod[];
}

export function listingIn(text: string): Listing {
  if (/^\s*\{/.test(text)) return listingOf(itemsIn(parseJson(text)));
  if (!/^(apiVersion|kind|items):/m.test(text)) return { nodes: text.split(/[\r\n]/).flatMap(nodeInRow), pods: [] };
  if (text.length > MAX_YAML_BYTES)
    throw new Error(`It is over the limit of ${MAX_YAML_BYTES / 2 ** 20} MiB for YAML. Give -o json.`);
  requireModestShape(text, { nesting: MAX_NESTING, tokens: Infinity });
  const documents = parseAllDocuments(text, { version: '1.1', uniqueKeys: false, logLevel: 'error' });
  if (documents.some(({ errors }) => errors.length > 0)) throw new Error('It is not valid YAML.');
  return listingOf(documents.flatMap((document) => itemsIn(document.toJS())));
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('It is cut short, or is not JSON.');
  }
}

/** The API leaves the kind out of a list's items. */
export function itemsIn(value: unknown): (V1Node | V1Pod)[] {
  const { kind = '', items } = (value ?? {}) as { kind?: string; items?: object[] };
  return Array.isArray(items) ? items.map((item) => ({ kind: kind.replace(/List$/, ''), ...item })) : [value ?? {}];
}

/** Of `kubectl get nodes`, with or without `-o wide`. */
function nodeInRow(row: string): FleetNode[] {
  const [name = '', ...words] = row.trim().split(/\s+/);
  const kubelet = releaseIn(words.find((word) => /^v1\.\d+\.\d+/.test(word)) ?? '');
  return kubelet
    ? [
        {
          name: name.replace(/^node\//, ''),
          versions: { kubelet, ...runtimeIn(words.find((word) => word.includes('://')) ?? '') },
        },
      ]
    : [];
}

export function listingOf(items: (V1Node | V1Pod)[]): Listing {
  const ofKind = <Item>(wanted: string): Item[] => items.filter(({ kind }) => kind === wanted) as Item[];
  return { nodes: ofKind<V1Node>('Node').map(nodeOf), pods: ofKind<V1Pod>('Pod').map(podOf) };
}

function nodeOf({ metadata, status }: V1Node): FleetNode {
  const name = String(metadata?.name);
  const { kubeletVersion, containerRuntimeVersion } = status?.nodeInfo ?? {};
  const kubelet = releaseIn(String(kubeletVersion));
  if (!kubelet) throw new Error(`The node ${name} has no status.nodeInfo.kubeletVersion.`);
  return { name, versions: { kubelet, ...runtimeIn(String(containerRuntimeVersion)) } };
}

function podOf({ metadata: { name, namespace = 'default', ownerReferences, labels } = {}, spec }: V1Pod): FleetPod {
  const [owner] = ownerReferences?.filter(({ kind }) => kind !== 'Node') ?? [];
  const hash = `-${labels?.['pod-template-hash']}`;
  const own = owner?.name.endsWith(hash)
    ? `Deployment/${owner.name.slice(0, -hash.length)}`
    : `${owner?.kind ?? 'Pod'}/${owner?.name ?? name}`;
  // podproof's limits on what it plays do not apply to what it only looks at.
  const flaw = podSpecSchema.safeParse(spec).error?.issues.find(({ code }) => code === 'invalid_type');
  if (flaw) throw new Error(`The pod ${name} has no proper spec.${flaw.path.join('.')}.`);
  return { workload: `${namespace}/${own}`, node: spec!.nodeName, triggers: triggersIn(spec as V1PodSpec) };
}
