import { createHash, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import pRetry from 'p-retry';
import { z } from 'zod';
import { isAlive } from '../state.ts';
import type { Engine } from './engine.ts';

/** kind puts this on its nodes, and takes no other label. A cluster's network has the cluster's name, and podproof's labels. */
const KIND_CLUSTER = 'io.x-k8s.kind.cluster';
const HOST = 'io.podproof.host';
const PID = 'io.podproof.pid';

/** kind names a node after its cluster and its role, and numbers the workers after the first. */
export const NODE_ROLES = ['control-plane', 'worker', 'worker2', 'worker3', 'worker4'];
export const MAX_WORKERS = NODE_ROLES.length - 1;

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

/** With their anonymous volumes. Podman would first give each container 10 s to stop. */
export async function removeContainers(engine: Engine, names: string[]): Promise<void> {
  if (names.length > 0)
    await engine.docker(['rm', '--force', '--volumes', ...(engine.name === 'podman' ? ['--time=0'] : []), ...names]);
}

/** With their volumes. */
export async function removeNodes(engine: Engine, cluster: string): Promise<void> {
  const ids = lines(await engine.docker(['ps', '--all', '--quiet', '--filter', `label=${KIND_CLUSTER}=${cluster}`]));
  await removeContainers(engine, ids);
  if (engine.name !== 'podman') return;
  // On Podman, kind makes each node's volume beforehand, and labels it with the node's name.
  for (const role of NODE_ROLES) {
    const volumes = lines(await engine.docker(['volume', 'ls', '--quiet', '--filter', `label=${cluster}-${role}`]));
    if (volumes.length > 0) await engine.docker(['volume', 'rm', ...volumes]);
  }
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

const podmanLabels = z.record(z.string(), z.string());
const podmanRows = z.array(
  z.union([
    z.object({ Names: z.tuple([z.string()]), Labels: podmanLabels }).transform(({ Names, Labels }) => [Names[0], Labels[PID]]),
    z.object({ name: z.string(), labels: podmanLabels }).transform(({ name, labels }) => [name, labels[PID]]),
  ]),
);

/** The names in a list of containers or networks that belong to this machine's runs that have ended. */
async function abandonedIn(engine: Engine, list: string[], nameField: string): Promise<string[]> {
  const rowsAs = (format: string): Promise<string> =>
    engine.docker([...list, '--filter', `label=${HOST}=${hostname()}`, '--format', format]);
  // No template reads a label in every version of Podman.
  const rows =
    engine.name === 'podman'
      ? podmanRows.parse(JSON.parse(await rowsAs('json')))
      : lines(await rowsAs(`{{.${nameField}}} {{.Label "${PID}"}}`)).map((row) => row.split(' '));
  return rows.flatMap(([name, pid]) => (isAlive(Number(pid ?? '')) ? [] : [name!]));
}

/** Removes the clusters and containers of this machine's runs that have ended, and gives their names. */
export async function removeAbandoned(engine: Engine): Promise<string[]> {
  const [containers, clusters] = await Promise.all([
    abandonedIn(engine, ['ps', '--all'], 'Names'),
    abandonedIn(engine, ['network', 'ls'], 'Name'),
  ]);
  await removeContainers(engine, containers);
  for (const cluster of clusters) await removeCluster(engine, cluster);
  return [...containers, ...clusters];
}

/** Removes what killed builds of node images left, and gives the names. */
export async function removeAbandonedDrafts(engine: Engine): Promise<string[]> {
  const drafts = lines(await engine.docker(['images', '--format', '{{.Repository}}', `${draftPrefix()}-*`]));
  const abandoned = drafts.map((name) => name.replace(/^localhost\//, '')).filter((name) => !isAlive(Number(name.split('-')[3])));
  for (const name of abandoned) {
    await removeContainers(engine, [name]);
    await engine.docker(['rmi', '--force', name]);
  }
  return abandoned;
}
