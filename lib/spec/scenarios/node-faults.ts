import { apiDown, apiPaused, failingRequests, heldRequests } from '../../faults/api.ts';
import { stalledNetworkPlugin, stalledOciRuntime } from '../../faults/below-cri.ts';
import { diskPressure, fullDisk } from '../../faults/disk.ts';
import type { Fault } from '../../faults/fault.ts';
import { prunedImage, refusedImage, troubledRegistry } from '../../faults/images.ts';
import { imageName } from '../../node/names.ts';
import { failingNetworkPlugin } from '../../faults/network.ts';
import { announcedShutdown, GRACEFUL_SHUTDOWN, powerOff } from '../../faults/power.ts';
import { removedSandbox } from '../../faults/sandbox.ts';
import { killed, reconfiguredKubelet, restarted, stopped, stoppedPlugin, upgradedInPlace } from '../../faults/services.ts';
import type { AgentService } from '../../node/node.ts';
import type { Setup } from '../../node/provider.ts';
import { canBeHeld, type FaultTerms } from './pod-faults.ts';
import { PULLED_IMAGE, type Shape } from './shapes.ts';
import { isAmong, START_CALLS, type Step, STOP_CALLS } from './steps.ts';
import type { ScenarioPod } from './scenario-pod.ts';

/** A fault of the whole node. It is made once, when each pod of the node is held at its own step. */
export interface NodeFault extends FaultTerms {
  /** Applied in this order while the calls are held, and undone in the other. */
  before: (scenarioPods: ScenarioPod[]) => Fault[];
  /** Applied once the calls have gone on and met those. It is undone last. */
  during?: () => Fault;
  /** The runtime is down while the calls are held. */
  stopsRuntime?: true;
  setup?: Setup;
  /** How many pods can share it, where that is few. */
  pods?: number;
}

const at =
  (...events: string[]) =>
  (step: Step): boolean =>
    isAmong(step, events);
const atNetworkCall =
  (...events: string[]) =>
  (step: Step, shape: Shape): boolean =>
    isAmong(step, events) && step.nth === undefined && !shape.includes('host-network');

function killedWithin(service: AgentService, says: string, stall: () => Fault, fits: FaultTerms['fits']): NodeFault {
  return {
    says: `the ${service} is killed while ${says}`,
    needs: ['services', 'runtime-stalls'],
    fits,
    before: () => [stall()],
    during: () => killed(service),
  };
}

const inOci = (service: AgentService, command: 'create' | 'start' | 'kill' | 'delete', ...events: string[]): NodeFault =>
  killedWithin(
    service,
    `runc's ${command} is under way`,
    () => stalledOciRuntime(command),
    (step) => isAmong(step, events) && !step.nth,
  );
const inNetwork = (service: AgentService): NodeFault =>
  killedWithin(service, 'the network plugin runs', stalledNetworkPlugin, atNetworkCall('RunPodSandbox', 'StopPodSandbox'));

export const NODE_FAULTS = {
  'kill-kubelet': {
    says: 'the kubelet is killed, and starts again',
    needs: ['services'],
    fits: canBeHeld,
    before: () => [killed('kubelet')],
  },
  'kill-runtime': {
    says: 'the runtime is killed, and starts again',
    needs: ['services'],
    fits: canBeHeld,
    before: () => [killed('runtime')],
    stopsRuntime: true,
  },
  'restart-both': {
    says: 'the kubelet and the runtime are stopped, and start again',
    needs: ['services'],
    fits: canBeHeld,
    before: () => [stopped('kubelet'), stopped('runtime')],
    stopsRuntime: true,
  },
  reboot: {
    says: 'the node loses power, and boots',
    needs: ['reboot'],
    fits: canBeHeld,
    before: () => [powerOff()],
    stopsRuntime: true,
  },
  'api-down': { says: 'the API server is out of reach', needs: ['api-outage'], fits: canBeHeld, before: () => [apiDown()] },
  'api-paused': { says: 'the API server does not answer', needs: ['api-outage'], fits: canBeHeld, before: () => [apiPaused()] },
  'restart-offline': {
    says: 'the kubelet restarts while the API server is out of reach',
    needs: ['api-outage', 'services'],
    fits: canBeHeld,
    before: () => [apiDown(), restarted('kubelet')],
  },
  'status-errors': {
    says: "the kubelet's status updates fail",
    needs: ['api-faults'],
    fits: at('StartContainer', 'StopContainer'),
    before: () => [failingRequests('pods/status', 'patch')],
  },
  'status-held': {
    says: "the kubelet's status updates wait",
    needs: ['api-faults'],
    fits: at('StartContainer', 'StopContainer'),
    before: () => [heldRequests('pods/status', 'patch')],
  },
  'deletion-errors': {
    says: "the kubelet's requests to remove pods from the API fail",
    needs: ['api-faults'],
    fits: (step, shape) => step.event === 'StopPodSandbox' && !shape.includes('finalizer'),
    before: () => [failingRequests('pods', 'delete')],
  },
  'watch-held': {
    says: 'the kubelet hears of no change to its pods',
    needs: ['api-faults'],
    fits: canBeHeld,
    before: () => [heldRequests('pods', 'watch')],
  },
  'new-settings': {
    says: 'the kubelet restarts with other settings, and then with its own',
    needs: ['services'],
    fits: canBeHeld,
    before: () => [reconfiguredKubelet({ syncFrequency: '2s', maxPods: 100 })],
  },
  upgrade: {
    says: "the node, which began with the reference's programs, restarts with the agent's",
    needs: ['services', 'upgrade'],
    fits: canBeHeld,
    before: () => [upgradedInPlace()],
    setup: { fromReference: true },
  },
  'restart-without-claims': {
    says: 'the kubelet restarts while its requests for claims fail',
    needs: ['services', 'api-faults'],
    fits: (step, shape) => shape.includes('csi-volume') && isAmong(step, ['settled', ...STOP_CALLS]),
    before: () => [failingRequests('persistentvolumeclaims', 'get'), restarted('kubelet')],
  },
  'restart-before-plugin': {
    says: 'the kubelet restarts, and the device plugin comes back later',
    needs: ['services', 'plugins'],
    fits: (step, shape) => shape.includes('device') && step.event === 'settled',
    before: () => [stoppedPlugin('device-plugin'), restarted('kubelet')],
  },
  'image-pruned': {
    says: 'its image is removed',
    needs: ['image-pruning', 'registry'],
    fits: at('CreateContainer', 'StartContainer', 'settled'),
    before: () => [prunedImage('workload')],
  },
  'registry-refuses': {
    says: 'the registry refuses its image',
    needs: ['registry'],
    fits: at('PullImage'),
    before: () => [refusedImage(imageName(PULLED_IMAGE))],
  },
  'registry-silent': {
    says: 'the registry does not answer',
    needs: ['registry'],
    fits: at('PullImage'),
    before: () => [troubledRegistry(imageName(PULLED_IMAGE), 'silence')],
  },
  'network-errors': {
    says: 'the network plugin fails',
    needs: ['runtime-stalls'],
    fits: atNetworkCall('RunPodSandbox'),
    before: () => [failingNetworkPlugin()],
  },
  'runtime-dies-in-create': inOci('runtime', 'create', 'RunPodSandbox', 'StartContainer'),
  'runtime-dies-in-start': inOci('runtime', 'start', 'RunPodSandbox', 'StartContainer'),
  'runtime-dies-in-kill': inOci('runtime', 'kill', 'StopContainer', 'StopPodSandbox'),
  'runtime-dies-in-delete': inOci('runtime', 'delete', 'StopContainer', 'StopPodSandbox'),
  'runtime-dies-in-network': inNetwork('runtime'),
  // Each pod can leave a cgroup that delays the next kubelet by up to 6 s, as in left-cgroups-stall-start.
  'kubelet-dies-in-create': { ...inOci('kubelet', 'create', 'RunPodSandbox', 'StartContainer'), pods: 5 },
  'kubelet-dies-in-start': inOci('kubelet', 'start', 'RunPodSandbox', 'StartContainer'),
  'kubelet-dies-in-network': inNetwork('kubelet'),
  'csi-driver-down': {
    says: 'the CSI driver is down',
    needs: ['plugins'],
    fits: (step, shape) => shape.includes('csi-volume') && isAmong(step, [...START_CALLS, ...STOP_CALLS]),
    before: () => [stoppedPlugin('csi-driver')],
  },
  'device-plugin-down': {
    says: 'the device plugin is down',
    needs: ['plugins'],
    fits: (step, shape) => shape.includes('device') && canBeHeld(step),
    before: () => [stoppedPlugin('device-plugin')],
  },
  'lose-sandbox': {
    says: 'the runtime loses its sandbox while the kubelet is down',
    needs: ['services', 'sandbox-removal'],
    fits: (step, shape) => step.event === 'settled' && !shape.includes('missing-volume'),
    before: (scenarioPods) => [
      stopped('kubelet'),
      ...scenarioPods.map((scenarioPod) => ({ ...removedSandbox(scenarioPod), undo: async () => {} })),
    ],
    pods: 2,
  },
  shutdown: {
    says: 'a shutdown is announced, and called off',
    needs: ['shutdown', 'graceful-shutdown'],
    fits: canBeHeld,
    before: () => [announcedShutdown()],
    setup: GRACEFUL_SHUTDOWN,
  },
  'disk-pressure': {
    says: 'the image filesystem fills up',
    needs: ['disk-pressure'],
    fits: (step, shape) => step.event === 'settled' && !shape.includes('static'),
    before: () => [diskPressure()],
    pods: 2,
  },
  'full-disk': {
    says: 'the image filesystem is full to its last byte',
    needs: ['disk-pressure'],
    fits: (step, shape) => isAmong(step, ['RunPodSandbox', 'CreateContainer', ...STOP_CALLS]) && !shape.includes('static'),
    before: () => [fullDisk()],
    pods: 4,
  },
} as const satisfies Record<string, NodeFault>;
