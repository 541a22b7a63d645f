import type { CoreV1Event, V1Node, V1Pod } from '@kubernetes/client-node';
import type { ClusterAccess } from './provider.ts';
import type { Recording } from '../recording/recording.ts';
import { follow } from './watch.ts';

/** Records the pods and events of the spec's namespace, until the recording ends. */
export async function recordNamespace({ kubeConfig, namespace }: ClusterAccess, recording: Recording): Promise<void> {
  const pods = { path: `/api/v1/namespaces/${namespace}/pods`, what: "the spec's pods" };
  const events = { path: `/api/v1/namespaces/${namespace}/events`, what: "the spec's events" };
  await Promise.all([
    follow<V1Pod>(kubeConfig, pods, recording, (event, pod) => {
      delete pod.metadata?.managedFields;
      recording.add({ kind: 'pod', event, pod });
    }),
    follow<CoreV1Event>(kubeConfig, events, recording, (event, { involvedObject, reason, message }) => {
      if (event !== 'DELETED')
        recording.add({ kind: 'event', object: involvedObject.name ?? '', reason: reason ?? '', message: message ?? '' });
    }),
  ]);
}

/** The same for the node's conditions, its heartbeat and its extended resources. */
export async function recordNode({ kubeConfig, node }: ClusterAccess, recording: Recording): Promise<void> {
  const path = `/api/v1/nodes?fieldSelector=${encodeURIComponent(`metadata.name=${node.name}`)}`;
  let last = '';
  await follow<V1Node>(kubeConfig, { path, what: 'the node' }, recording, (_event, { status }) => {
    const conditions = Object.fromEntries((status?.conditions ?? []).map(({ type, status }) => [type, status]));
    const heartbeat = status?.conditions?.find(({ type }) => type === 'Ready')?.lastHeartbeatTime?.toString();
    const extended = Object.entries(status?.allocatable ?? {}).filter(([resource]) => resource.includes('/'));
    const state = {
      conditions,
      ...(heartbeat && { heartbeat }),
      ...(extended.length > 0 && { extended: Object.fromEntries(extended) }),
    };
    if (JSON.stringify(state) !== last) recording.add({ kind: 'node', ...state });
    last = JSON.stringify(state);
  });
}
