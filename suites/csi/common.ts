import type { V1Pod, V1PodSpec } from '@kubernetes/client-node';
import {
  type Claim,
  type CsiDriver,
  entriesOf,
  HOUSEKEEPING,
  type Pod,
  type PodTrace,
  scriptedPod,
  type SpecContext,
  type Traces,
  withVolume,
} from '../../lib/index.ts';

/** A pod that has a claim at /data. Its script runs first. */
export function podOn(claim: Claim, name: string, script = 'true', more: Partial<V1PodSpec> = {}): V1Pod {
  return withVolume(scriptedPod(name, script, more), claim.volume);
}

/**
 * Starts a pod to be force-deleted while the kubelet is down. When a restarted kubelet has unpublished its volume, it has also
 * been through every other volume that it takes for unused.
 *
 * It waits for a ConfigMap that never comes, and so has no container. A kubelet would kill one by removing its cgroup, and
 * containerd 2 at times never recovers from that: see docs/catalogue.md.
 */
export async function startMarker(
  { pods, given, letPass }: Pick<SpecContext, 'pods' | 'given' | 'letPass'>,
  driver: CsiDriver,
): Promise<{ pod: Pod; swept(since: number): Promise<void> }> {
  const claim = await driver.claim('marker');
  const missing = { name: 'missing', configMap: { name: 'missing' } };
  const pod = await pods.create(withVolume(podOn(claim, 'marker'), missing, { mountPath: '/missing' }));
  await given(claim.answered('NodePublishVolume', 0));
  return {
    pod,
    async swept(since) {
      await given(claim.answered('NodeUnstageVolume', since));
      // Each volume has its own back-off, from tries that came before the driver had registered.
      await letPass(HOUSEKEEPING);
    },
  };
}

/** Whether the kubelet published a volume for the pod that it had not staged since `since`. */
export function publishedUnstaged(pod: PodTrace, { entries }: Traces, since: number): boolean {
  const [publish] = pod.calls('NodePublishVolume');
  const staged = entriesOf(entries, 'cri-begin').some(
    ({ t, call }) => call.method === 'NodeStageVolume' && call.volume === publish?.call.volume && t > since && t < publish!.t,
  );
  return publish !== undefined && publish.t > since && !staged;
}

/** Whether a restarted kubelet unpublished the pod's volume before it had stopped the pod's container. */
export function unpublishedInUse(pod: PodTrace): boolean {
  return pod
    .calls('NodeUnpublishVolume')
    .some(
      ({ t, call }) =>
        pod.kubeletRestartedAt < t &&
        pod.instances.some(({ podUid, startedAt, endedAt }) => podUid === call.pod?.uid && startedAt < t && t < endedAt),
    );
}
