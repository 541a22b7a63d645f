import type { V1Container, V1Pod, V1Probe } from '@kubernetes/client-node';
import { DEVICE, imageName } from '../../node/names.ts';
import type { Protocol } from '../../recording/entry.ts';
import type { ProbeName } from '../../recording/history/handlers.ts';
import { asking } from '../servers.ts';
import type { Need } from '../needs.ts';
import { container, exec, FINALIZER, podOf, sidecar, withVolume } from '../workloads.ts';
import { type Behaviour, COMMANDS, ENDLESS_HOOK, ENDLESS_INIT, initScript, probeAction, serverScript } from './workload.ts';

/** Long enough to tell a container that was never signalled from one that was signalled late. */
const GRACE_SECONDS = 45;
/** For a container that has to be killed. */
const SHORT_GRACE_SECONDS = 8;
const FIRST_HOST_PORT = 18_000;
/** No other pod has it. From 1.35, every pod of an image waits while that image is being pulled. */
export const PULLED_IMAGE = 'pulled';

/** One way in which a pod differs from the plainest: one container that runs until SIGTERM. */
export interface Feature {
  says: string;
  needs?: Need[];
  /** A pod has one feature of a group at most. */
  group?: string;
  /** It makes sense only beside this one. */
  requires?: string;
  /** It cannot go with this one. */
  excludes?: string;
  /** It takes an API object, which a static pod cannot have. */
  apiOnly?: true;
  /** The pod waits for ever, and its app never comes to be ready. */
  waits?: true;
  /** The role of an image that the node must have. */
  image?: string;
  /** The action without which it makes no difference. */
  shownBy?: string;
}

const probing = (says: string): Feature => ({ says: `the app has ${says}` });
/** On the node's network, the servers of several pods would want one port. */
const over = (protocol: string): Feature => ({
  says: `the app's probes are over ${protocol}`,
  group: 'protocol',
  requires: 'readiness-probe',
  excludes: 'host-network',
});

export const FEATURES = {
  init: { says: 'it has an init container' },
  'second-init': { says: 'it has a second init container', requires: 'init' },
  'flaky-init': { says: 'its first init container fails once', requires: 'init' },
  'endless-init': { says: 'its last init container never ends', requires: 'init', excludes: 'flaky-init', waits: true },
  sidecar: { says: 'it has a sidecar', needs: ['sidecars'] },
  'second-sidecar': { says: 'it has a second sidecar', requires: 'sidecar' },
  'probed-sidecar': { says: 'its first sidecar has a startup probe', requires: 'sidecar' },
  'flaky-sidecar': { says: 'its first sidecar fails its startup probe once', requires: 'probed-sidecar' },
  'watched-sidecar': { says: 'its first sidecar has a readiness and a liveness probe', requires: 'sidecar' },
  'hooked-sidecar': { says: 'its first sidecar has a postStart and a preStop command', requires: 'sidecar' },
  'second-app': { says: 'it has a second app container' },
  'startup-probe': { ...probing('a startup probe'), needs: ['startup-probes'] },
  'readiness-probe': probing('a readiness probe'),
  'liveness-probe': probing('a liveness probe'),
  'http-probes': over('HTTP'),
  'tcp-probes': over('TCP'),
  'grpc-probes': { ...over('gRPC'), needs: ['grpc-probes'] },
  'post-start': { ...probing('a postStart command'), group: 'postStart' },
  'post-start-sleep': { ...probing('a postStart sleep'), group: 'postStart', needs: ['sleep-hooks'] },
  'endless-hook': { ...probing('a postStart command that never ends'), group: 'postStart', waits: true },
  'pre-stop': { ...probing('a preStop command'), group: 'preStop' },
  'pre-stop-sleep': { ...probing('a preStop sleep'), group: 'preStop', needs: ['sleep-hooks'] },
  'http-hook': { ...probing('a preStop request'), group: 'preStop', requires: 'http-probes' },
  'on-failure': { says: 'its restartPolicy is OnFailure', group: 'policy' },
  never: { says: 'its restartPolicy is Never', group: 'policy' },
  'restart-rule': {
    says: 'the app restarts only if it exits with 1',
    group: 'rule',
    apiOnly: true,
    needs: ['container-policies'],
    shownBy: 'crash',
  },
  'own-always': {
    says: 'the app has a restartPolicy of its own, Always',
    group: 'rule',
    requires: 'never',
    needs: ['container-policies'],
  },
  'restart-all': {
    says: 'all containers start over if the app exits with 1',
    group: 'rule',
    apiOnly: true,
    needs: ['restart-all'],
    shownBy: 'crash',
  },
  'restart-to-resize': {
    says: 'the app restarts for a resize',
    group: 'rule',
    excludes: 'never',
    apiOnly: true,
    needs: ['pod-resize'],
    shownBy: 'resize',
  },
  'slow-exit': { says: 'the app takes 3 s to exit', group: 'exit' },
  'ignores-sigterm': { says: 'the app ignores SIGTERM', group: 'exit' },
  'config-volume': { says: 'it mounts a ConfigMap', group: 'volume', apiOnly: true },
  'secret-volume': { says: 'it mounts a Secret', group: 'volume', apiOnly: true },
  'sub-path': { says: 'it mounts one file of a ConfigMap', group: 'volume', apiOnly: true },
  'missing-volume': { says: 'it mounts a ConfigMap that does not exist', group: 'volume', apiOnly: true, waits: true },
  'csi-volume': { says: 'it mounts a CSI volume', group: 'volume', apiOnly: true, needs: ['plugins'] },
  device: { says: 'each container but a sidecar asks for a device', apiOnly: true, needs: ['plugins'] },
  'host-port': { says: 'the app has a hostPort', apiOnly: true, needs: ['host-ports'] },
  'memory-limit': { says: 'the app has a memory limit' },
  'pulled-image': { says: "the app's image is pulled at each start", needs: ['registry'], image: PULLED_IMAGE },
  'host-network': { says: "it is on the node's network" },
  finalizer: { says: 'a finalizer keeps it in the API', apiOnly: true },
  static: { says: 'it is a static pod', needs: ['static-pods'], group: 'policy' },
} as const satisfies Record<string, Feature>;

export type FeatureName = keyof typeof FEATURES;
export type Shape = readonly FeatureName[];

export const VOLUME = 'data';
export const CONTENT = 'content';

/** The name of the ConfigMap, Secret or claim that a pod mounts. */
export function objectName(pod: string): string {
  return `${pod}-${VOLUME}`;
}

export function neverStarts(shape: Shape): boolean {
  return shape.some((name) => (FEATURES[name] as Feature).waits);
}

export function isSoundShape(shape: Shape): boolean {
  const features = shape.map((name): Feature => FEATURES[name]);
  const groups = features.flatMap(({ group }) => group ?? []);
  return (
    new Set(shape).size === shape.length &&
    new Set(groups).size === groups.length &&
    features.every(
      ({ requires, excludes, apiOnly }) =>
        (!requires || shape.includes(requires as FeatureName)) &&
        !shape.includes(excludes as FeatureName) &&
        !(apiOnly && shape.includes('static')),
    )
  );
}

const PROTOCOLS: Partial<Record<FeatureName, Protocol>> = {
  'http-probes': 'httpGet',
  'tcp-probes': 'tcpSocket',
  'grpc-probes': 'grpc',
};

/** Of the app's probes. Undefined if they are commands. */
export function protocolOf(shape: Shape): Protocol | undefined {
  return shape.map((name) => PROTOCOLS[name]).find(Boolean);
}

function probe(name: ProbeName, failureThreshold: number, protocol?: Protocol): V1Probe {
  return { ...probeAction(name, protocol), periodSeconds: 2, timeoutSeconds: 3, failureThreshold };
}

/** `limits` are the app's. `owner` is the pod whose hostPort and volume it asks for. */
export function manifestOf(name: string, shape: Shape, limits: Record<string, string> = {}, owner = name): V1Pod {
  const has = (feature: FeatureName): boolean => shape.includes(feature);
  const only = <T>(feature: FeatureName, part: T): T | undefined => (has(feature) ? part : undefined);
  const device = only('device', { [DEVICE]: '1' });
  const lastInit = only('second-init', 'second-init') ?? 'init';
  const init = (own: string, behaviour?: Behaviour): V1Container =>
    container(own, has('endless-init') && own === lastInit ? ENDLESS_INIT : initScript(own, behaviour), {
      resources: { limits: device },
    });
  const onTerm = only('ignores-sigterm', ':') ?? only('slow-exit', 'sleep 3; exit 0');
  const serves = protocolOf(shape);
  const hostPort = FIRST_HOST_PORT + Number(owner.replace(/\D/g, ''));
  const action = only('restart-rule', 'Restart') ?? only('restart-all', 'RestartAllContainers');
  const app = container('app', serverScript('app', { onTerm, serves }), {
    ports: only('host-port', [{ containerPort: hostPort, hostPort }]),
    ...only('pulled-image', { image: imageName(PULLED_IMAGE), imagePullPolicy: 'Always' }),
    restartPolicy: only('own-always', 'Always'),
    ...(action && { restartPolicy: 'Never', restartPolicyRules: [{ action, exitCodes: { operator: 'In', values: [1] } }] }),
    resizePolicy: only('restart-to-resize', [{ resourceName: 'cpu', restartPolicy: 'RestartContainer' }]),
    resources: { limits: { ...device, ...only('memory-limit', { memory: '64Mi' }), ...limits } },
    startupProbe: only('startup-probe', probe('startupProbe', 10, serves)),
    readinessProbe: only('readiness-probe', probe('readinessProbe', 2, serves)),
    livenessProbe: only('liveness-probe', probe('livenessProbe', 2, serves)),
    lifecycle: {
      postStart:
        only('post-start', exec(COMMANDS.postStart)) ??
        only('post-start-sleep', { sleep: { seconds: 2 } }) ??
        only('endless-hook', exec(ENDLESS_HOOK)),
      preStop:
        only('pre-stop', exec(COMMANDS.preStop)) ??
        only('pre-stop-sleep', { sleep: { seconds: 2 } }) ??
        only('http-hook', asking('preStop')),
    },
  });
  const firstSidecar = sidecar('sidecar', serverScript('sidecar', { firstRun: only('flaky-sidecar', 'stalls') }), {
    startupProbe: only('probed-sidecar', probe('startupProbe', 4)),
    readinessProbe: only('watched-sidecar', probe('readinessProbe', 2)),
    livenessProbe: only('watched-sidecar', probe('livenessProbe', 2)),
    lifecycle: only('hooked-sidecar', { postStart: exec(COMMANDS.postStart), preStop: exec(COMMANDS.preStop) }),
  });
  const initContainers = [
    only('init', init('init', { firstRun: only('flaky-init', 'fails') })),
    only('sidecar', firstSidecar),
    only('second-init', init('second-init')),
    only('second-sidecar', sidecar('second-sidecar', serverScript('second-sidecar'))),
  ].filter((each) => each !== undefined);
  const pod = podOf(
    name,
    {
      initContainers,
      containers: has('second-app') ? [app, container('second-app', serverScript('second-app'))] : [app],
      restartPolicy: only('never', 'Never') ?? only('on-failure', 'OnFailure') ?? 'Always',
      terminationGracePeriodSeconds: has('ignores-sigterm') ? SHORT_GRACE_SECONDS : GRACE_SECONDS,
      hostNetwork: only('host-network', true),
    },
    only('finalizer', FINALIZER),
  );
  const source = objectName(owner);
  if (has('csi-volume')) return withVolume(pod, { name: VOLUME, persistentVolumeClaim: { claimName: source } });
  if (has('secret-volume')) return withVolume(pod, { name: VOLUME, secret: { secretName: source } });
  if (!has('config-volume') && !has('sub-path') && !has('missing-volume')) return pod;
  return withVolume(pod, { name: VOLUME, configMap: { name: source } }, only('sub-path', { subPath: CONTENT }));
}

export function containersOf(shape: Shape): string[] {
  return ['app', ...shape.filter((name) => /^(second-)?(init|sidecar|app)$/.test(name))];
}

/** What a second pod can contend for. */
export function claimsOf(shape: Shape): Shape {
  return shape.filter((name) => name === 'host-port' || name === 'device' || name === 'csi-volume');
}
