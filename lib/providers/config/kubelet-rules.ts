// Which of a user's kubelet settings podproof overrides, by the reason that the report gives.
import { IS_A_PATH, JOINING, OUTSIDE, REACHING, THROUGH_PROXY, VERBOSITY } from './reasons.ts';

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
  "The machine's swap and kernel settings are not your node's": ['failSwapOn', 'protectKernelDefaults', 'failCgroupV1'],
  "Specs wait on the node's conditions": ['nodeStatusUpdateFrequency'],
};

const OF_THE_MACHINE = ['cgroupRoot', 'failSwapOn', 'protectKernelDefaults', 'failCgroupV1'];

/** Each with its reason. */
export function providersFields({ inPlace }: { inPlace?: boolean }): [field: string, reason: string][] {
  return Object.entries(PROVIDERS_FIELDS)
    .flatMap(([reason, fields]) => fields.map((field): [string, string] => [field, reason]))
    .filter(([field]) => !inPlace || !OF_THE_MACHINE.includes(field));
}

export const PROVIDERS_FLAGS: Record<string, string[]> = {
  [JOINING]: [
    'hostname-override',
    'node-ip',
    'rotate-server-certificates',
    'anonymous-auth',
    'client-ca-file',
    'authorization-mode',
    'authentication-token-webhook',
  ],
  [IS_A_PATH]: ['config', 'kubeconfig', 'bootstrap-kubeconfig', 'root-dir', 'cert-dir', 'log-dir', 'log-file'],
  [OUTSIDE]: ['cloud-provider', 'cloud-config', 'manifest-url', 'manifest-url-header'],
  [THROUGH_PROXY]: ['container-runtime', 'container-runtime-endpoint', 'image-service-endpoint'],
  [VERBOSITY]: ['v', 'logtostderr', 'logging-format'],
};

/** The kubelet refuses either of these without the other. */
export const CREDENTIAL_PROVIDER_FLAGS = ['image-credential-provider-config', 'image-credential-provider-bin-dir'];

export const DISK_SIGNAL = /(node|image|container)fs\.|ephemeral-storage/;
