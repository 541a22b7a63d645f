import { allEnded } from '../all-ended.ts';

interface Removable {
  remove(): Promise<void>;
}

/** What decides how many nodes a control plane gets. */
export interface Demand {
  jobs?: number;
  /** How many rounds each agent is to play. A command that goes from agent to agent, as `prove` does, leaves it out. */
  rounds?: number;
  /** A cluster that is kept should hold nothing but its spec's work. */
  keep?: boolean;
}

/** One node's place in a cluster, for one round. */
export interface Slot<Cluster> {
  cluster: Cluster;
  /** From 0, and no other round has it meanwhile. */
  index: number;
  /** An earlier round has had this cluster, and ended well. */
  reused: boolean;
  /** A cluster that is not `sound` takes no more rounds, and goes when its last one has ended. */
  release(sound: boolean): Promise<void>;
}

interface Member<Cluster> {
  key: string;
  cluster: Promise<Cluster>;
  taken: Set<number>;
  reused: boolean;
  retired: boolean;
}

/** The control planes of a run, each with room for several nodes. Making one takes far longer than resetting a node of it. */
export class ClusterPool<Cluster extends Removable> {
  private members: Member<Cluster>[] = [];

  constructor(
    readonly nodesEach: number,
    /** How many that no round uses may stay when another is made. */
    private readonly spared: number,
  ) {}

  /** `key` is equal for clusters that can stand in for each other. `reserve` starts nothing, so its result can always be removed. */
  async take(key: string, reserve: () => Promise<Cluster>): Promise<Slot<Cluster>> {
    const member =
      this.members.find((each) => each.key === key && !each.retired && each.taken.size < this.nodesEach) ??
      this.add(key, reserve);
    let index = 0;
    while (member.taken.has(index)) index++;
    member.taken.add(index);
    const cluster = await member.cluster.catch((error: unknown) => {
      this.forget([member]);
      throw error;
    });
    return { cluster, index, reused: member.reused, release: (sound) => this.release(member, index, sound) };
  }

  /** Removes those that no round uses. One that was kept is still in use. */
  close(): Promise<void> {
    return this.remove(this.idle);
  }

  private get idle(): Member<Cluster>[] {
    return this.members.filter(({ taken }) => taken.size === 0);
  }

  /** An idle control plane still takes processor time, so all but the latest few go first. */
  private add(key: string, reserve: () => Promise<Cluster>): Member<Cluster> {
    const cluster = this.remove(this.idle.slice(0, Math.max(0, this.idle.length - this.spared))).then(reserve);
    const member = { key, cluster, taken: new Set<number>(), reused: false, retired: false };
    this.members.push(member);
    return member;
  }

  private async release(member: Member<Cluster>, index: number, sound: boolean): Promise<void> {
    member.taken.delete(index);
    member.reused ||= sound;
    member.retired ||= !sound;
    if (member.retired && member.taken.size === 0) return this.remove([member]);
    this.forget([member]);
    this.members.push(member);
  }

  private forget(gone: Member<Cluster>[]): void {
    this.members = this.members.filter((member) => !gone.includes(member));
  }

  /** A failure is thrown only once every removal is over, since it may end the process. */
  private async remove(gone: Member<Cluster>[]): Promise<void> {
    this.forget(gone);
    await allEnded(gone.map(async ({ cluster }) => (await cluster).remove()));
  }
}
