import type { V1ClusterRole, V1SelfSubjectAccessReview } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { UsageError } from '../../errors.ts';
import { shippedText } from '../shipped.ts';
import type { LiveApi } from './live-api.ts';

const ROLE = 'existing-role.yaml';

/** Throws a UsageError unless podproof may do all that its role lists. */
export async function requireRights(api: LiveApi, node: string | undefined): Promise<void> {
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
