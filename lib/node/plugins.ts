// The names by which a cluster knows podproof's plugins.
export const CSI_DRIVER = 'csi.podproof.test';
/** Each volume of the driver is a folder in here, which outlasts a reboot. */
export const CSI_VOLUMES = '/var/lib/kubelet/podproof-volumes';

/** The resource that the device plugin offers. */
export const DEVICE = 'podproof.test/device';
export const DEVICE_COUNT = 4;
