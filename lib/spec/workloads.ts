import type { V1Container, V1ExecAction, V1ObjectMeta, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { imageName } from '../node/images.ts';

/** The volume that a pod's containers share, at `/scratch`. */
export const SCRATCH = 'scratch';

/** Runs until SIGTERM, and then exits 0. */
export const POLITE = "trap 'exit 0' TERM; sleep 86400 & wait";
/** Ignores SIGTERM, and so lasts its whole grace period. */
export const STUBBORN = "trap '' TERM; sleep 86400";

/** Runs a script in busybox's shell. */
export function container(name: string, script: string, more: Partial<V1Container> = {}): V1Container {
  return {
    name,
    image: imageName('workload'),
    imagePullPolicy: 'IfNotPresent',
    command: ['sh', '-c', script],
    volumeMounts: [{ name: SCRATCH, mountPath: `/${SCRATCH}` }],
    ...more,
  };
}

/** For `initContainers`, in a spec that needs `sidecars`. */
export function sidecar(name: string, script: string, more: Partial<V1Container> = {}): V1Container {
  return container(name, script, { restartPolicy: 'Always', ...more });
}

/** A container that tells the others of the pod's deletion, by running a script at its SIGTERM. A preStop hook does not delay it. */
export function messenger(script: string): V1Container {
  return container('messenger', `trap '${script}; exit 0' TERM; touch /tmp/listening; sleep 86400 & wait`, {
    // Keeps the pod from Running until the trap is set.
    lifecycle: { postStart: exec('until [ -e /tmp/listening ]; do sleep 0.1; done') },
  });
}

/** The action of a probe or a hook. */
export function exec(script: string): { exec: V1ExecAction } {
  return { exec: { command: ['sh', '-c', script] } };
}

export function podOf(name: string, spec: V1PodSpec, metadata: V1ObjectMeta = {}): V1Pod {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, ...metadata },
    spec: {
      automountServiceAccountToken: false,
      dnsPolicy: 'Default',
      // In memory, so that there is a mount to clean up, as the service account's volume would be.
      volumes: [{ name: SCRATCH, emptyDir: { medium: 'Memory' } }],
      ...spec,
    },
  };
}

export function politePod(name: string, spec: Partial<V1PodSpec> = {}, metadata?: V1ObjectMeta): V1Pod {
  return podOf(name, { containers: [container('app', POLITE)], ...spec }, metadata);
}

export function stubbornPod(name: string, spec: Partial<V1PodSpec> = {}, metadata?: V1ObjectMeta): V1Pod {
  return podOf(name, { containers: [container('app', STUBBORN)], ...spec }, metadata);
}

/** Metadata that keeps a deleted pod in the API, with its last status, until the spec is over. */
export const FINALIZER: V1ObjectMeta = { finalizers: ['podproof.test/hold'] };

/** Exits 0 at once. The kubelet never pulls its image, so one that was pruned stays gone. */
export function initContainer(role: string): V1Container {
  return { name: 'init', image: imageName(role), imagePullPolicy: 'Never', command: ['true'] };
}
