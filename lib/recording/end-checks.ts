/** The checks of the node after a spec's body, in their order. */
export const END_CHECKS = {
  'node-still-starts-pods': 'After the spec, a new pod starts',
  'node-still-removes-pods': 'After the spec, every pod that is deleted goes',
  'nothing-left-behind': 'No running container, ready sandbox, pod IP, mount or cgroup outlives its pod',
} as const;

/** The pod that podproof starts after each spec, to see that the node still works. */
export const FINAL_POD = 'podproof-final';
