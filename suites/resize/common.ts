import type { V1Pod } from '@kubernetes/client-node';

/** Whether the kubelet has refused a resize, as too large for the node. */
export function isInfeasible({ status }: V1Pod): boolean {
  return status?.resize === 'Infeasible' || Boolean(status?.conditions?.some(({ reason }) => reason === 'Infeasible'));
}
