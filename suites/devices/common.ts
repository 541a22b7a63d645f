import type { V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { container, DEVICE, podOf, type PodTrace, POLITE } from '../../lib/index.ts';

/** For a container that uses one of the plugin's devices. */
export const WITH_DEVICE = { resources: { limits: { [DEVICE]: '1' } } };

/** What follows when a restarted kubelet rejects a pod that runs. */
export const REJECTION_BREAKS = ['healthy-pods-undisturbed', 'converges', 'ready-is-earned', 'conditions-agree'] as const;

export function devicePod(name: string, more: Partial<V1PodSpec> = {}): V1Pod {
  return podOf(name, { containers: [container('app', POLITE, WITH_DEVICE)], ...more });
}

function rejectedAt(pod: PodTrace): number {
  return pod.eventAt('UnexpectedAdmissionError', /no healthy devices|devices unavailable.*Available: 0/);
}

export function lackedDevices(pod: PodTrace): boolean {
  return rejectedAt(pod) < Infinity;
}

/** Whether the kubelet that started at this time rejected the pod for its devices. */
export function rejectedAfter(pod: PodTrace, restartedAt: number): boolean {
  return lackedDevices(pod) && pod.kubeletRestarts.findLast((at) => at < rejectedAt(pod)) === restartedAt;
}
