// Takes from a user's pod all that could reach the host, or that needs a cluster of theirs. What is not known to be safe goes.
import type { V1Container, V1PodSecurityContext, V1PodSpec, V1SecurityContext, V1Volume } from '@kubernetes/client-node';

/** Tells of one thing that is not as the manifest has it. */
export type Say = (replaced: string) => void;

const OF_POD =
  'containers initContainers volumes restartPolicy terminationGracePeriodSeconds shareProcessNamespace resources securityContext enableServiceLinks hostAliases hostname subdomain';
const OF_CONTAINER = `name image imagePullPolicy command args workingDir env envFrom ports resources resizePolicy restartPolicy restartPolicyRules volumeMounts startupProbe
  readinessProbe livenessProbe lifecycle terminationMessagePath terminationMessagePolicy securityContext stdin stdinOnce tty`;
const OF_SECURITY = `runAsUser runAsGroup runAsNonRoot fsGroup fsGroupChangePolicy supplementalGroups readOnlyRootFilesystem allowPrivilegeEscalation capabilities seccompProfile`;
const OF_MOUNT = 'name mountPath readOnly subPath subPathExpr';
/** Those that a runtime gives any container. */
const USUAL_CAPABILITIES =
  /^(CAP_)?(CHOWN|DAC_OVERRIDE|FSETID|FOWNER|SETGID|SETUID|SETFCAP|SETPCAP|NET_BIND_SERVICE|NET_RAW|SYS_CHROOT|KILL|AUDIT_WRITE)$/i;
/** They are of no concern to a node, so their loss is not told. */
const UNTOLD =
  'schedulerName topologySpreadConstraints preemptionPolicy priority nodeName serviceAccount automountServiceAccountToken'.split(
    ' ',
  );

function only<Part extends object>(part: Part, fields: string, say: Say): Part {
  const isKept = ([key]: [string, unknown]): boolean => fields.split(/\s+/).includes(key);
  const entries = Object.entries(part);
  for (const entry of entries)
    if (!isKept(entry) && entry[1] !== false && !UNTOLD.includes(entry[0])) say(`${entry[0]} is left out`);
  return Object.fromEntries(entries.filter(isKept)) as Part;
}

function confinedSecurity<Context extends V1SecurityContext & V1PodSecurityContext>(
  given: Context | undefined,
  say: Say,
): Context | undefined {
  if (!given) return undefined;
  const { capabilities, seccompProfile, ...rest } = only(given, OF_SECURITY, say);
  const add = capabilities?.add?.filter((name) => USUAL_CAPABILITIES.test(name));
  if (add?.length !== capabilities?.add?.length) say('Capabilities beyond the usual ones are left out');
  if (seccompProfile?.type === 'Localhost') say('A seccomp profile of the node is RuntimeDefault');
  return {
    ...rest,
    capabilities: capabilities && { add, drop: capabilities.drop },
    seccompProfile: seccompProfile && { type: seccompProfile.type === 'Localhost' ? 'RuntimeDefault' : seccompProfile.type },
  } as Context;
}

function confinedContainer(given: V1Container, say: Say): V1Container {
  const container = only(given, OF_CONTAINER, say);
  // The kubelet sends such a request from the node itself.
  const aimed = JSON.stringify(
    [container.startupProbe, container.readinessProbe, container.livenessProbe, container.lifecycle],
    (key, value: unknown) => {
      if (key === 'host') say('The host of a probe or a hook is left out');
      return key === 'host' ? undefined : value;
    },
  );
  const [startupProbe, readinessProbe, livenessProbe, lifecycle] = (JSON.parse(aimed) as (object | null)[]).map(
    (part) => part ?? undefined,
  );
  return {
    ...container,
    ...{ startupProbe, readinessProbe, livenessProbe, lifecycle },
    ports: container.ports?.map((port) => only(port, 'name containerPort protocol', say)),
    volumeMounts: container.volumeMounts?.map((mount) => only(mount, OF_MOUNT, say)),
    securityContext: confinedSecurity(container.securityContext, say),
  };
}

function confinedVolume({ name, ...given }: V1Volume, say: Say): V1Volume {
  const { emptyDir, configMap, secret, downwardAPI, projected } = given;
  if (projected) {
    const sources = projected.sources?.map((source) => only(source, 'configMap secret downwardAPI', say));
    return {
      name,
      projected: { defaultMode: projected.defaultMode, sources: sources?.filter((source) => Object.keys(source).length > 0) },
    };
  }
  if (configMap) return { name, configMap };
  if (secret) return { name, secret };
  if (downwardAPI) return { name, downwardAPI };
  const [kind = 'emptyDir'] = Object.keys(given);
  if (kind !== 'emptyDir') say(`The ${kind} ${name} is an emptyDir`);
  return { name, emptyDir: { sizeLimit: emptyDir?.sizeLimit, medium: emptyDir?.medium === 'Memory' ? 'Memory' : undefined } };
}

export function confined(given: V1PodSpec, say: Say): V1PodSpec {
  const spec = only(given, OF_POD, say);
  return {
    ...spec,
    containers: spec.containers.map((each) => confinedContainer(each, say)),
    initContainers: spec.initContainers?.map((each) => confinedContainer(each, say)),
    volumes: spec.volumes?.map((each) => confinedVolume(each, say)),
    securityContext: confinedSecurity(spec.securityContext, say),
  };
}
