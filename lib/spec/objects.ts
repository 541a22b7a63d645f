import { type KubernetesObject, KubernetesObjectApi, PatchStrategy } from '@kubernetes/client-node';
import type { ClusterAccess } from '../node/provider.ts';
import type { Testbed } from '../node/testbed.ts';

/** Any manifest. Its `apiVersion` is `v1` unless it has one. */
export type Manifest = KubernetesObject & { kind: string; metadata: { name: string } } & Record<string, unknown>;

/** Each change gives the time of its request. */
export interface ApiObject<Shape extends KubernetesObject = KubernetesObject> {
  readonly name: string;
  read(): Promise<Shape>;
  /** Applies a JSON merge patch. */
  patch(body: object): Promise<number>;
  delete(): Promise<number>;
}

/** The spec's API objects other than pods. Those of a namespace are made in the spec's own. Any other outlasts the round, so give it a name of the round's own. */
export class Objects {
  private readonly api: KubernetesObjectApi;

  constructor(
    private readonly testbed: Testbed,
    private readonly access: ClusterAccess,
  ) {
    this.api = KubernetesObjectApi.makeApiClient(access.kubeConfig);
  }

  async create<Shape extends KubernetesObject>(manifest: Manifest): Promise<ApiObject<Shape>> {
    const { api, testbed, access } = this;
    if (access.confine) throw new Error('On an existing cluster, a spec may make nothing but pods.');
    const { apiVersion = 'v1', kind, metadata } = manifest;
    const { name } = metadata;
    const header = { apiVersion, kind, metadata: { name, namespace: access.namespace } };
    const request = async (verb: 'create' | 'update' | 'delete', send: () => Promise<unknown>): Promise<number> => {
      const at = testbed.recording.now();
      testbed.recording.add({ kind: 'object', verb, object: `${kind} ${name}` }, at);
      await send();
      return at;
    };
    await request('create', () => api.create({ ...manifest, apiVersion, metadata: { ...metadata, ...header.metadata } }));
    return {
      name,
      read: () => api.read<Shape>(header),
      patch: (body: KubernetesObject) => {
        const patch = { ...body, ...header, metadata: { ...body.metadata, ...header.metadata } };
        return request('update', () => api.patch(patch, undefined, undefined, undefined, undefined, PatchStrategy.MergePatch));
      },
      delete: () => request('delete', () => api.delete(header)),
    };
  }
}
