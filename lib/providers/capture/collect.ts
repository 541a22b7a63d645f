import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shlex';
import { versionIn } from '../../agent/agent.ts';
import { siftFlags } from '../../agent/known/kubelet.ts';
import { configIn } from '../../agent/root-config.ts';
import { readRoot } from '../../agent/root.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { commandLineOf, configFileOf, endpointIn, flagsOf } from '../inspect/programs.ts';
import type { CommandLine, Source } from '../inspect/source.ts';
import { PROXY_SOCKET } from '../../node/runtimes/tools.ts';
import { readContainerdFiles, takeContainerd } from './containerd.ts';
import { pauseImageOn, SETUP_FILE } from './pause-image.ts';
import { type Choices, Taker } from './taker.ts';

export const ROOT_FOLDER = 'root';

const PAUSE_NOTE =
  'No containerd could be asked how it holds the pause image. If your boot loads or pins it, say how with sandboxImage.load and setup.';

export interface Captured {
  /** As it is written to profile.yaml. */
  profile: object;
  taken: string[];
  /** Whole sentences on what was not taken. */
  notes: string[];
}

/** Fills `dir`'s root with the node's programs, and with what bears on pods in the files that their command lines lead to. */
export async function collect(source: Source, dir: string, choices: Choices): Promise<Captured> {
  const rootDir = join(dir, ROOT_FOLDER);
  await mkdir(rootDir);
  const taker = new Taker(source, rootDir, choices);
  const kubelet = await commandLineOf(source, 'kubelet');
  const given = flagsOf(kubelet);
  const flags = await taker.settle((rulings) => siftFlags(given, rulings));
  requireContainerd(endpointIn(given, taker.ofKubelet));

  const containerd = await commandLineOf(source, 'containerd');
  const configInRoot = configFileOf(containerd);
  const files = await readContainerdFiles(taker, configInRoot);
  const ofNetwork = await takeContainerd(taker, files, containerd.path);
  const pause = await pauseImageOn(source, [...files.values()], containerd.path);
  if (pause?.script) await writeFile(join(dir, SETUP_FILE), pause.script);
  try {
    configIn(readRoot(rootDir), { flags }, configInRoot);
  } catch (error) {
    throw new UsageError(`The node's configuration cannot be used. ${messageOf(error)}`);
  }

  const programOf = async ({ path, running = path }: CommandLine): Promise<object> => {
    if (!choices.binaries) return { version: await versionOf(source, path, running) };
    await taker.program(path, running);
    return { path: `${ROOT_FOLDER}${path}` };
  };
  const programs = {
    kubelet: { ...(await programOf(kubelet)), flags: flags.map(quote) },
    runtime: { ...(await programOf(containerd)), configInRoot },
  };
  // An image's boot may yet write what it lacks.
  const lists = { absent: source.booted ? [...taker.missing] : [], withheld: [...taker.withheld], leaveOut: [...taker.binaries] };
  return {
    profile: {
      ...programs,
      ...pause?.keys,
      root: ROOT_FOLDER,
      ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0)),
    },
    taken: [...taker.copier.written],
    notes: [...notesOf(taker), ...ofNetwork, ...(pause ? [] : [PAUSE_NOTE])],
  };
}

function notesOf({ source, unused, missing, withheld, binaries }: Taker): string[] {
  const undecided = [...withheld].filter((name) => !binaries.has(name));
  const line = (lead: string, names: Iterable<string>, advice = ''): string[] =>
    [...names].length > 0 ? [`${lead}: ${[...names].join(', ')}.${advice}`] : [];
  return [
    ...line('Left behind, since the test node would not use them', unused),
    ...line('Left behind, for --no-binaries', binaries),
    ...line(`Named by the configuration, and not ${source.booted ? 'on the node' : 'in the image'}`, missing),
    ...line(
      'Withheld, since podproof cannot tell that they hold no credential',
      undecided,
      " Nothing runs until you capture again with --take for each, or add it to the profile's leaveOut.",
    ),
  ];
}

/** A node may have containerd installed, and run its pods with another runtime. Old EKS images gave containerd Docker's socket. */
function requireContainerd(endpoint: string): void {
  if (/containerd|dockershim\.sock$/.test(endpoint) || endpoint === PROXY_SOCKET) return;
  throw new UsageError(
    endpoint.endsWith('/crio.sock')
      ? "The node's kubelet uses CRI-O, and a profile holds only containerd's configuration. Judge the node with --provider machine."
      : "The node's kubelet uses a socket that is not containerd's, and a profile holds only containerd's configuration.",
  );
}

async function versionOf(source: Source, path: string, running: string): Promise<string> {
  const version = (await source.versionAnswer(running)).split(/\s+/).find((word) => versionIn(word) !== undefined);
  if (version === undefined)
    throw new UsageError(`${path} does not tell a version that podproof could fetch. Leave out --no-binaries.`);
  return version;
}
