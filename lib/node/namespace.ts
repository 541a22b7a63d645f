import { randomBytes } from 'node:crypto';
import { ApiException, CoreV1Api, type KubeConfig } from '@kubernetes/client-node';

/** On each namespace that podproof makes. */
export const NAMESPACE_LABEL = 'podproof/round';

/** Gives the name of a new namespace that admits pods at once. */
export async function createNamespace(kubeConfig: KubeConfig): Promise<string> {
  const api = kubeConfig.makeApiClient(CoreV1Api);
  const namespace = `podproof-${randomBytes(4).toString('hex')}`;
  await api.createNamespace({ body: { metadata: { name: namespace, labels: { [NAMESPACE_LABEL]: 'true' } } } });
  // A controller manager, where there is one, may be first.
  await api.createNamespacedServiceAccount({ namespace, body: { metadata: { name: 'default' } } }).catch((error: unknown) => {
    if (!(error instanceof ApiException && error.code === 409)) throw error;
  });
  return namespace;
}
