import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { imageName } from '../../node/names.ts';

const NOBODY = 65534;

/** A spec's pod as the `restricted` pod security level admits it, with the user's image for podproof's own. */
export function restricted(pod: V1Pod, image: string): V1Pod {
  const confine = (container: V1Container): V1Container => ({
    ...container,
    image: container.image === imageName('workload') ? image : container.image,
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, ...container.securityContext },
  });
  const spec = pod.spec!;
  return {
    ...pod,
    spec: {
      ...spec,
      securityContext: {
        runAsNonRoot: true,
        runAsUser: NOBODY,
        seccompProfile: { type: 'RuntimeDefault' },
        ...spec.securityContext,
      },
      initContainers: spec.initContainers?.map(confine),
      containers: spec.containers.map(confine),
    },
  };
}
