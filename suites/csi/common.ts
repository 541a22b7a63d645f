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
 */
export async function startMarker(
  { pods, given, letPass }: Pick<SpecContext, 'pods' | 'given' | 'letPass'>,
  driver: CsiDriver,
): Promise<{ pod: Pod; swept(since: number): Promise<void> }> {
  const claim = await driver.claim('marker');
  return {
    pod: await pods.start(podOn(claim, 'marker')),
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
  const at = pod.calls('NodeUnpublishVolume')[0]?.t ?? Infinity;
  return pod.kubeletRestartedAt < at && at < pod.succeededAt('StopContainer');
}
