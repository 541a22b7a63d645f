import { CoreV1Api, type KubeConfig, StorageV1Api } from '@kubernetes/client-node';
import { AS_MERGE_PATCH, unlessGone } from '../node/api.ts';
import { createNamespace, NAMESPACE_LABEL } from '../node/namespace.ts';
import { untilSetUp } from '../node/set-up.ts';

const SETTLE_MS = 60_000;

/** Makes the API server forget a worker whose kubelet is down, and all that ran on it. Gives a new namespace. */
export async function resetApi(kubeConfig: KubeConfig, worker: string, signal: AbortSignal): Promise<string> {
  const api = kubeConfig.makeApiClient(CoreV1Api);
  const storage = kubeConfig.makeApiClient(StorageV1Api);
  await untilSetUp('the API server to forget the worker', SETTLE_MS, signal, async () => {
    // First, since no controller can make a pod in a namespace that is being deleted.
    for (const { metadata } of (await api.listNamespace({ labelSelector: `${NAMESPACE_LABEL}=${worker}` })).items) {
      if (!metadata?.deletionTimestamp) await api.deleteNamespace({ name: metadata!.name! });
    }
    // The kubelet registers it again, so that Ready is this round's word and not the last one's.
    await api.deleteNode({ name: worker }).catch(unlessGone);
    await storage.deleteCSINode({ name: worker }).catch(unlessGone);
    const { items } = await api.listPodForAllNamespaces({ fieldSelector: `spec.nodeName=${worker}` });
    for (const { metadata } of items) {
      const pod = { name: metadata!.name!, namespace: metadata!.namespace! };
      if (metadata!.finalizers)
        await api.patchNamespacedPod({ ...pod, body: { metadata: { finalizers: null } } }, AS_MERGE_PATCH).catch(unlessGone);
      await api.deleteNamespacedPod({ ...pod, gracePeriodSeconds: 0 }).catch(unlessGone);
    }
    if (items.length > 0) throw new Error(`${items.length} pods were still bound to it`);
  });
  return createNamespace(kubeConfig, worker);
}
