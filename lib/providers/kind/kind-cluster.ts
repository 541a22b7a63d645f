import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { parse, stringify } from 'yaml';
import { Inconclusive, messageOf } from '../../errors.ts';
import { unlessAborted } from '../../node/set-up.ts';
import { scaled, timeScale } from '../../time-scale.ts';
import type { ApiKeys } from '../../node/outpost/api-filter.ts';
import { outpostBundle } from '../../node/outpost/bundle.ts';
import { StateFolder } from '../state.ts';
import type { Engine } from './engine.ts';
import { rootfulAdvice } from './engine-info.ts';
import { storedName } from './image-names.ts';
import { addressOf, KindWorker } from './kind-worker.ts';
import { NODE_ROLES, ownLabels, removeCluster, removeNodes } from './labels.ts';
import { shippedText } from '../shipped.ts';

export const OUTPOST = '/opt/podproof/outpost.cjs';

const CREATE_LIMIT_MS = 8 * 60_000;
const GIVE_WAY_MS = 20_000;

/** kubeadm prints a stack trace after the line that says why it failed. */
const GO_STACK_FRAME = /\n\S+\n\t\S+:\d+$/gm;

/** A control plane and its workers, made by kind, on a network of their own. */
export class KindCluster {
  readonly name: string;
  readonly workers: KindWorker[];
  adminKubeconfig!: string;
  controlPlaneAddress!: string;
  private output = '';
  private creating?: Promise<void>;
  private readonly removal = new AbortController();

  private constructor(
    readonly engine: Engine,
    readonly image: string,
    readonly state: StateFolder,
    private readonly shape: ClusterShape,
  ) {
    this.name = state.name.toLowerCase();
    this.workers = this.roles.slice(1).map((role) => new KindWorker(engine, `${this.name}-${role}`));
  }

  /** Makes nothing in the engine yet. */
  static async reserve(engine: Engine, image: string, shape: ClusterShape = {}): Promise<KindCluster> {
    const state = await StateFolder.create('kind');
    await state.note({ engine: engine.name });
    return new KindCluster(engine, image, state, shape);
  }

  private get roles(): string[] {
    return NODE_ROLES.slice(0, 1 + (this.shape.workers ?? 1));
  }

  /** Makes it once, for all who ask. `signal` ends only the caller's wait. */
  create(kind: string, signal: AbortSignal): Promise<void> {
    return unlessAborted((this.creating ??= this.make(kind, this.removal.signal)), signal);
  }

  private async make(kind: string, signal: AbortSignal): Promise<void> {
    const { engine, name, state } = this;
    await engine.docker(['network', 'create', ...ownLabels(), name]);
    const config = join(state.dir, 'cluster.yaml');
    await writeFile(config, await clusterConfig(this.shape));
    const flags = {
      name,
      image: await storedName(engine, this.image),
      config,
      kubeconfig: join(state.dir, 'kubeconfig'),
    };
    const creating = execa(
      kind,
      ['create', 'cluster', '--retain', ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)],
      {
        env: {
          ...engine.env,
          KIND_EXPERIMENTAL_PROVIDER: engine.name,
          [`KIND_EXPERIMENTAL_${engine.name.toUpperCase()}_NETWORK`]: name,
        },
        timeout: scaled(CREATE_LIMIT_MS),
        killSignal: 'SIGKILL',
        detached: true,
        reject: false,
        all: true,
      },
    );
    const ended = creating.then(() => true);
    // A killed kind would leave its `docker run` to make a node after the clean-up. Robbed of its nodes, it ends by itself.
    for (let waitedMs = 0; !(await Promise.race([ended, sleep(250, false)])); waitedMs += signal.aborted ? 250 : 0) {
      if (signal.aborted) await removeNodes(engine, name).catch(() => {});
      if (waitedMs > GIVE_WAY_MS) creating.kill('SIGKILL');
    }
    signal.throwIfAborted();
    const { failed, shortMessage, all } = await creating;
    this.output = withoutSecrets(all);
    if (failed) {
      const advice = engine.rootless ? [`The engine is rootless, which may be the cause. ${rootfulAdvice(engine.name)}`] : [];
      const lastLines = this.output.replace(GO_STACK_FRAME, '').split('\n').slice(-20);
      throw new Inconclusive([`kind could not make a cluster. ${shortMessage}`, ...advice, ...lastLines].join('\n'));
    }
    const controlPlane = `${name}-control-plane`;
    this.adminKubeconfig = await engine.docker(['exec', controlPlane, 'cat', '/etc/kubernetes/admin.conf']);
    this.controlPlaneAddress = await addressOf(engine, controlPlane);
    const bundle = join(state.dir, 'outpost.cjs');
    await writeFile(bundle, await outpostBundle());
    await Promise.all(this.workers.map((worker) => worker.takeOver(signal).then(() => worker.install({ [OUTPOST]: bundle }))));
  }

  async apiKeys(worker: KindWorker): Promise<ApiKeys> {
    const read = (name: string): Promise<string> =>
      this.engine.docker(['exec', `${this.name}-control-plane`, 'cat', `/etc/kubernetes/pki/${name}`]);
    const kubelets = await worker.run(['cat', '/var/lib/kubelet/pki/kubelet-client-current.pem']);
    return {
      server: { cert: await read('apiserver.crt'), key: await read('apiserver.key') },
      client: { ca: await read('ca.crt'), cert: kubelets, key: kubelets },
    };
  }

  /** What there is to read about a cluster that did not come up, by the name of a log. */
  async startLogs(): Promise<Record<string, string>> {
    const logs: Record<string, string> = { 'kind.log': this.output };
    for (const role of this.roles) {
      const node = `${this.name}-${role}`;
      const commands = [
        ['logs', node],
        ['exec', node, 'journalctl', '--no-pager', '--lines=2000'],
      ];
      const texts = await Promise.all(
        commands.map((command) => this.engine.docker(command, { timeout: scaled(15_000) }).catch(messageOf)),
      );
      logs[`${role}.log`] = withoutSecrets(texts.join('\n'));
    }
    return logs;
  }

  async remove(): Promise<void> {
    this.removal.abort(new Inconclusive('The cluster was removed.'));
    await this.creating?.catch(() => {});
    await removeCluster(this.engine, this.name);
    await this.state.remove();
  }
}

/** kind repeats a failed command, with the bootstrap token and any password in a proxy's address. */
export function withoutSecrets(text: string): string {
  return text.replace(/\b[a-z0-9]{6}\.[a-z0-9]{16}\b/g, '[token]').replace(/(:\/\/|_proxy=)[^/\s]{1,500}@/gi, '$1[credentials]@');
}

const KUBEADM_WAIT_SECONDS = 240;

export interface ClusterShape {
  allowsCgroupV1?: boolean;
  featureGates?: Record<string, boolean>;
  workers?: number;
}

/** The text of the file that kind makes a cluster from. */
export async function clusterConfig({ allowsCgroupV1, featureGates, workers = 1 }: ClusterShape): Promise<string> {
  const additions = [...(allowsCgroupV1 ? ['cgroup-v1'] : []), ...(timeScale() > 1 ? ['slow-machine'] : [])];
  const texts = await Promise.all(additions.map((name) => shippedText(`kind/${name}.yaml`)));
  const kubeadmConfigPatches = texts
    .flatMap((text) => (parse(text) as { kubeadmConfigPatches: string[] }).kubeadmConfigPatches)
    .map((patch) => patch.replaceAll('LIMIT', `${Math.ceil(scaled(KUBEADM_WAIT_SECONDS))}s`));
  const nodes = [{ role: 'control-plane' }, ...Array.from({ length: workers }, () => ({ role: 'worker' }))];
  const cluster = { ...(parse(await shippedText('kind/cluster.yaml')) as object), nodes, featureGates };
  return stringify(kubeadmConfigPatches.length > 0 ? { ...cluster, kubeadmConfigPatches } : cluster);
}
