// The kinds of node that cases share.
import { type CaseNode, diskPressure, killed, memoryPressure, reconfiguredKubelet, stopped } from '../../lib/index.ts';

/** Two with the agent's own settings, since a kubelet with few pods answers sooner. */
export const PODS: CaseNode = { name: 'pods' };
export const CONTAINERS: CaseNode = { name: 'containers' };

/** What takes minutes by default takes seconds here. */
export const HURRIED: CaseNode = {
  name: 'hurried',
  setup: { kubelet: { syncFrequency: '3s', volumeStatsAggPeriod: '1s', containerLogMaxSize: '10Ki', containerLogMaxFiles: 3 } },
};

export const RESTART_RULES: CaseNode = {
  name: 'restart-rules',
  needs: ['restart-rules'],
  setup: {
    featureGates: { ContainerRestartRules: true, KubeletCrashLoopBackOffMax: true },
    kubelet: { crashLoopBackOff: { maxContainerRestartPeriod: '2s' } },
  },
};

export const KUBELET_RESTART: CaseNode = { name: 'kubelet-restart', needs: ['services'], faults: [() => killed('kubelet')] };
export const RUNTIME_RESTART: CaseNode = { name: 'runtime-restart', needs: ['services'], faults: [() => stopped('runtime')] };

export const TRANSITION_SECONDS = 25;

export const DISK_PRESSURE: CaseNode = {
  name: 'disk-pressure',
  needs: ['disk-pressure', 'images'],
  setup: {
    images: ['decoy'],
    kubelet: {
      evictionHard: { 'imagefs.available': '15%' },
      imageMinimumGCAge: '1s',
      evictionPressureTransitionPeriod: `${TRANSITION_SECONDS}s`,
      nodeStatusUpdateFrequency: '2s',
    },
  },
  faults: [() => diskPressure()],
};

/** Longer than the 10 s between the kubelet's looks. */
export const SOFT_GRACE_SECONDS = 15;

export const MEMORY_PRESSURE: CaseNode = {
  name: 'memory-pressure',
  needs: ['services'],
  faults: [() => memoryPressure(SOFT_GRACE_SECONDS, { evictionMaxPodGracePeriod: 3 })],
};

/** Any machine is past these thresholds, and their grace periods outlast the round. */
export const SCARCITY: CaseNode = {
  name: 'scarcity',
  needs: ['services'],
  faults: [
    () =>
      reconfiguredKubelet({
        evictionSoft: { 'pid.available': '1T', 'nodefs.inodesFree': '1T' },
        evictionSoftGracePeriod: { 'pid.available': '1h', 'nodefs.inodesFree': '1h' },
      }),
  ],
};

export const PACE: CaseNode = { name: 'pace', needs: ['services', 'runtime-edits'], faults: [() => killed('kubelet')] };
