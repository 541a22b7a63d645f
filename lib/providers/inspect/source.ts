export type Program = 'kubelet' | 'containerd' | 'crio';

export interface CommandLine {
  /** The program's path on the node. */
  path: string;
  args: string[];
  /** Where to read the very program that runs, which an upgrade may have replaced at its path. */
  running?: string;
}

export type Found = { kind: 'folder' } | { kind: 'file'; size: number; mode: number };

/** A node's filesystem and processes, which are only read. Each path is the node's own, and links are followed within it. */
export interface Source {
  /** False for an image that is only mounted, whose boot may yet write files. */
  readonly booted: boolean;
  /** Undefined for what is missing, or is neither a file nor a folder. */
  look(path: string): Promise<Found | undefined>;
  list(folder: string): Promise<string[]>;
  read(path: string): Promise<Buffer>;
  copy(path: string, destination: string): Promise<void>;
  processes(program: Program): Promise<CommandLine[]>;
  versionAnswer(path: string): Promise<string>;
  /** What a command prints on a node that is booted. Undefined if it fails. */
  ask?(command: string[]): Promise<string | undefined>;
}
