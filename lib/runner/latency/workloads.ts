import type { V1Pod, V1Volume } from '@kubernetes/client-node';
import type { Need } from '../../spec/needs.ts';
import { container, exec, POLITE, politePod, sidecar, stubbornPod } from '../../spec/workloads.ts';

/** Short, since the margin of the comparison grows with the time that both agents must wait. */
const WAIT_SECONDS = 2;

const POD_NAME = { items: [{ path: 'name', fieldRef: { fieldPath: 'metadata.name' } }] };
const VOLUMES: V1Volume[] = [
  { name: 'disk', emptyDir: {} },
  { name: 'memory', emptyDir: { medium: 'Memory' } },
  { name: 'downward', downwardAPI: POD_NAME },
  { name: 'projected', projected: { sources: [{ downwardAPI: POD_NAME }] } },
];

interface WorkloadDefinition {
  /** Follows "pods that". */
  description: string;
  needs?: Need[];
  pod(name: string): V1Pod;
}

const definitions = {
  polite: { description: 'exit at SIGTERM', pod: (name) => politePod(name) },
  stubborn: {
    description: `ignore SIGTERM, with a grace period of ${WAIT_SECONDS} s`,
    pod: (name) => stubbornPod(name, { terminationGracePeriodSeconds: WAIT_SECONDS }),
  },
  preStop: {
    description: `have a preStop hook of ${WAIT_SECONDS} s`,
    pod: (name) =>
      politePod(name, { containers: [container('app', POLITE, { lifecycle: { preStop: exec(`sleep ${WAIT_SECONDS}`) } })] }),
  },
  sidecar: {
    description: 'have a sidecar',
    needs: ['sidecars'],
    pod: (name) => politePod(name, { initContainers: [sidecar('sidecar', POLITE)] }),
  },
  volumes: {
    description: `mount ${VOLUMES.length} volumes`,
    pod: (name) =>
      politePod(name, {
        volumes: VOLUMES,
        containers: [container('app', POLITE, { volumeMounts: VOLUMES.map(({ name }) => ({ name, mountPath: `/${name}` })) })],
      }),
  },
} satisfies Record<string, WorkloadDefinition>;

export type Workload = keyof typeof definitions;

export const WORKLOADS: Record<Workload, WorkloadDefinition> = definitions;
