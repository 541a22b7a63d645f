import { privateFiles, UNSHARE } from '../../host/private-files.ts';
import type { StateFolder } from '../state.ts';
import { shippedPath } from '../shipped.ts';
import type { CgroupLayout } from './cgroups.ts';

export interface Isolation {
  state: StateFolder;
  cgroups: CgroupLayout;
  /** Paths that must stay reachable, wherever they lie. */
  visible: string[];
  /** Folders that start empty, each with the size of its filesystem. */
  empty: Record<string, string>;
  /** Besides the state's, the only folders in which what it writes reaches this machine. */
  shared?: string[];
}

/** The command and environment that run a script of `clusters/` as the first process of new namespaces. */
export function inNamespaces(
  script: string,
  args: string[],
  isolation: Isolation,
): { command: string[]; env: Record<string, string> } {
  const { state, cgroups, visible, empty, shared = [] } = isolation;
  return {
    command: [...UNSHARE, 'sh', shippedPath('native/enter.sh'), 'sh', shippedPath(script), ...args],
    env: {
      STATE: state.dir,
      CGROUPS: state.label.cgroups.join('\n'),
      CGROUP_VERSION: String(cgroups.version),
      CGROUP_HIERARCHIES: cgroups.hierarchies.join(' '),
      ...privateFiles({ visible, empty, shared: [state.dir, ...shared] }),
    },
  };
}
