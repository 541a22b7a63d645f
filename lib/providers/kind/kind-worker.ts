import { untilSetUp } from '../../node/set-up.ts';
import { scaled } from '../../time-scale.ts';
import type { Engine } from './engine.ts';
import { copyInto } from './probe.ts';

const BOOT_LIMIT_MS = 60_000;
/** The line that kind itself waits for. On cgroup v2, a `docker exec` any sooner breaks the node's cgroups. */
const BOOTED = /Reached target .*Multi-User System/g;

/** How kubeadm and the image set the worker up, which each round starts from. */
export interface WorkerBaseline {
  kubeletArgs: string[];
  kubeletConfig: string;
  kubeletKubeconfig: string;
  containerdConfig: string;
}

export function addressOf(engine: Engine, node: string): Promise<string> {
  return engine.docker(['inspect', '--format', '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}', node]);
}

/** A worker of a kind cluster, which plays one round at a time. */
export class KindWorker {
  baseline!: WorkerBaseline;
  private readonly installed = new Set<string>();

  constructor(
    private readonly engine: Engine,
    readonly name: string,
  ) {}

  /** Notes how it was set up, and keeps its kubelet and runtime from starting by themselves again. */
  async takeOver(signal: AbortSignal): Promise<void> {
    const [, ...kubeletArgs] = await untilSetUp("the worker's kubelet", BOOT_LIMIT_MS, signal, async () => {
      const pid = await this.run(['systemctl', 'show', '--property=MainPID', '--value', 'kubelet']);
      return (await this.run(['cat', `/proc/${pid}/cmdline`])).split('\0').filter(Boolean);
    });
    this.baseline = {
      kubeletArgs,
      kubeletConfig: await this.run(['cat', '/var/lib/kubelet/config.yaml']),
      // The kubelet writes it itself, as it joins.
      kubeletKubeconfig: await untilSetUp("the worker's kubeconfig", BOOT_LIMIT_MS, signal, () =>
        this.run(['cat', '/etc/kubernetes/kubelet.conf']),
      ),
      containerdConfig: await this.run(['cat', '/etc/containerd/config.toml']),
    };
    await this.run(['systemctl', 'disable', 'kubelet', 'containerd']);
  }

  /** Copies files of this machine into it, each once. */
  async install(files: Record<string, string>): Promise<void> {
    for (const [path, source] of Object.entries(files)) {
      if (!this.installed.has(path)) await copyInto(this.engine, this.name, source, path);
      this.installed.add(path);
    }
  }

  /** Nothing is surer to end every process, mount, cgroup and network interface that a spec left. */
  async restart(signal: AbortSignal): Promise<void> {
    const boots = async (): Promise<number> => (await this.engine.docker(['logs', this.name])).match(BOOTED)?.length ?? 0;
    const before = await boots();
    await this.engine.docker(['restart', '-t', '0', this.name], { timeout: scaled(BOOT_LIMIT_MS) });
    await untilSetUp('the worker to boot', BOOT_LIMIT_MS, signal, async () => {
      if ((await boots()) === before) throw new Error('systemd has not reached its multi-user target');
    });
    // Podman gives a restarted container a new address, and Docker may.
    const address = await addressOf(this.engine, this.name);
    this.baseline.kubeletArgs = this.baseline.kubeletArgs.map((flag) => flag.replace(/(?<=^--node-ip=)[\d.]+/, address));
  }

  run(command: string[]): Promise<string> {
    return this.engine.docker(['exec', this.name, ...command], { timeout: scaled(BOOT_LIMIT_MS) });
  }
}
