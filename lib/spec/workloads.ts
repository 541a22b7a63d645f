import type { V1Container, V1ExecAction, V1ObjectMeta, V1Pod, V1PodSpec, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { imageName } from '../node/names.ts';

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

/** In memory, so that there is a mount to clean up, as the service account's volume would be. */
function scratchVolume(): V1Volume {
  return { name: SCRATCH, emptyDir: { medium: 'Memory' } };
}

export function podOf(name: string, spec: V1PodSpec, metadata: V1ObjectMeta = {}): V1Pod {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, ...metadata },
    spec: {
      automountServiceAccountToken: false,
      dnsPolicy: 'Default',
      volumes: [scratchVolume()],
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

/** The same pod with another volume, which its containers have at `/data` unless `mount` says otherwise. */
export function withVolume(pod: V1Pod, volume: V1Volume, mount: Partial<V1VolumeMount> = {}): V1Pod {
  const { volumes = [], containers } = pod.spec!;
  const added = { name: volume.name, mountPath: '/data', ...mount };
  const mounting = containers.map((each) => ({ ...each, volumeMounts: [...(each.volumeMounts ?? []), added] }));
  return { ...pod, spec: { ...pod.spec, volumes: [...volumes, volume], containers: mounting } };
}

/** A pod whose container `app` runs a script, and then waits for SIGTERM. */
export function scriptedPod(name: string, script: string, spec: Partial<V1PodSpec> = {}, metadata?: V1ObjectMeta): V1Pod {
  return podOf(name, { containers: [container('app', `${script}; ${POLITE}`)], ...spec }, metadata);
}

/** A line of script that waits until the spec has called `writeScratch('go')`, and uses that up. */
export const AWAIT_GO = 'until [ -e /scratch/go ]; do sleep 0.5; done; rm /scratch/go';

/** Metadata that keeps a deleted pod in the API, with its last status, until the spec is over. */
export const FINALIZER: V1ObjectMeta = { finalizers: ['podproof.test/hold'] };

/** Exits 0 at once. The kubelet never pulls its image, so one that was pruned stays gone. */
export function initContainer(role: string): V1Container {
  return { name: 'init', image: imageName(role), imagePullPolicy: 'Never', command: ['true'] };
}
