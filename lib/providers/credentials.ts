import { KeyObject, randomBytes, webcrypto } from 'node:crypto';
import type { KubeConfig } from '@kubernetes/client-node';
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';
import { KeepAliveConfig } from '../node/api.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** Made anew for each cluster. */
export interface Credentials {
  /** Self-signed. The API server and the kubelet serve with it, the first shows it to the second, and it signs service account tokens. */
  certificate: string;
  key: string;
  adminToken: string;
  /** Each node's own is derived from it. */
  kubeletToken: string;
}

export async function makeCredentials(addresses: string[]): Promise<Credentials> {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: 'CN=podproof, O=system:masters',
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 30 * DAY_MS),
    signingAlgorithm: algorithm,
    keys,
    extensions: [new SubjectAlternativeNameExtension(addresses.map((value) => ({ type: 'ip', value })))],
  });
  return {
    certificate: certificate.toString('pem'),
    key: KeyObject.from(keys.privateKey).export({ type: 'sec1', format: 'pem' }).toString(),
    adminToken: randomBytes(24).toString('hex'),
    kubeletToken: randomBytes(24).toString('hex'),
  };
}

export function kubeConfigFor(port: number, certificate: string, token: string): KubeConfig {
  const kubeConfig = new KeepAliveConfig();
  kubeConfig.loadFromClusterAndUser(
    {
      name: 'podproof',
      server: `https://127.0.0.1:${port}`,
      caData: Buffer.from(certificate).toString('base64'),
      skipTLSVerify: false,
    },
    { name: 'podproof', token },
  );
  return kubeConfig;
}
