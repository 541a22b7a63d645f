import { mkdtemp, readdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { z } from 'zod';

const PREFIX = 'podproof-';
const LABEL_FILE = 'podproof-label.json';

const labelSchema = z.object({
  provider: z.string(),
  /** The run that made it. */
  host: z.string(),
  pid: z.number().int().positive(),
  /** Noted before they are made. */
  cgroups: z.array(z.string()).default([]),
  /** Of a round on an existing cluster, noted before the namespace is made. */
  visit: z.object({ kubeconfig: z.string(), context: z.string(), namespace: z.string() }).optional(),
  /** Of a kind cluster, the container engine that holds its nodes. */
  engine: z.string().optional(),
  /** The command that gives a root shell on a machine, noted before that is changed. */
  machine: z.array(z.string()).optional(),
  /** Set on a cluster that was left up on purpose. */
  kept: z.boolean().default(false),
  /** On a kept cluster, the words that run a command on its node when put before it. */
  entrance: z.array(z.string()).optional(),
});

export type Label = z.infer<typeof labelSchema>;

/** runc refuses a container whose root lies behind a link. */
function home(): Promise<string> {
  return realpath(tmpdir());
}

/** A private folder for one cluster. Its label is how `clean` knows what podproof made, and whether its run is alive. */
export class StateFolder {
  /** Names the cluster, and everything else that is made for it. */
  readonly name: string;

  private constructor(
    readonly dir: string,
    public label: Label,
  ) {
    this.name = basename(dir);
  }

  static async create(provider: string): Promise<StateFolder> {
    const state = new StateFolder(
      await mkdtemp(join(await home(), PREFIX)),
      labelSchema.parse({ provider, host: hostname(), pid: process.pid }),
    );
    await state.note({});
    return state;
  }

  /** This user's, newest first. */
  static async all(): Promise<StateFolder[]> {
    const parent = await home();
    const dirs = (await readdir(parent)).filter((name) => name.startsWith(PREFIX)).map((name) => join(parent, name));
    const found = await Promise.allSettled(
      dirs.map(async (dir) => {
        const file = join(dir, LABEL_FILE);
        return {
          stats: await stat(file),
          state: new StateFolder(dir, labelSchema.parse(JSON.parse(await readFile(file, 'utf8')))),
        };
      }),
    );
    return found
      .flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []))
      .filter(({ stats, state }) => stats.uid === process.getuid?.() && state.label.host === hostname())
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
      .map(({ state }) => state);
  }

  async note(change: Partial<Label>): Promise<void> {
    this.label = { ...this.label, ...change };
    const file = join(this.dir, LABEL_FILE);
    await writeFile(`${file}.new`, JSON.stringify(this.label));
    await rename(`${file}.new`, file);
  }

  /** Whether no run will ever remove it. */
  get abandoned(): boolean {
    return this.label.kept || !isAlive(this.label.pid);
  }

  async remove(): Promise<void> {
    await rm(this.dir, { recursive: true, force: true });
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
