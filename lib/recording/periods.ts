// The kubelet's own periods, from which deadlines are made. All in milliseconds.

/** It learns that a container started or ended at its next relist. */
export const RELIST = 1000;
/** It notices pods to clean up. */
export const HOUSEKEEPING = 2000;
/** Before 1.22 it stops a pod by a list of containers this old at most, and so misses those of a pod that has just started. */
export const RUNTIME_CACHE = 2000;
/** A status update or final delete that it missed waits for the next batch. */
export const STATUS_SYNC = 10_000;
/** A pod whose sync failed is tried again after this, plus up to half as much in jitter. */
export const SYNC_BACKOFF = 10_000;
/** It compares free space with the eviction thresholds. */
export const EVICTION_CHECK = 10_000;
/** It reads the static pod folder again, in case it missed a change. */
export const FILE_CHECK = 20_000;
/** It removes dead containers and sandboxes as it starts, and then this often. */
export const CONTAINER_GC = 60_000;
/** Not a period: what is allowed for the runtime's own work and the API's rate limit. */
export const WORK = 10_000;
