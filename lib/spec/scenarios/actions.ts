import type { V1Pod } from '@kubernetes/client-node';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { isUp } from '../../recording/history/instances.ts';
import { WORK } from '../../recording/periods.ts';
import { conditionOf, isTerminal } from '../../recording/moments/pod-moments.ts';
import { imageName } from '../../node/names.ts';
import type { Need } from '../needs.ts';
import { CONTENT, type FeatureName, type Shape } from './shapes.ts';
import type { ScenarioPod } from './scenario-pod.ts';
import type { Order } from './workload.ts';
import { container, POLITE } from '../workloads.ts';

const OTHER_IMAGE = 'other';
const DEBUGGER = 'debugger';

/** Something that a pod's owner or its app does. */
export interface Action {
  says: string;
  needs?: Need[];
  fits?: (shape: Shape) => boolean;
  /** Limits that the app must have from the start. */
  limits?: Record<string, string>;
  /** The role of an image that the node must have. */
  image?: string;
  /** It deletes the pod, or is done to a deleted one. */
  deletes?: true;
  revives?: true;
  /** The pod then has Failed, and can only be deleted. */
  ends?: true;
  /** The pod need not be Ready afterwards. */
  harms?: true;
  perform: (scenarioPod: ScenarioPod) => Promise<unknown>;
  /** Whether it has had its first effect. Until then a pod that looks settled is not. */
  hasShown?: (pod: PodTrace, since: number, now: number) => boolean;
}

const anyOf =
  (...features: FeatureName[]) =>
  (shape: Shape): boolean =>
    features.some((feature) => shape.includes(feature));
const isApiPod = (shape: Shape): boolean => !shape.includes('static');
/** The TCP and gRPC servers take no orders. */
const isProbed = (shape: Shape): boolean =>
  anyOf('readiness-probe', 'liveness-probe')(shape) && !anyOf('tcp-probes', 'grpc-probes')(shape);

const hasEnded =
  (container: string) =>
  (pod: PodTrace, since: number, now: number): boolean =>
    pod.instancesOf(container).every((instance) => !isUp(instance, since) || !isUp(instance, now));

const isUnready = (pod: PodTrace, since: number, now: number): boolean =>
  pod.container('app')?.livenessProbe ? hasEnded('app')(pod, since, now) : conditionOf(pod.stateAt(now), 'Ready') !== 'True';

const isShownEnded = (pod: PodTrace, _since: number, now: number): boolean => isTerminal(pod.stateAt(now) ?? {});

function ordering(container: string, order: Order): Pick<Action, 'perform' | 'hasShown'> {
  return { perform: (scenarioPod) => scenarioPod.order(container, order), hasShown: hasEnded(container) };
}

/** The other image or, for a container that has that, its first. */
function nextImage(shown: V1Pod | undefined, manifest: V1Pod, container: string): string | undefined {
  const [now, first] = [shown, manifest].map(
    (pod) =>
      [...(pod?.spec?.initContainers ?? []), ...(pod?.spec?.containers ?? [])].find(({ name }) => name === container)?.image,
  );
  return now === imageName(OTHER_IMAGE) ? first : imageName(OTHER_IMAGE);
}

export const ACTIONS = {
  crash: { says: 'the app exits with 1', harms: true, ...ordering('app', 'crash') },
  finish: { says: 'the app exits with 0', harms: true, ...ordering('app', 'finish') },
  'crash-sidecar': { says: 'the sidecar exits with 1', fits: anyOf('sidecar'), ...ordering('sidecar', 'crash') },
  'sicken-sidecar': {
    says: "the sidecar's probes begin to fail",
    fits: anyOf('watched-sidecar'),
    ...ordering('sidecar', 'sicken'),
  },
  sicken: {
    says: "the app's probes begin to fail",
    fits: isProbed,
    harms: true,
    ...ordering('app', 'sicken'),
    hasShown: isUnready,
  },
  hang: { says: "the app's probes begin to hang", fits: isProbed, harms: true, ...ordering('app', 'hang'), hasShown: isUnready },
  evict: {
    says: 'the app logs past its limit on storage, and is evicted',
    fits: isApiPod,
    limits: { 'ephemeral-storage': '1Mi' },
    ...ordering('app', 'flood'),
    hasShown: isShownEnded,
    ends: true,
  },
  expire: {
    says: 'its activeDeadlineSeconds run out',
    fits: isApiPod,
    perform: ({ apiPod }) => apiPod!.patch({ spec: { activeDeadlineSeconds: 1 } }),
    hasShown: isShownEnded,
    ends: true,
  },
  'new-image': {
    says: "the app's image is changed, or changed back",
    needs: ['images'],
    fits: (shape) => !shape.includes('pulled-image'),
    harms: true,
    image: OTHER_IMAGE,
    perform({ apiPod, staticPod, manifest, view }) {
      const image = nextImage(view.latest(), manifest, 'app');
      if (apiPod) return apiPod.patchAt('', { spec: { containers: [{ name: 'app', image }] } });
      const containers = manifest.spec!.containers.map((each) => (each.name === 'app' ? { ...each, image } : each));
      return staticPod!.replace({ ...manifest, spec: { ...manifest.spec, containers } });
    },
    hasShown: hasEnded('app'),
  },
  'new-sidecar-image': {
    says: "the sidecar's image is changed, or changed back",
    needs: ['images', 'sidecar-updates'],
    fits: (shape) => isApiPod(shape) && shape.includes('sidecar'),
    image: OTHER_IMAGE,
    perform({ apiPod, manifest, view }) {
      const image = nextImage(view.latest(), manifest, 'sidecar');
      return apiPod!.patchAt('', { spec: { initContainers: [{ name: 'sidecar', image }] } });
    },
    hasShown: hasEnded('sidecar'),
  },
  debug: {
    says: 'an ephemeral container is added',
    needs: ['ephemeral-containers'],
    fits: isApiPod,
    perform: ({ apiPod }) =>
      apiPod!.patchAt('ephemeralcontainers', { spec: { ephemeralContainers: [container(DEBUGGER, POLITE)] } }),
    hasShown: (pod, _since, now) => pod.instancesOf(DEBUGGER).some(({ startedAt }) => startedAt < now),
  },
  'new-content': {
    says: 'its ConfigMap is updated',
    fits: anyOf('config-volume', 'sub-path'),
    async perform({ object, apiPod }) {
      await object!.patch({ data: { [CONTENT]: 'second' } });
      // Any change to the pod makes the kubelet refresh its volumes at once.
      await apiPod!.patch({ metadata: { annotations: { 'podproof.test/content': 'second' } } });
    },
  },
  resize: {
    says: "the app's CPU is resized",
    needs: ['pod-resize'],
    fits: isApiPod,
    limits: { cpu: '40m' },
    perform: ({ apiPod }) => apiPod!.resize('app', { requests: { cpu: '50m' }, limits: { cpu: '50m' } }),
  },
  delete: { says: 'it is deleted', deletes: true, perform: (scenarioPod) => scenarioPod.delete() },
  'force-delete': {
    says: 'it is deleted by force',
    fits: isApiPod,
    deletes: true,
    perform: (scenarioPod) => scenarioPod.delete(0),
  },
  'delete-twice': {
    says: 'it is deleted with 120 s of grace, and then with 2 s',
    // Any other app is gone before the second deletion.
    fits: (shape) => isApiPod(shape) && shape.includes('ignores-sigterm'),
    deletes: true,
    async perform(scenarioPod) {
      const since = scenarioPod.tools.now();
      await scenarioPod.delete(120);
      // No such call comes for a pod whose app does not run.
      await scenarioPod.tools.given(scenarioPod.view.called('StopContainer', { since }), WORK).catch(() => {});
      if (scenarioPod.view.latest()) await scenarioPod.delete(2);
    },
  },
  'put-back': {
    says: 'its manifest is put back',
    fits: anyOf('static'),
    revives: true,
    perform: (scenarioPod) => scenarioPod.create(),
  },
} as const satisfies Record<string, Action>;

export type ActionName = keyof typeof ACTIONS;
