import type { V1Pod } from '@kubernetes/client-node';

/** Whether the kubelet has refused a resize, as too large for the node. */
export function isInfeasible({ status }: V1Pod): boolean {
  return status?.resize === 'Infeasible' || Boolean(status?.conditions?.some(({ reason }) => reason === 'Infeasible'));
}

/** Whether it has put one off, until other pods make room. */
export function isDeferred({ status }: V1Pod): boolean {
  return status?.resize === 'Deferred' || Boolean(status?.conditions?.some(({ reason }) => reason === 'Deferred'));
}
