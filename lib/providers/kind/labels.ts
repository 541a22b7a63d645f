import { createHash, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import pRetry from 'p-retry';
import { isAlive } from '../state.ts';
import type { Engine } from './engine.ts';

/** kind puts this on its nodes, and takes no other label. A cluster's network has the cluster's name, and podproof's labels. */
const KIND_CLUSTER = 'io.x-k8s.kind.cluster';
const HOST = 'io.podproof.host';
const PID = 'io.podproof.pid';

/** Options for `docker run` and `docker network create` that mark a thing as this run's. */
export function ownLabels(): string[] {
  return ['--label', `${HOST}=${hostname()}`, '--label', `${PID}=${process.pid}`];
}

const draftPrefix = (): string => `podproof-draft-${createHash('sha256').update(hostname()).digest('hex').slice(0, 8)}`;

/** For an unfinished node image and its container. The owner is in the name, since a label would pass on to the finished image. */
export function draftName(): string {
  return `${draftPrefix()}-${process.pid}-${randomUUID()}`;
}

const lines = (text: string): string[] => text.split('\n').filter(Boolean);

/** With their volumes. */
export async function removeNodes(engine: Engine, cluster: string): Promise<void> {
  const ids = lines(await engine.docker(['ps', '--all', '--quiet', '--filter', `label=${KIND_CLUSTER}=${cluster}`]));
  if (ids.length > 0) await engine.docker(['rm', '--force', '--volumes', ...ids]);
}

/** The network goes last, since its labels are what `clean` would find the nodes by. */
export async function removeCluster(engine: Engine, cluster: string): Promise<void> {
  // The engine refuses while it is still starting or removing a node.
  await pRetry(
    async () => {
      await removeNodes(engine, cluster);
      const networks = lines(await engine.docker(['network', 'ls', '--format', '{{.Name}}', '--filter', `label=${HOST}`]));
      if (networks.includes(cluster)) await engine.docker(['network', 'rm', cluster]);
    },
    { retries: 5, factor: 1, minTimeout: 1000, maxRetryTime: 30_000 },
  );
}

/** Removes the clusters and containers of this machine's runs that have ended, and gives their names. */
export async function removeAbandoned(engine: Engine): Promise<string[]> {
  const abandoned = async (list: string[], nameField: string): Promise<string[]> => {
    const rows = await engine.docker([
      ...list,
      '--filter',
      `label=${HOST}=${hostname()}`,
      '--format',
      `{{.${nameField}}} {{.Label "${PID}"}}`,
    ]);
    return lines(rows).flatMap((row) => (isAlive(Number(row.split(' ')[1])) ? [] : [row.split(' ')[0]!]));
  };
  const [containers, clusters] = await Promise.all([abandoned(['ps', '--all'], 'Names'), abandoned(['network', 'ls'], 'Name')]);
  if (containers.length > 0) await engine.docker(['rm', '--force', '--volumes', ...containers]);
  for (const cluster of clusters) await removeCluster(engine, cluster);
  return [...containers, ...clusters];
}

/** Removes what killed builds of node images left, and gives the names. */
export async function removeAbandonedDrafts(engine: Engine): Promise<string[]> {
  const drafts = lines(await engine.docker(['images', '--format', '{{.Repository}}', `${draftPrefix()}-*`]));
  const abandoned = drafts.filter((name) => !isAlive(Number(name.split('-')[3])));
  for (const name of abandoned) for (const verb of ['rm', 'rmi']) await engine.docker([verb, '--force', name]);
  return abandoned;
}
