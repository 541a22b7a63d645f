import { join } from 'node:path';
import { type Agent, identityOf } from '../../agent/agent.ts';
import { flagValue } from '../../agent/node-files.ts';
import { versionNotes } from '../../agent/notes.ts';
import { ifAvailable } from '../../agent/releases.ts';
import { nearestRelease } from '../../agent/versions.ts';
import { UsageError } from '../../errors.ts';
import type { Plan, PreparedAgent, Provider } from '../../node/provider.ts';
import { etcdFor } from '../../agent/programs/known.ts';
import type { Architecture, Programs, Release } from '../../agent/programs/types.ts';
import { gatesOff } from '../config/kubelet-config.ts';
import { imageMaker } from '../../node/images/node-images.ts';
import { MachineCluster } from './cluster.ts';
import { openMachine, OWN_FOLDER } from './connection.ts';
import { Machine } from './machine.ts';
import { type Survey, surveyMachine } from './survey.ts';
import { allEnded } from '../../all-ended.ts';

export interface MachineHost {
  /** The user has said that the machines may be changed. */
  disposable: boolean;
  machines: number;
  programsFor(architecture: Architecture): Programs;
  signal: AbortSignal;
  say(text: string): void;
}

/** Booted machines, each judged with the kubelet and the runtime that are installed on it. */
export function machineProvider(host: MachineHost): Provider {
  const opened: Promise<Machine>[] = [];
  const plans = new Map<string, Promise<Plan>>();
  const preparing: Promise<PreparedAgent>[] = [];

  async function connect(command: string[]): Promise<Machine> {
    const shell = await openMachine(command);
    try {
      return new Machine(command, shell, await surveyMachine(shell));
    } catch (error) {
      await shell.close();
      throw error;
    }
  }

  async function planOf(command: string[]): Promise<Plan> {
    const opening = connect(command);
    opened.push(opening);
    const machine = await opening;
    const { survey } = machine;
    if (!host.disposable) throw new UsageError(whatItWouldDo(survey));
    const programs = host.programsFor(survey.architecture);
    const releases = await releasesFor(survey, programs);
    let prepared: Promise<PreparedAgent> | undefined;
    return {
      label: labelOf(survey),
      releases,
      prepare() {
        if (!prepared) preparing.push((prepared = prepare(machine, identityOf(command), releases, programs)));
        return prepared;
      },
    };
  }

  async function prepare(machine: Machine, identity: string, releases: Release[], programs: Programs): Promise<PreparedAgent> {
    const { survey } = machine;
    const { kubelet, runtime, config } = survey;
    const pathOf = async (release: Release, file: string = release.name): Promise<string> =>
      join((await programs.install(release)).binDir, file);
    const [kubernetes, etcd, busybox, plugins] = releases as [Release, Release, Release, Release];
    const images = imageMaker(await pathOf(busybox), survey.architecture);
    const brought = {
      controlPlane: {
        version: kubernetes.version,
        apiserver: await pathOf(kubernetes, 'kube-apiserver'),
        etcd: await pathOf(etcd),
      },
      plugins: Object.fromEntries(
        await Promise.all(survey.lacksPlugins.map(async (name) => [name, await pathOf(plugins, name)] as const)),
      ),
      nodeJs: async () => pathOf(await programs.resolve({ name: 'node' })),
    };
    host.signal.throwIfAborted();
    host.say(`Sending podproof's programs to ${survey.hostname}, and stopping its kubelet and ${runtime.name}.`);
    await machine.takeOver(brought, host.signal);

    const abilities = new Set(runtime.tools.abilities);
    const notes = [...configNotes(survey), ...versionNotes(kubelet.version, runtime, kubernetes.version)];
    return {
      agent: {
        label: labelOf(survey),
        kubelet: { name: 'kubelet', asked: kubelet.path, sha256: kubelet.sha256 },
        runtime: { name: runtime.name, asked: runtime.path, sha256: runtime.sha256 },
        controlPlane: kubernetes.version,
        ...(notes.length > 0 && { notes }),
      },
      identity,
      abilities,
      secrets: config.secrets,
      kubelet: { version: kubelet.version, gatesOff: gatesOff(config) },
      cluster: (setup, recording) => new MachineCluster({ machine, abilities, images }, setup, recording),
    };
  }

  return {
    name: 'machine',
    defaultJobs: host.machines,
    checkMachine: () => Promise.resolve(),
    plan({ machine: command }: Agent) {
      const key = identityOf(command!);
      return plans.get(key) ?? plans.set(key, planOf(command!)).get(key)!;
    },
    async close() {
      // One machine's failure must not leave another half taken over.
      await Promise.allSettled(preparing);
      const machines = (await Promise.allSettled(opened)).flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
      for (const warning of await allEnded(machines.map((machine) => machine.release()))) if (warning) host.say(warning);
    },
  };
}

async function releasesFor({ kubelet: { version }, architecture, lacksPlugins }: Survey, programs: Programs): Promise<Release[]> {
  const kubernetes =
    (await ifAvailable(programs.resolve({ name: 'kubernetes', version }))) ??
    (await programs.resolve({ name: 'kubernetes', version: nearestRelease(version, await programs.versions('kubernetes')) }));
  return Promise.all([
    Promise.resolve(kubernetes),
    programs.resolve({ name: 'etcd', version: etcdFor(kubernetes.version, architecture) }),
    programs.resolve({ name: 'busybox' }),
    ...(lacksPlugins.length > 0 ? [programs.resolve({ name: 'cni-plugins' })] : []),
  ]);
}

function labelOf({ kubelet, runtime, hostname }: Survey): string {
  return `kubelet ${kubelet.version} on ${runtime.name} ${runtime.version}, on the machine ${hostname}`;
}

function configNotes({ config, lacksPlugins }: Survey): string[] {
  const file = flagValue(config.flags, 'config');
  return [
    ...(file && !config.kubelet ? [`The machine has no ${file} yet, so its kubelet ran with podproof's configuration.`] : []),
    ...(lacksPlugins.length > 0
      ? [`The machine lacks these CNI plugins, so podproof's were used: ${lacksPlugins.join(', ')}.`]
      : []),
  ];
}

function whatItWouldDo(survey: Survey): string {
  return [
    `Nothing was changed. With --disposable, podproof would do this to judge ${labelOf(survey)}:`,
    `- Copy Node.js, etcd and an API server to ${OWN_FOLDER}, and run them there, on loopback.`,
    `- Stop kubelet.service and ${survey.runtime.unit}.service, and start them again as a node of that cluster, for each spec.`,
    `- Hide ${survey.runtime.tools.imageStore}, /var/lib/kubelet, ${survey.runtime.networks}, the static pods and the configuration ` +
      'files under copies in memory.',
    '- Kill the kubelet and the runtime, remove images and containers, and fill the copy of the image store.',
    '- Undo all of that at the end, from a journal that it keeps on the machine.',
    'Give --disposable only for a machine that you can afford to lose.',
  ].join('\n');
}
