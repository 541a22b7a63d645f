// Which of a user's kubelet settings podproof overrides, by the reason that the report gives.
import { IS_A_PATH } from './adaptation.ts';

const JOINING = "The node joins podproof's cluster, with that cluster's credentials";
const REACHING = "podproof reads /configz from the kubelet's usual port";
export const DISKS = "The node's disks are a few hundred MiB, unlike your node's";
export const RESERVED_CGROUPS = "The reserved cgroups are your node's";
export const VERBOSITY = 'The report needs the log at verbosity 4';
const OUTSIDE = 'The node reaches nothing outside its cluster';

/** These are the provider's, whether it sets them or not. */
export const PROVIDERS_FIELDS: Record<string, string[]> = {
  [JOINING]: ['authentication', 'authorization', 'tlsCertFile', 'tlsPrivateKeyFile', 'rotateCertificates', 'serverTLSBootstrap'],
  "Specs need a node that registers itself, with podproof's network and no taint": [
    'registerNode',
    'registerWithTaints',
    'providerID',
    'podCIDR',
  ],
  [REACHING]: ['address', 'port', 'healthzBindAddress', 'enableServer', 'enableDebuggingHandlers'],
  [IS_A_PATH]: ['staticPodPath', 'cgroupRoot'],
  [OUTSIDE]: ['staticPodURL', 'staticPodURLHeader', 'tracing'],
  "The machine's swap and kernel settings are not your node's": ['failSwapOn', 'protectKernelDefaults'],
  "Specs wait on the node's conditions": ['nodeStatusUpdateFrequency'],
};

export const PROVIDERS_FLAGS: Record<string, string[]> = {
  [JOINING]: [
    'hostname-override',
    'node-ip',
    'rotate-server-certificates',
    'anonymous-auth',
    'authorization-mode',
    'authentication-token-webhook',
  ],
  [IS_A_PATH]: ['config', 'config-dir', 'kubeconfig', 'bootstrap-kubeconfig', 'root-dir', 'cert-dir', 'log-dir', 'log-file'],
  [OUTSIDE]: ['cloud-provider', 'manifest-url', 'manifest-url-header'],
  'The kubelet reaches the runtime through podproof': [
    'container-runtime',
    'container-runtime-endpoint',
    'image-service-endpoint',
  ],
  [VERBOSITY]: ['v', 'logtostderr'],
};

export const DISK_SIGNAL = /(node|image|container)fs\.|ephemeral-storage/;
