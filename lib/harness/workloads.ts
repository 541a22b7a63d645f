import type { V1Container, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { imageName } from '../node/images.ts';

function shellContainer(name: string, script: string): V1Container {
  return { name, image: imageName('workload'), imagePullPolicy: 'IfNotPresent', command: ['sh', '-c', script] };
}

function podOf(name: string, container: V1Container, spec: Partial<V1PodSpec>): V1Pod {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name },
    spec: {
      automountServiceAccountToken: false,
      dnsPolicy: 'Default',
      // In place of the service account's volume, so that there is a mount to clean up.
      volumes: [{ name: 'scratch', emptyDir: { medium: 'Memory' } }],
      containers: [{ ...container, volumeMounts: [{ name: 'scratch', mountPath: '/scratch' }] }],
      ...spec,
    },
  };
}

/** Its container exits 0 on SIGTERM. */
export function politePod(name: string, spec: Partial<V1PodSpec> = {}): V1Pod {
  return podOf(name, shellContainer('app', "trap 'exit 0' TERM; sleep 86400 & wait"), spec);
}

/** Its container ignores SIGTERM, and so lasts its whole grace period. */
export function stubbornPod(name: string, spec: Partial<V1PodSpec> = {}): V1Pod {
  return podOf(name, shellContainer('app', "trap '' TERM; sleep 86400"), spec);
}

/** Exits 0 at once. The kubelet never pulls its image, so one that was pruned stays gone. */
export function initContainer(role: string): V1Container {
  return { name: 'init', image: imageName(role), imagePullPolicy: 'Never', command: ['true'] };
}
