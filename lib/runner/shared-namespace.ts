import { createNamespace } from '../node/namespace.ts';
import { type Node, wholeNodeRefused } from '../node/node.ts';
import type { Entry } from '../recording/entry.ts';
import { recordNamespace } from '../node/record-api.ts';
import { Recording } from '../recording/recording.ts';
import { dropBefore } from './logs.ts';
import type { Opened, RoundCluster } from './round-cluster.ts';
import { featureMinorOf, FEATURES } from '../spec/needs.ts';
import type { RoundRequest } from './round.ts';

/** A node's clock may be a little behind podproof's. */
const LEAD_MS = 2000;

/** A namespace on a cluster that other rounds use too. A spec sees and harms only what is in that namespace. */
export class SharedNamespace implements RoundCluster {
  private unsubscribe?: () => void;
  private readonly beganAt = Date.now();

  constructor(
    private readonly host: RoundCluster,
    private readonly opened: Opened,
  ) {}

  async open(onRecording: (recording: Recording) => Promise<void>): Promise<Opened> {
    const { access: whole, recording: source, agent } = this.opened;
    const recording = new Recording(source);
    await onRecording(recording);
    recording.signal.throwIfAborted();
    const namespace = await createNamespace(whole.kubeConfig, whole.node.name);

    const pass = (entry: Entry): void => void (concerns(namespace, entry) && recording.add(entry, entry.t));
    source.entries.filter(({ kind }) => kind !== 'cri' && kind !== 'cri-begin').forEach(pass);
    this.unsubscribe = source.subscribe(pass);
    const access = { ...whole, namespace, node: confinedTo(namespace, whole.node) };
    await recordNamespace(access, recording);
    return { access, recording, agent };
  }

  /** Without what the rounds before it made the programs log. */
  async saveLogs(place: (name: string) => Promise<string>): Promise<void> {
    const files: string[] = [];
    await this.host.saveLogs(async (name) => files[files.push(await place(name)) - 1]!);
    for (const file of files) await dropBefore(file, this.beganAt - LEAD_MS);
  }

  keep(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  leave(): Promise<void> {
    return Promise.resolve(this.unsubscribe?.());
  }
}

/** A round in a shared namespace has its own watches for pods and events. */
export function concerns(namespace: string, entry: Entry): boolean {
  if (entry.kind === 'cri' || entry.kind === 'cri-begin') return (entry.call.pod?.namespace ?? namespace) === namespace;
  if (entry.kind === 'served') return entry.pod.namespace === namespace;
  return entry.kind !== 'pod' && entry.kind !== 'event';
}

export function confinedTo(namespace: string, node: Node): Node {
  const refuse = (): Promise<never> => Promise.reject(new Error('A spec that shares a cluster may touch only its own pods.'));
  const isOwn = ({ pod }: { pod: { namespace: string } }): boolean => pod.namespace === namespace;
  return {
    ...node,
    ...wholeNodeRefused(refuse),
    registry: { ...wholeNodeRefused(refuse).registry, offer: (role) => node.registry.offer(role) },
    proxy: { ...node.proxy, addRule: (rule) => node.proxy.addRule({ ...rule, namespace }) },
    runtime: {
      ...node.runtime,
      removeImage: refuse,
      removeSandboxAlone: refuse,
      async inventory() {
        const all = await node.runtime.inventory();
        return { ...all, sandboxes: all.sandboxes.filter(isOwn), containers: all.containers.filter(isOwn) };
      },
    },
  };
}

export function canShare({ spec, prepared, defect }: RoundRequest): boolean {
  // An older kubelet makes five API requests a second, so one spec's pods would delay another's.
  const keepsUp = (featureMinorOf(prepared) ?? 0) >= FEATURES['fast-api-client'];
  return spec.sharesCluster === true && spec.setup === undefined && defect === undefined && !prepared.inUse && keepsUp;
}
