// The way into clusters/native/private-files.sh, which keeps what a node's programs write away from this machine.
import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const CLUSTERS = fileURLToPath(new URL('../../clusters', import.meta.url));

export const UNSHARE = [
  'unshare',
  '--mount',
  '--net',
  '--pid',
  '--uts',
  '--ipc',
  '--kill-child',
  '--mount-proc',
  '--propagation=private',
];

export interface FileLayout {
  /** Paths that must stay reachable, wherever they lie. */
  visible: string[];
  /** Folders that start empty, each with the size of its filesystem. */
  empty?: Record<string, string>;
  /** Folders that are this machine's own. */
  shared?: string[];
}

/** The script's variables. */
export function privateFiles({ visible, empty = {}, shared = [] }: FileLayout): Record<string, string> {
  // The script finds this machine's files under a folder, from which a link would lead out.
  const real = (paths: string[]): string[] => paths.map((path) => realpathSync(path));
  return {
    // Parents first: revealing a child makes an empty parent, which would then pass for the real one.
    VISIBLE: [...new Set(real([CLUSTERS, ...visible]))].sort().join('\n'),
    SHARED: real(shared).join('\n'),
    EMPTY: Object.entries(empty)
      .map(([folder, size]) => `${folder}:${size}`)
      .join(' '),
  };
}

let mayUnshare: Promise<boolean> | undefined;

/** A command that runs a node's program on this machine, with a / of its own. Only root on Linux can give it one. */
export async function apartFromHost(path: string, args: string[]): Promise<{ command: string[]; env: Record<string, string> }> {
  const PATH = [SYSTEM_PATH, process.env.PATH].filter(Boolean).join(':');
  mayUnshare ??= execa(UNSHARE[0]!, [...UNSHARE.slice(1), 'true'], { env: { PATH }, reject: false }).then(
    ({ failed }) => !failed,
  );
  if (!(await mayUnshare)) return { command: [path, ...args], env: {} };
  const visible = [dirname(path), dirname(realpathSync(path)), path, process.execPath];
  return {
    command: [...UNSHARE, 'sh', `${CLUSTERS}/native/ask.sh`, resolve(path), ...args],
    env: { PATH, ...privateFiles({ visible }) },
  };
}

/** Root's PATH on a Linux node. The user's own may lack the sbin folders. */
export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
