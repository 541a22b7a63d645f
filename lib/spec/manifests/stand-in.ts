// Puts podproof's own programs and data into a user's pod. No command, value or name of an object is taken over.
import type { V1Container, V1EnvVar, V1LifecycleHandler, V1PodSpec, V1Probe, V1Volume } from '@kubernetes/client-node';
import { imageName } from '../../node/names.ts';
import type { Manifest } from '../objects.ts';
import { asking, serving, servingGrpc, servingTcp } from '../servers.ts';
import { exec, POLITE, SCRATCH } from '../workloads.ts';
import type { Say } from './confine.ts';

const KEY = 'value';
const FIRST_PORT = 8000;
/** The pod's own files would hide the programs, or lie where those write. */
const TAKEN_PATHS = /^\/*((bin|scratch|proc|sys|dev)(\/|$)|$)/;

export interface StandIn {
  spec: V1PodSpec;
  objects: Manifest[];
}

/** `name` is the pod's, and so that of its ConfigMap and its Secret. */
export function standIn(name: string, spec: V1PodSpec, say: Say): StandIn {
  say("Images, commands, variables' values, ConfigMaps and Secrets are podproof's");
  let port = FIRST_PORT;
  const own = (volume: string): string => (volume === SCRATCH ? `${SCRATCH}-of-the-pod` : volume);

  const containerFor = (given: V1Container, isInit: boolean): V1Container => {
    const servers: string[] = [];
    const actionFor = (
      what: string,
      { exec: command, httpGet, tcpSocket, grpc, sleep }: V1Probe & V1LifecycleHandler,
    ): V1LifecycleHandler & V1Probe => {
      const [label, number] = [`${given.name}-${what}`, ++port];
      if (sleep) return { sleep };
      // A hook that only waits goes on waiting.
      if (command)
        return exec(
          `sleep ${(!what.endsWith('Probe') && /\bsleep (\d{1,4})\b/.exec(command.command?.join(' ') ?? '')?.[1]) || 0} # ${what}`,
        );
      // It would race with the start of the server.
      if (what === 'postStart') {
        say('A postStart request is a command');
        return exec(`true # ${what}`);
      }
      servers.push(
        httpGet ? serving({ [label]: '200' }, number) : grpc ? servingGrpc(label, number, 'SERVING') : servingTcp(number),
      );
      return httpGet
        ? asking(label, number)
        : grpc
          ? { grpc: { port: number } }
          : tcpSocket
            ? { tcpSocket: { port: number } }
            : {};
    };
    const [startupProbe, readinessProbe, livenessProbe] = (['startupProbe', 'readinessProbe', 'livenessProbe'] as const).map(
      (what) => {
        const {
          initialDelaySeconds,
          periodSeconds,
          timeoutSeconds,
          successThreshold,
          failureThreshold,
          terminationGracePeriodSeconds,
        } = given[what] ?? {};
        const timing = {
          initialDelaySeconds,
          periodSeconds,
          timeoutSeconds,
          successThreshold,
          failureThreshold,
          terminationGracePeriodSeconds,
        };
        return given[what] && { ...timing, ...actionFor(what, given[what]) };
      },
    );
    const [postStart, preStop] = (['postStart', 'preStop'] as const).map(
      (what) => given.lifecycle?.[what] && actionFor(what, given.lifecycle[what]),
    );
    const volumeMounts = (given.volumeMounts ?? []).map(
      ({ name: volume, mountPath, readOnly, subPath = '', subPathExpr }, index) => ({
        name: own(volume),
        // One mount within a read-only other needs a folder that the real volume has.
        mountPath:
          TAKEN_PATHS.test(mountPath) ||
          given.volumeMounts!.some((other) => mountPath.startsWith(`${other.mountPath.replace(/\/$/, '')}/`))
            ? `/mount-${index}`
            : mountPath,
        readOnly,
        subPath: subPath || subPathExpr ? KEY : undefined,
      }),
    );
    const { restartPolicy, restartPolicyRules, resources, resizePolicy, terminationMessagePolicy, securityContext, stdin, tty } =
      given;
    const needsUser =
      (securityContext?.runAsNonRoot ?? spec.securityContext?.runAsNonRoot) &&
      !(securityContext?.runAsUser ?? spec.securityContext?.runAsUser);
    return {
      ...{ name: given.name, image: imageName('workload'), imagePullPolicy: 'IfNotPresent' },
      command: ['sh', '-c', isInit && restartPolicy !== 'Always' ? 'true' : [...servers, POLITE].join('; ')],
      ...{ restartPolicy, restartPolicyRules, resources, resizePolicy, terminationMessagePolicy, stdin, tty },
      ...{ startupProbe, readinessProbe, livenessProbe, lifecycle: given.lifecycle && { postStart, preStop } },
      // The real image names its user, and podproof's is root's.
      securityContext: needsUser ? { ...securityContext, runAsUser: 65_534 } : securityContext,
      env: given.env?.map(variableFor),
      envFrom: given.envFrom?.map(({ prefix, secretRef }) => ({ prefix, [secretRef ? 'secretRef' : 'configMapRef']: { name } })),
      volumeMounts: [...volumeMounts, { name: SCRATCH, mountPath: `/${SCRATCH}` }],
    };
  };

  const variableFor = ({ name: variable, valueFrom = {} }: V1EnvVar): V1EnvVar => {
    const { fieldRef, resourceFieldRef, secretKeyRef, configMapKeyRef } = valueFrom;
    if (fieldRef ?? resourceFieldRef) return { name: variable, valueFrom: { fieldRef, resourceFieldRef } };
    if (secretKeyRef ?? configMapKeyRef)
      return { name: variable, valueFrom: { [secretKeyRef ? 'secretKeyRef' : 'configMapKeyRef']: { name, key: KEY } } };
    // The shell finds its programs by this one.
    return { name: variable, value: variable === 'PATH' ? '/bin' : KEY };
  };

  const volumeFor = ({ name: volume, configMap, secret, projected, ...rest }: V1Volume, index: number): V1Volume => {
    const sources = projected?.sources?.map(({ downwardAPI, secret: isSecret }, place) => {
      const items = [{ key: KEY, path: place === 0 ? KEY : `${KEY}-${index}-${place}` }];
      return downwardAPI ? { downwardAPI } : { [isSecret ? 'secret' : 'configMap']: { name, items } };
    });
    return {
      ...rest,
      name: own(volume),
      configMap: configMap && { name, defaultMode: configMap.defaultMode },
      secret: secret && { secretName: name, defaultMode: secret.defaultMode },
      projected: projected && { ...projected, sources },
    };
  };

  const played = {
    ...spec,
    initContainers: spec.initContainers?.map((each) => containerFor(each, true)),
    containers: spec.containers.map((each) => containerFor(each, false)),
    volumes: [...(spec.volumes ?? []).map(volumeFor), { name: SCRATCH, emptyDir: { medium: 'Memory' } }],
  };
  const [metadata, data] = [{ name }, { [KEY]: KEY }];
  return {
    spec: played,
    objects: [
      { kind: 'ConfigMap', metadata, data },
      { kind: 'Secret', metadata, stringData: data },
    ],
  };
}
