import { quote } from 'shlex';
import { flagValue, parseFlags } from '../../agent/node-files.ts';
import { USUAL_CONTAINERD_CONFIG } from '../../agent/root-config.ts';
import { PROGRAM_FOLDERS } from '../../agent/root.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { containerdTools } from '../../node/runtimes/containerd.ts';
import type { CommandLine, Program, Source } from './source.ts';
import { unitCommand } from './units.ts';

/** The path of a program that is named without its folder. */
export async function whichOn(source: Source, name: string, firstIn: string[] = []): Promise<string | undefined> {
  for (const folder of [...firstIn, ...PROGRAM_FOLDERS])
    if ((await source.look(`${folder}/${name}`))?.kind === 'file') return `${folder}/${name}`;
  return undefined;
}

/** As it runs, or else as its unit would start it. */
export async function commandLineOf(source: Source, program: Program): Promise<CommandLine> {
  // Docker starts a containerd of its own, which the kubelet does not use.
  const running = (await source.processes(program)).filter(({ args }) => !args.some((arg) => /\/run\/docker\//.test(arg)));
  if (running.length > 1)
    throw new UsageError(`The node runs ${program} ${running.length} times, and podproof cannot tell which is meant.`);
  if (running[0]) return running[0];

  const [name, ...args] = (await unitCommand(source, program)) ?? [];
  if (name !== undefined && !name.split('/').at(-1)!.includes(program))
    throw new UsageError(
      `${program}.service starts ${name}, which hides the flags of ${program}. Capture a node on which it runs.`,
    );
  const path = name?.startsWith('/') ? name : name && (await whichOn(source, name));
  if (!path || !(await source.look(path))) {
    throw new UsageError(
      `The node has no ${program} that runs, and no ${program}.service that starts one. ` +
        'Where it is part of another program, as in k3s, write the profile by hand: see docs/profiles.md.',
    );
  }
  return { path, args };
}

export function flagsOf({ path, args }: CommandLine): string[] {
  try {
    return parseFlags(args.map(quote));
  } catch (error) {
    throw new UsageError(`The command line of ${path} cannot be read. ${messageOf(error)}`);
  }
}

export function configFileOf(containerd: CommandLine): string {
  const flags = flagsOf(containerd);
  return flagValue(flags, 'config') ?? flagValue(flags, 'c') ?? USUAL_CONTAINERD_CONFIG;
}

/** The socket at which the kubelet looks for its runtime. */
export function endpointIn(flags: string[], files: (Record<string, unknown> | undefined)[]): string {
  const inFiles = files.map((file) => file?.containerRuntimeEndpoint as string | undefined);
  const endpoint = flagValue(flags, 'container-runtime-endpoint') ?? inFiles.findLast(Boolean) ?? containerdTools.criSocket;
  return endpoint.replace(/^unix:\/\//, '');
}
