/** The port of the registry on the node's own loopback. */
export const REGISTRY_PORT = 5000;

/** Each role, such as `workload` or `decoy`, is an image with an id of its own. */
export function imageName(role: string): string {
  return `127.0.0.1:${REGISTRY_PORT}/podproof/${role}:1`;
}
