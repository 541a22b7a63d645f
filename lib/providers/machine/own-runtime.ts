import type { NodeConfig } from '../../agent/agent.ts';
import type { Setup } from '../../node/provider.ts';
import type { Override } from '../../judge/results.ts';
import type { RuntimeTools } from '../../node/runtimes/tools.ts';
import type { Effects } from '../config/in-effect.ts';
import type { CommandLine } from '../inspect/source.ts';

export interface OwnProgram extends CommandLine {
  version: string;
  sha256: string;
}

export interface RuntimeFiles {
  /** To be shown in place of the machine's. */
  files: Record<string, string>;
  overrides: Override[];
  effects: Effects;
}

/** A machine's own runtime: where it keeps its things, and how a round stands in for them. */
export interface OwnRuntime extends OwnProgram {
  name: 'containerd' | 'cri-o';
  unit: string;
  tools: RuntimeTools;
  /** For the outpost, which runs its client. */
  variables: string[];
  /** Its main file, if that is to be read with the kubelet's. */
  file?: string;
  sandboxImage: string;
  cgroupDriver: string;
  networks: string;
  pluginFolders: string[];
  /** A script that lists the containers that it runs, for the kubelet or for anything else. */
  listingContainers: string;
  /** The lines that give it a small store in memory, which starts as the machine's own, and whose changes never reach that. */
  shadowing: string[];
  /** Its files as a round has them: with podproof's registry and the spec's settings, and otherwise as they are. */
  configure(config: NodeConfig, setup: Setup): RuntimeFiles;
}
