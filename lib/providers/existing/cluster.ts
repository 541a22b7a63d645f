import { resolve } from 'node:path';
import type { V1Namespace, V1PodList } from '@kubernetes/client-node';
import { imageName } from '../../node/names.ts';
import { type Node, wholeNodeRefused } from '../../node/node.ts';
import type { Cluster, ClusterAccess } from '../../node/provider.ts';
import { untilSetUp } from '../../node/set-up.ts';
import type { Recording } from '../../recording/recording.ts';
import { StateFolder } from '../state.ts';
import type { Target } from './kubeconfig.ts';
import { LiveApi } from './live-api.ts';
import { restricted } from './restricted.ts';

/** Its value is the name of the state folder, so that podproof never takes another's namespace for its own. */
const OWNER_LABEL = 'podproof/run';
const ADMISSION_MS = 30_000;
/** The default grace period, and a garbage collection for a kubelet that waits for one. */
const DELETION_MS = 100_000;

export interface LiveNode extends Target {
  node: string;
  image: string;
}

/** One round on a cluster that is in use: a namespace of its own, and nothing else. */
export class ExistingCluster implements Cluster {
  private state?: StateFolder;

  constructor(
    private readonly api: LiveApi,
    private readonly target: LiveNode,
    private readonly recording: Recording,
  ) {}

  async start(): Promise<ClusterAccess> {
    const { api, target } = this;
    const { kubeConfig } = api;
    const state = (this.state = await StateFolder.create('existing'));
    const namespace = state.name.toLowerCase();
    await state.note({ visit: { kubeconfig: resolve(target.kubeconfig), context: kubeConfig.getCurrentContext(), namespace } });
    const labels = { [OWNER_LABEL]: state.name, 'pod-security.kubernetes.io/enforce': 'restricted' };
    await api.request('POST', '/api/v1/namespaces', { metadata: { name: namespace, labels } });

    const confine: ClusterAccess['confine'] = (pod) => restricted(pod, target.image);
    // Pods are refused until a controller has made the namespace's service account.
    const trial = confine({ metadata: { name: 'trial' }, spec: { containers: [{ name: 'app', image: imageName('workload') }] } });
    await untilSetUp('the namespace to admit a pod', ADMISSION_MS, this.recording.signal, () =>
      api.request('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, trial),
    );
    return { node: outOfReach(target.node), kubeConfig, namespace, confine };
  }

  saveLogs(): Promise<void> {
    return Promise.resolve();
  }

  keep(): Promise<string> {
    return Promise.reject(new Error("the cluster is not podproof's to keep"));
  }

  async remove(): Promise<void> {
    if (this.state) await removeNamespace(this.state, this.api);
  }
}

/** Deletes the namespace that a state folder names. It forces no pod, whose containers could then run on unseen. */
export async function removeNamespace(state: StateFolder, given?: LiveApi): Promise<void> {
  const { visit: made } = state.label;
  if (!made) return state.remove();
  const api = given ?? new LiveApi(made);
  const path = `/api/v1/namespaces/${made.namespace}`;
  const { metadata } = (await api.request<V1Namespace>('GET', path)) ?? {};
  if (metadata?.labels?.[OWNER_LABEL] !== state.name) return state.remove();

  // First, so that the cluster goes on with it if podproof cannot.
  if (!metadata.deletionTimestamp) await api.request('DELETE', path, { preconditions: { uid: metadata.uid } });
  const podsLeft = async (): Promise<V1PodList['items']> => (await api.request<V1PodList>('GET', `${path}/pods`))?.items ?? [];
  for (const { metadata: pod } of await podsLeft()) {
    if (pod?.finalizers) await api.request('PATCH', `${path}/pods/${pod.name}`, { metadata: { finalizers: null } });
    await api.request('DELETE', `${path}/pods/${pod?.name}`);
  }
  await untilSetUp(`the pods of the namespace ${made.namespace} to go`, DELETION_MS, new AbortController().signal, async () => {
    const { length } = await podsLeft();
    if (length > 0) throw new Error(`${length} are left`);
  });
  await state.remove();
}

function outOfReach(name: string): Node {
  const refuse = (): Promise<never> => Promise.reject(new Error('On an existing cluster, a spec has the API and nothing else.'));
  return {
    name,
    abilities: new Set(),
    paths: { staticPods: '', imageStore: '', pods: '', networks: '' },
    sandboxImage: { name: '', load: '' },
    ...{ run: refuse, readFile: refuse, look: refuse, writeFile: refuse, removeFile: refuse },
    runtime: {
      untilMeasuredMs: Infinity,
      ...{ inventory: refuse, loadImage: refuse, pullImage: refuse, pinImage: refuse, removeImage: refuse },
      ...{ removeSandboxAlone: refuse, stopSandbox: refuse, killContainer: refuse, removeContainer: refuse },
    },
    proxy: { addRule: refuse, removeRule: refuse },
    ...wholeNodeRefused(refuse),
  };
}
