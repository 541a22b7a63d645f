import { writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Ability, Node } from '../../node/node.ts';
import type { Cluster, ClusterAccess, Setup } from '../../node/provider.ts';
import type { Recording } from '../../recording/recording.ts';
import { resetApi } from '../api-reset.ts';
import { configurationReport } from '../config/configz.ts';
import { kubeConfigFor } from '../credentials.ts';
import type { ImageMaker } from '../../node/images/node-images.ts';
import { setUpNode } from '../outpost-node.ts';
import { connectOutpost, type Outpost, type OutpostConnection } from '../../node/outpost/connect.ts';
import { API_PORT, apiKeysOf, NODE_NAME, untilApiAnswers } from '../own-control-plane.ts';
import { HEARTBEAT, OWN_FOLDER } from './connection.ts';
import { HEARTBEAT_MS, type Machine } from './machine.ts';
import { roundLayout } from './round-layout.ts';
import { call } from './scripts.ts';

export interface MachineResources {
  machine: Machine;
  abilities: ReadonlySet<Ability>;
  images: ImageMaker;
}

/** One round on a machine. Each starts from the machine's own images and files, as its boot left them. */
export class MachineCluster implements Cluster {
  private endTurn?: () => void;
  private connection?: OutpostConnection;
  private heartbeat?: NodeJS.Timeout;

  constructor(
    private readonly resources: MachineResources,
    private readonly setup: Setup,
    private readonly recording: Recording,
  ) {}

  async start(): Promise<ClusterAccess> {
    const { resources, setup, recording } = this;
    const { machine, abilities, images } = resources;
    const { shell, survey, credentials } = machine;
    const { runtime } = survey;
    const { signal } = recording;
    this.endTurn = await new Promise((begin) => void machine.inTurn(() => new Promise<void>((end) => begin(end))));
    signal.throwIfAborted();

    const { script, kubeletCommand, configured, scratchFolders } = await roundLayout(survey, machine.address, setup);
    await machine.useGates(setup.featureGates);
    await shell.run(script);
    const child = await shell.converse(
      call('env', '-i', ...runtime.variables, `${OWN_FOLDER}/node`, `${OWN_FOLDER}/outpost.cjs`),
    );
    const connection = (this.connection = connectOutpost(child, recording));
    const { outpost } = connection;
    this.heartbeat = setInterval(() => void this.beat(outpost).catch(() => {}), HEARTBEAT_MS);
    await connection.ready();
    await outpost.adopt('runtime', runtime.unit, [runtime.path, ...runtime.args]);
    await outpost.adopt('kubelet', 'kubelet', kubeletCommand);

    const apiServer = { host: '127.0.0.1', port: API_PORT };
    const port = await connection.forward(apiServer.host, apiServer.port);
    const kubeConfig = kubeConfigFor(port, credentials.certificate, credentials.adminToken);
    const node = await setUpNode(
      {
        name: NODE_NAME,
        sandboxImage: { name: runtime.sandboxImage, load: "the machine's own means" },
        networks: runtime.networks,
        tools: runtime.tools,
        kubelet: survey.kubelet.path,
        journal: `${OWN_FOLDER}/journal`,
        apiKeys: () => Promise.resolve(apiKeysOf(credentials)),
        ...{ abilities, apiServer, outpost, images, recording },
      },
      setup,
    );
    await untilApiAnswers(kubeConfig, '/readyz', signal);
    const namespace = await resetApi(kubeConfig, NODE_NAME, signal);
    await node.start('kubelet');
    const configuration = (): ReturnType<typeof configurationReport> =>
      configurationReport(connection, kubeConfig, configured, signal);
    return { node: writingOnlyIn(scratchFolders, node), kubeConfig, namespace, configuration };
  }

  /** The control plane outlasts the rounds, so no outpost hears of its end. */
  private async beat(outpost: Outpost): Promise<void> {
    await outpost.writeFile(HEARTBEAT, '');
    const failed = await outpost.run(['systemctl', 'list-units', '--failed', '--plain', '--no-legend', 'podproof@*']);
    for (const service of ['etcd', 'apiserver'] as const)
      if (failed.includes(`@${service}.`)) this.recording.add({ kind: 'exit', service, asked: false, status: 'its unit failed' });
  }

  async saveLogs(place: (name: string) => Promise<string>): Promise<void> {
    for (const name of ['kubelet', 'runtime', 'apiserver', 'etcd']) {
      const onMachine = name === 'runtime' ? this.resources.machine.survey.runtime.unit : name;
      const text = await this.connection?.outpost.readFile(`/var/log/podproof/${onMachine}.log`);
      if (text !== undefined) await writeFile(await place(`${name}.log`), text);
    }
  }

  keep(): Promise<string> {
    return Promise.reject(new Error('a machine is always put back'));
  }

  async remove(): Promise<void> {
    if (!this.endTurn) return;
    clearInterval(this.heartbeat);
    try {
      await this.connection?.end();
      await this.resources.machine.shell.run('end_round');
    } finally {
      this.endTurn();
    }
  }
}

/** Anywhere else, a spec would change the machine past the journal. */
export function writingOnlyIn(folders: string[], node: Node): Node {
  const checked = (path: string): string => {
    if (folders.some((folder) => posix.resolve('/', path).startsWith(`${folder}/`))) return path;
    throw new Error(`On a machine a spec may not change ${path}, only files in ${folders.join(', ')}.`);
  };
  return {
    ...node,
    writeFile: async (path, data) => node.writeFile(checked(path), data),
    removeFile: async (path) => node.removeFile(checked(path)),
  };
}
