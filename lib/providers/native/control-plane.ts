import { addAbortListener } from 'node:events';
import type { KubeConfig } from '@kubernetes/client-node';
import { Inconclusive } from '../../errors.ts';
import { unlessAborted } from '../../node/set-up.ts';
import { Recording } from '../../recording/recording.ts';
import type { Outpost } from '../../node/outpost/connect.ts';
import { type Credentials, kubeConfigFor, makeCredentials } from '../credentials.ts';
import { weighCgroups } from './cgroups.ts';
import { IsolatedHost } from './isolated-host.ts';
import type { NativeAgent } from './native-agent.ts';
import { API_PORT, controlPlaneContents, NODE_ADDRESS, untilApiAnswers } from '../own-control-plane.ts';

/** A link to the control plane's folder, whose own path may be too long for a socket's. */
const LINK = '/run/podproof/control-plane';
export const API_SOCKET = `${LINK}/api.sock`;
/** Every node waits for it, so with one node's share of a busy machine it would hold them all up. */
const CPU_WEIGHT = 8;

/** etcd and the API server, in namespaces of their own. They take longer to start than a node, so they serve many. */
export class ControlPlane {
  /** It has the starts and exits of the two services. */
  private readonly recording = new Recording();
  private readonly kubeletPorts = new Set<number>();
  private outpost?: Outpost;
  private started?: Promise<KubeConfig>;

  private constructor(
    private readonly agent: NativeAgent,
    readonly host: IsolatedHost,
    readonly credentials: Credentials,
    private readonly flags: string[],
  ) {}

  static async reserve(agent: NativeAgent, flags: string[]): Promise<ControlPlane> {
    const credentials = await makeCredentials(['127.0.0.1', NODE_ADDRESS]);
    return new ControlPlane(agent, await IsolatedHost.reserve(agent), credentials, flags);
  }

  get sound(): boolean {
    return !this.recording.signal.aborted && this.recording.entries.every(({ kind }) => kind !== 'exit');
  }

  /** Passes what befalls it on to a round's recording, until that ends. */
  reportTo(round: Recording): void {
    const { signal } = this.recording;
    const unsubscribe = this.recording.subscribe((entry) => {
      const retimed = { ...entry, t: round.now() };
      round.add(retimed);
    });
    // Not by the option `signal`: Node.js 20 forgets that at a garbage collection, and then keeps the round's whole recording.
    const ending = addAbortListener(signal, () => round.end(signal.reason as Error));
    round.signal.addEventListener('abort', () => {
      unsubscribe();
      ending[Symbol.dispose]();
    });
  }

  /** Starts it if need be, and resolves once the API server answers. */
  serve(signal: AbortSignal): Promise<KubeConfig> {
    // Other rounds may still want it when this one has ended.
    return unlessAborted((this.started ??= this.start(this.recording.signal)), signal);
  }

  /** Makes `API_SOCKET` lead here, on a host that sees this one's folder. */
  async linkFrom(outpost: Outpost): Promise<void> {
    await outpost.run(['ln', '-s', this.host.state.dir, LINK]);
  }

  /** Leads the API server to a node's kubelet. All nodes have one address, so each has a port of its own. Call it once it serves. */
  async reachKubelet(node: Outpost, port: number): Promise<void> {
    const socket = `${LINK}/kubelet-${port}.sock`;
    await node.run(['rm', '-f', socket]);
    await node.bridge(socket, port);
    if (!this.kubeletPorts.has(port)) await this.outpost!.bridge(`${NODE_ADDRESS}:${port}`, socket);
    this.kubeletPorts.add(port);
  }

  async remove(): Promise<void> {
    this.recording.end(new Inconclusive('The control plane was removed.'));
    // It may still be making something.
    await this.started?.catch(() => {});
    await this.host.remove();
  }

  private async start(signal: AbortSignal): Promise<KubeConfig> {
    const { agent, credentials } = this;
    const launched = await this.host.start({}, this.recording);
    await weighCgroups(this.host.state, CPU_WEIGHT);
    await this.host.define(controlPlaneContents({ ...agent.controlPlane, flags: this.flags }, credentials), signal);
    const outpost = (this.outpost = launched.outpost);
    await outpost.start('etcd');
    await outpost.start('apiserver');
    await this.linkFrom(outpost);
    await outpost.bridge(API_SOCKET, API_PORT);
    const kubeConfig = kubeConfigFor(
      await launched.forward('127.0.0.1', API_PORT),
      credentials.certificate,
      credentials.adminToken,
    );
    await untilApiAnswers(kubeConfig, '/api/v1/namespaces/default', signal);
    return kubeConfig;
  }
}
