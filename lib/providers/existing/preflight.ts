import type { V1ClusterRole, V1Node, V1SelfSubjectAccessReview } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { UsageError } from '../../errors.ts';
import { shippedText } from '../shipped.ts';
import type { LiveApi } from './live-api.ts';

const ROLE = 'existing-role.yaml';

/** Throws a UsageError unless podproof may do all that its role lists. */
export async function requireRights(api: LiveApi, node: string): Promise<void> {
  const { rules = [] } = parse(await shippedText(ROLE)) as V1ClusterRole;
  const wanted = rules.flatMap(({ resources = [], verbs }) =>
    resources.flatMap((resource) => verbs.map((verb) => ({ verb, resource }))),
  );
  const reviews = await Promise.all(
    wanted.map(({ verb, resource }) =>
      api.request<V1SelfSubjectAccessReview>('POST', '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', {
        spec: { resourceAttributes: { verb, resource, name: resource === 'nodes' ? node : undefined } },
      }),
    ),
  );
  const denied = wanted.filter((_, index) => !reviews[index]?.status?.allowed).map(({ verb, resource }) => `${verb} ${resource}`);
  if (denied.length > 0)
    throw new UsageError(
      `The cluster at ${api.host} forbids this user to ${denied.join(', ')}. Bind it to podproof's clusters/${ROLE}.`,
    );
}

/** A node that is in trouble, or is being emptied, gets no more pods from podproof. */
export async function requireFitNode(api: LiveApi, name: string): Promise<V1Node> {
  const node = await api.request<V1Node>('GET', `/api/v1/nodes/${encodeURIComponent(name)}`);
  if (!node) throw new UsageError(`The cluster at ${api.host} has no node ${name}.`);
  const conditions = node.status?.conditions ?? [];
  const ready = conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
  const pressure = conditions.find(({ type, status }) => type.endsWith('Pressure') && status === 'True');
  const evicting = node.spec?.taints?.find(({ effect }) => effect === 'NoExecute');
  const obstacle = [
    !ready && 'is not Ready',
    pressure && `has ${pressure.type}`,
    evicting && `has the taint ${evicting.key}, which would evict the pods`,
    node.status?.nodeInfo?.operatingSystem !== 'linux' && 'does not run Linux',
  ].find(Boolean);
  if (obstacle) throw new UsageError(`The node ${name} ${obstacle}. Give --node another.`);
  return node;
}
