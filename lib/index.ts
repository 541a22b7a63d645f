// All that a spec imports.
export type { Deadline } from './checks/deadline.ts';
export { leftAsStatusUnknown } from './checks/exit-status.ts';
export { inventoryShows, nodeCondition } from './checks/node-moments.ts';
export * from './checks/periods.ts';
export { delayedCalls, failingCalls, heldCalls, vanishedContainer } from './faults/cri.ts';
export { statusNeedsImage } from './faults/defects.ts';
export { diskPressure } from './faults/disk.ts';
export { imageIn, prunedImage, refusedImage } from './faults/images.ts';
export { removedManifest } from './faults/manifest.ts';
export { orphansOf, removedSandbox } from './faults/sandbox.ts';
export { killed, stopped } from './faults/services.ts';
export { spec } from './harness/spec.ts';
export { initContainer, politePod, stubbornPod } from './harness/workloads.ts';
