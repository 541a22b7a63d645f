import { CoreV1Api, type V1Node } from '@kubernetes/client-node';
import { AS_MERGE_PATCH } from '../node/api.ts';
import type { ClusterAccess } from '../node/provider.ts';

export interface NodeObject {
  read(): Promise<V1Node>;
  /** Null removes a label. */
  label(labels: Record<string, string | null>): Promise<void>;
  /** A kubelet registers it again as it starts. */
  delete(): Promise<void>;
}

export function nodeObject({ kubeConfig, node: { name }, confine }: ClusterAccess): NodeObject {
  const api = kubeConfig.makeApiClient(CoreV1Api);
  const requireOwn = (): void => {
    if (confine) throw new Error('A spec may not change a node that is in use.');
  };
  return {
    read: () => api.readNode({ name }),
    async label(labels) {
      requireOwn();
      await api.patchNode({ name, body: { metadata: { labels } } }, AS_MERGE_PATCH);
    },
    async delete() {
      requireOwn();
      await api.deleteNode({ name });
    },
  };
}
