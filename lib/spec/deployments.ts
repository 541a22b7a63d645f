import { AppsV1Api, type V1Pod } from '@kubernetes/client-node';
import { podGone, replicasRunning } from '../recording/moments/pod-moments.ts';
import { AS_MERGE_PATCH } from '../node/api.ts';
import type { ClusterAccess } from '../node/provider.ts';
import type { Moment } from '../recording/moments/moment.ts';
import { entriesOf } from '../recording/recording.ts';
import type { Testbed } from '../node/testbed.ts';
import { given } from './waiting.ts';

const LABEL = 'podproof/deployment';

export interface Deployment {
  /** Changes its template, and gives the moment at which each old pod is gone. */
  roll(): Promise<Moment[]>;
}

/** For clusters with the ability `controllers`. */
export class Deployments {
  private readonly api: AppsV1Api;
  private readonly created: string[] = [];

  constructor(
    private readonly testbed: Testbed,
    private readonly access: ClusterAccess,
  ) {
    this.api = access.kubeConfig.makeApiClient(AppsV1Api);
  }

  /** Creates a Deployment of this pod, and waits until every replica runs. */
  async start(pod: V1Pod, replicas: number): Promise<Deployment> {
    const { recording, node } = this.testbed;
    const { namespace } = this.access;
    const name = pod.metadata!.name!;
    const labels = { [LABEL]: name };
    const template = { metadata: { labels }, spec: { ...pod.spec!, nodeName: node.name } };
    // Every old pod is deleted as the roll begins, so that each can be timed from there.
    const strategy = { rollingUpdate: { maxUnavailable: '100%' } };
    const createdAt = recording.now();
    await this.api.createNamespacedDeployment({
      namespace,
      body: { metadata: { name }, spec: { replicas, selector: { matchLabels: labels }, template, strategy } },
    });
    this.created.push(name);
    const isReplica = ({ metadata }: V1Pod): boolean => metadata?.labels?.[LABEL] === name;
    await given(this.testbed, replicasRunning(name, replicas, isReplica, createdAt));

    return {
      roll: async () => {
        const since = recording.now();
        const old = new Set(
          entriesOf(recording.entries, 'pod').flatMap((entry) => (isReplica(entry.pod) ? [entry.pod.metadata!.name!] : [])),
        );
        for (const podName of old) recording.add({ kind: 'request', verb: 'delete', pod: podName }, since);
        const body = { spec: { template: { metadata: { annotations: { 'podproof/rolled-at': String(since) } } } } };
        await this.api.patchNamespacedDeployment({ namespace, name, body }, AS_MERGE_PATCH);
        return [...old].map((podName) => podGone(podName, since));
      },
    };
  }

  async scaleToZero(): Promise<void> {
    const { namespace } = this.access;
    const body = { spec: { replicas: 0 } };
    await Promise.all(this.created.map((name) => this.api.patchNamespacedDeployment({ namespace, name, body }, AS_MERGE_PATCH)));
  }
}
