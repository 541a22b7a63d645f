// The etcd and the API server that podproof brings, where the cluster is neither kind's nor the user's.
import { createHmac } from 'node:crypto';
import type { KubeConfig } from '@kubernetes/client-node';
import { minorOf } from '../agent/versions.ts';
import { apiGet } from '../node/api.ts';
import type { Setup } from '../node/provider.ts';
import { untilSetUp } from '../node/set-up.ts';
import type { Service } from '../recording/entry.ts';
import type { Credentials } from './credentials.ts';
import type { ApiKeys } from '../node/outpost/api-filter.ts';

export const NODE_NAME = 'node';
/** How many nodes one control plane knows. */
export const MAX_NODES = 16;
export const NODE_ADDRESS = '10.200.0.1';
export const API_PORT = 6443;

const DIR = '/run/podproof';
const API_START_MS = 90_000;
const ETCD = 'http://127.0.0.1:2379';
const ETCD_PEER = 'http://127.0.0.1:2380';

/** `node`, `node-2` and so on. */
export function nodeName(index: number): string {
  return index === 0 ? NODE_NAME : `${NODE_NAME}-${index + 1}`;
}

export function tokenOf(node: string, { kubeletToken }: Credentials): string {
  return createHmac('sha256', kubeletToken).update(node).digest('hex').slice(0, kubeletToken.length);
}

export type Flags = Record<string, string | number | boolean>;

export const command = (program: string, flags: Flags): string[] => [
  program,
  ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
];

export function servingFiles({ certificate, key }: Credentials): Record<string, string> {
  return { [`${DIR}/pki/server.crt`]: certificate, [`${DIR}/pki/server.key`]: key };
}

/** The kubelet has a token, and so needs no certificate. */
export function apiKeysOf({ certificate, key }: Credentials): ApiKeys {
  return { server: { cert: certificate, key }, client: { ca: certificate } };
}

/** For the API server. */
export function gateFlags(gates: Setup['featureGates'] = {}): string[] {
  return Object.entries(gates).map(([gate, on]) => `--feature-gates=${gate}=${on}`);
}

export interface Contents {
  files: Record<string, string>;
  services: Partial<Record<Service, string[]>>;
}

export function controlPlaneContents(
  { apiserver, version, etcd = 'etcd', flags = [] }: { apiserver: string; version: string; etcd?: string; flags?: string[] },
  credentials: Credentials,
): Contents {
  const nodes = Array.from({ length: MAX_NODES }, (_, index) => nodeName(index));
  const tokens = [
    `${credentials.adminToken},admin,admin,system:masters\n`,
    ...nodes.map((node) => `${tokenOf(node, credentials)},system:node:${node},${node},system:nodes\n`),
  ].join('');
  return {
    files: { ...servingFiles(credentials), [`${DIR}/pki/tokens.csv`]: tokens },
    services: {
      etcd: command(etcd, {
        'data-dir': `${DIR}/etcd`,
        'listen-client-urls': ETCD,
        'advertise-client-urls': ETCD,
        // By default these name localhost, which a machine need not be able to resolve.
        'listen-peer-urls': ETCD_PEER,
        'initial-advertise-peer-urls': ETCD_PEER,
        'initial-cluster': `default=${ETCD_PEER}`,
        // As a child of systemd it would write to the journal.
        'log-outputs': 'stderr',
        // A lone member still waits out one election, and each heartbeat takes processor time.
        'election-timeout': 500,
      }),
      apiserver: ['env', 'GOGC=400', ...command(apiserver, apiserverFlags(minorOf(version))), ...flags],
    },
  };
}

function apiserverFlags(minor: number): Flags {
  return {
    'etcd-servers': ETCD,
    'bind-address': '127.0.0.1',
    'secure-port': API_PORT,
    'advertise-address': NODE_ADDRESS,
    'tls-cert-file': `${DIR}/pki/server.crt`,
    'tls-private-key-file': `${DIR}/pki/server.key`,
    'kubelet-client-certificate': `${DIR}/pki/server.crt`,
    'kubelet-client-key': `${DIR}/pki/server.key`,
    'kubelet-preferred-address-types': 'InternalIP',
    'token-auth-file': `${DIR}/pki/tokens.csv`,
    'anonymous-auth': false,
    'allow-privileged': true,
    // RBAC's default roles, the watch cache and flow control would double the work of starting, for two clients.
    'authorization-mode': 'Node',
    'watch-cache': false,
    ...(minor >= 20 && { 'enable-priority-and-fairness': false }),
    'service-account-key-file': `${DIR}/pki/server.key`,
    'service-cluster-ip-range': '10.202.0.0/24',
    // Both wait on controllers, which do not run here.
    'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
    ...(minor < 20
      ? { 'insecure-port': 0 }
      : {
          'service-account-signing-key-file': `${DIR}/pki/server.key`,
          'service-account-issuer': 'https://kubernetes.default.svc',
        }),
  };
}

export async function untilApiAnswers(kubeConfig: KubeConfig, path: string, signal: AbortSignal): Promise<void> {
  await untilSetUp('the API server', API_START_MS, signal, () => apiGet(kubeConfig, path, signal));
}
