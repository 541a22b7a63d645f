import { AWAIT_GO } from '../../lib/index.ts';

/** Logs count towards the limit wherever the image store lies. */
export const WITHIN_ONE_MEBIBYTE = { resources: { limits: { 'ephemeral-storage': '1Mi' } } };

/** Logs past that limit once `/scratch/go` exists, and exits with this code at SIGTERM. */
export function floodsWhenTold(exitCode: number): string {
  return `trap 'exit ${exitCode}' TERM; ${AWAIT_GO}; busybox yes ${'x'.repeat(99)} | head -n 20000; sleep 86400 & wait`;
}
