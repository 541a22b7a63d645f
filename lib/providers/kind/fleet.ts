import type { KindCluster } from './kind-cluster.ts';

/** The kind clusters that wait between specs. Making one takes far longer than resetting its worker. */
export class Fleet {
  private idle: KindCluster[] = [];
  /** Why an image gave no cluster. Every other spec would only wait to learn the same. */
  readonly failures = new Map<string, Error>();
  /** Those that have given one, so that a later failure is not the image's. */
  readonly workingImages = new Set<string>();

  take(image: string): KindCluster | undefined {
    const cluster = this.idle.find((candidate) => candidate.image === image);
    this.idle = this.idle.filter((candidate) => candidate !== cluster);
    return cluster;
  }

  giveBack(cluster: KindCluster): void {
    this.idle.push(cluster);
  }

  /** An idle control plane still takes processor time. One is spared, since the agent and the reference take turns. */
  async makeRoom(): Promise<void> {
    await removeAll(this.idle.splice(0, this.idle.length - 1));
  }

  async close(): Promise<void> {
    await removeAll(this.idle.splice(0));
  }
}

/** A failure is thrown only once every removal is over, since it may end the process. */
async function removeAll(clusters: KindCluster[]): Promise<void> {
  const removals = clusters.map((cluster) => cluster.remove());
  await Promise.allSettled(removals);
  await Promise.all(removals);
}
