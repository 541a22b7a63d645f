import type { KindCluster } from './kind-cluster.ts';

/** The kind clusters that wait between specs. Making one takes far longer than resetting its worker. */
export class Fleet {
  private idle: KindCluster[] = [];
  /** Why an image gave no cluster. Every other spec would only wait to learn the same. */
  readonly failures = new Map<string, Error>();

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
    await Promise.all(this.idle.splice(0, this.idle.length - 1).map((cluster) => cluster.remove()));
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((cluster) => cluster.remove()));
  }
}
