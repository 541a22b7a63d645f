import { randomBytes } from 'node:crypto';
import { CoreV1Api, type KubeConfig } from '@kubernetes/client-node';
import { unlessThere } from './api.ts';

/** On each namespace that podproof makes, with the name of its round's node. */
export const NAMESPACE_LABEL = 'podproof/round';

/** Gives the name of a new namespace that admits pods at once. */
export async function createNamespace(kubeConfig: KubeConfig, node: string): Promise<string> {
  const api = kubeConfig.makeApiClient(CoreV1Api);
  const namespace = `podproof-${randomBytes(4).toString('hex')}`;
  await api.createNamespace({ body: { metadata: { name: namespace, labels: { [NAMESPACE_LABEL]: node } } } });
  // A controller manager, where there is one, may be first.
  await api.createNamespacedServiceAccount({ namespace, body: { metadata: { name: 'default' } } }).catch(unlessThere);
  return namespace;
}
