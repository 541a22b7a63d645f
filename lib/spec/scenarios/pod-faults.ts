import type { CriAction } from '../../recording/cri.ts';
import { frozenShim, killedShim } from '../../faults/below-cri.ts';
import { CALL_ACTIONS } from '../../faults/caught-calls.ts';
import { prunedContainer, stoppedSandbox } from '../../faults/sandbox.ts';
import type { Fault } from '../../faults/fault.ts';
import { fullVolume, lostFile } from '../../faults/files.ts';
import type { Need } from '../needs.ts';
import { claimsOf, CONTENT, type Shape, VOLUME } from './shapes.ts';
import { isAmong, STATUS_CALLS, type Step, STOP_CALLS, VOLUME_CALLS } from './steps.ts';
import type { ScenarioPod } from './scenario-pod.ts';

/** How long a fault lasts that has to be undone. Longer than a relist and a housekeeping pass together. */
export const FAULT_MS = 4000;

export interface FaultTerms {
  says: string;
  needs?: Need[];
  fits: (step: Step, shape: Shape) => boolean;
}

/** A fault that touches one pod. */
export interface PodFault extends FaultTerms {
  /** What becomes of the step's own call. Without this the call is held while the step's faults are made. */
  call?: CriAction;
  /** The step lasts `FAULT_MS`, and without a held call catches each call of its kind meanwhile. */
  lasts?: true;
  /** It cannot be made while the runtime is down, and a step can have one fault of the sandbox at most. */
  reaches?: 'runtime' | 'sandbox';
  /** It throws if there is nothing to do it to. */
  make?: (scenarioPod: ScenarioPod) => Promise<unknown>;
}

export const isCall = ({ event }: Step): boolean => event !== 'settled';
export const canBeHeld = (step: Step): boolean => !isAmong(step, STATUS_CALLS);
const isProbe = ({ event }: Step): boolean => event.endsWith('Probe');
const isChange = (step: Step): boolean => isCall(step) && canBeHeld(step);
const isAtEnd = (step: Step): boolean => isAmong(step, [...STOP_CALLS, 'preStop', 'NodeUnpublishVolume', 'NodeUnstageVolume']);
const hasSandbox = (step: Step, shape: Shape): boolean =>
  !shape.includes('missing-volume') && canBeHeld(step) && !isAmong(step, ['RunPodSandbox', 'RemoveContainer', ...VOLUME_CALLS]);

const followsInit = (step: Step, shape: Shape): boolean =>
  shape.includes('init') && step.container !== 'init' && hasSandbox(step, shape);

const injecting =
  (fault: (scenarioPod: ScenarioPod) => Fault, lastsMs = 0) =>
  async (scenarioPod: ScenarioPod): Promise<void> => {
    const applied = await scenarioPod.tools.faults.inject(fault(scenarioPod));
    await scenarioPod.tools.letPass(lastsMs);
    await applied.undo();
  };

async function prune(scenarioPod: ScenarioPod): Promise<void> {
  const { containers } = await scenarioPod.tools.inventory();
  const names = new Set(
    containers.filter(({ pod, state }) => pod.name === scenarioPod.name && state === 'exited').map(({ name }) => name),
  );
  if (names.size === 0) throw new Error('No container of the pod has exited.');
  for (const name of names) await scenarioPod.tools.faults.inject(prunedContainer(scenarioPod, name));
}

async function crash(scenarioPod: ScenarioPod): Promise<void> {
  const { containers } = await scenarioPod.tools.inventory();
  if (!containers.some(({ pod, name, state }) => pod.name === scenarioPod.name && name === 'app' && state === 'running'))
    throw new Error('The app does not run.');
  const since = scenarioPod.tools.now();
  await scenarioPod.order('app', 'crash');
  await scenarioPod.tools.given(scenarioPod.view.stopped(since, 'app'), 2 * FAULT_MS);
}

export const POD_FAULTS = {
  error: { says: 'the call fails', fits: isCall, call: CALL_ACTIONS.fail },
  errors: { says: 'such calls fail for 4 s', fits: isCall, call: CALL_ACTIONS.fail, lasts: true },
  timeout: {
    says: 'the call times out before it is carried out',
    fits: isChange,
    call: CALL_ACTIONS.hang,
  },
  'lost-reply': {
    says: 'the call is carried out, and times out',
    fits: (step) => isChange(step) && !isProbe(step),
    call: CALL_ACTIONS.lose,
  },
  slow: { says: 'the call waits 4 s', fits: (step) => isChange(step) && !isProbe(step), lasts: true },
  'stop-sandbox': {
    says: 'its sandbox is stopped',
    needs: ['runtime-edits'],
    fits: hasSandbox,
    reaches: 'sandbox',
    make: injecting(stoppedSandbox),
  },
  'kill-shim': {
    says: 'its shim is killed',
    needs: ['shims'],
    fits: hasSandbox,
    reaches: 'sandbox',
    make: injecting(killedShim),
  },
  'freeze-shim': {
    says: 'its shim is frozen for 4 s',
    needs: ['shims'],
    fits: hasSandbox,
    reaches: 'sandbox',
    make: injecting(frozenShim, FAULT_MS),
  },
  prune: {
    says: 'its exited containers are removed',
    needs: ['runtime-edits'],
    fits: (step, shape) =>
      canBeHeld(step) && (followsInit(step, shape) || step.nth !== undefined || step.event === 'StopPodSandbox'),
    reaches: 'runtime',
    make: prune,
  },
  'app-crashes': {
    says: 'the app exits with 1',
    fits: (step) => step.container === 'app' && (isProbe(step) || isAmong(step, ['postStart', 'preStop', 'StopContainer'])),
    reaches: 'runtime',
    make: crash,
  },
  deletion: {
    says: 'it is deleted',
    fits: (step) => isChange(step) && !isAtEnd(step),
    lasts: true,
    make: (scenarioPod) => scenarioPod.delete(),
  },
  'forced-deletion': {
    says: 'it is deleted by force',
    fits: (step, shape) => canBeHeld(step) && !shape.includes('static'),
    lasts: true,
    make: (scenarioPod) => scenarioPod.delete(0),
  },
  replacement: {
    says: 'it is deleted by force, and a new pod takes its name',
    fits: (step, shape) => canBeHeld(step) && !shape.includes('static') && !shape.includes('finalizer'),
    lasts: true,
    make: (scenarioPod) => scenarioPod.delete(0).then(() => scenarioPod.create()),
  },
  rival: {
    says: 'a second pod asks for the same port, device or volume',
    fits: (step, shape) => canBeHeld(step) && claimsOf(shape).length > 0,
    lasts: true,
    make: (scenarioPod) => scenarioPod.createRival(),
  },
  'lost-file': {
    says: "its volume's file is lost",
    fits: (step, shape) => hasSandbox(step, shape) && (shape.includes('config-volume') || shape.includes('secret-volume')),
    make: injecting(({ name, view, shape }) => ({
      ...lostFile(`${view.volumeFolder(shape.includes('secret-volume') ? 'secret' : 'configmap', VOLUME)}/${CONTENT}`),
      pod: name,
    })),
  },
  'manifest-returns': {
    says: 'its manifest is put back',
    fits: (step, shape) => isAtEnd(step) && shape.includes('static'),
    lasts: true,
    make: (scenarioPod) => (scenarioPod.isWanted ? Promise.reject(new Error('The manifest is there.')) : scenarioPod.create()),
  },
  'object-deleted': {
    says: 'the object that it mounts is deleted',
    fits: (step, shape) => isAtEnd(step) && shape.some((feature) => /^(config|secret|csi)-volume$/.test(feature)),
    make: ({ object }) => object!.delete(),
  },
  'full-volume': {
    says: "its Secret's volume is full for 4 s",
    fits: (step, shape) => hasSandbox(step, shape) && shape.includes('secret-volume'),
    reaches: 'runtime',
    make: injecting(({ view }) => fullVolume(view.volumeFolder('secret', VOLUME)), FAULT_MS),
  },
} as const satisfies Record<string, PodFault>;
