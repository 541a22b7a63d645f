// The names by which a cluster knows podproof's plugins and images.

export const CSI_DRIVER = 'csi.podproof.test';
/** Each volume of the driver is a folder in here, which outlasts a reboot. */
export const CSI_VOLUMES = '/var/lib/kubelet/podproof-volumes';

/** The resource that the device plugin offers. */
export const DEVICE = 'podproof.test/device';
export const DEVICE_COUNT = 4;

/** The port of the registry on the node's own loopback. */
export const REGISTRY_PORT = 5000;

/** Each role, such as `workload` or `decoy`, is an image with an id of its own. */
export function imageName(role: string): string {
  return `127.0.0.1:${REGISTRY_PORT}/podproof/${role}:1`;
}

/** Begins each line in which a server of podproof's, in a pod, logs what it was asked. */
export const SERVED = 'podproof-served';

/** A container with this variable is a user's own, so its command and its variables' values are not recorded. */
export const WITHHELD = 'PODPROOF_WITHHELD';
