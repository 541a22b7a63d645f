import { CoreV1Api, type V1Node } from '@kubernetes/client-node';
import { AS_MERGE_PATCH } from '../node/api.ts';
import type { ClusterAccess } from '../node/provider.ts';

export interface NodeObject {
  read(): Promise<V1Node>;
  /** Null removes a label. */
  label(labels: Record<string, string | null>): Promise<void>;
}

export function nodeObject({ kubeConfig, node: { name } }: ClusterAccess): NodeObject {
  const api = kubeConfig.makeApiClient(CoreV1Api);
  return {
    read: () => api.readNode({ name }),
    label: async (labels) => void (await api.patchNode({ name, body: { metadata: { labels } } }, AS_MERGE_PATCH)),
  };
}
