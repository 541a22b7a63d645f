import { posix } from 'node:path';
import type { NodeConfig } from '../../agent/agent.ts';
import { folderOfPattern } from '../../agent/root-config.ts';
import { findIn } from '../../agent/root.ts';
import { CGROUPS, IS_A_PATH, NOT_IN_ROOT } from './reasons.ts';

/** Settings that say where a program keeps its state, and name nothing that it reads. */
const PLACES =
  /^(root|state|temp|podLogsDir|root_path|runtime_root|CriuImagePath|CriuWorkPath|lock-file|.*address|socket_path)$/i;
const MAY_BE_RELATIVE = ['imports', 'config-dir'];
const SOCKET = /^unix:|\.sock$/;

export interface Objection {
  reason: string;
  /** The part of a list that can stay. */
  rest?: string[];
  missing?: string[];
}

/** Whether the test node is like the real one at this path: both have the file, or both lack it. */
export function isMirrored({ root, absent = [], inPlace = false }: Partial<NodeConfig>, path: string): boolean {
  return inPlace || findIn(root, path) !== undefined || (path.startsWith('/') && isAmong(absent, path));
}

/** A pattern may be listed as it is, or by its folder. */
export function isAmong(listed: string[] = [], path: string): boolean {
  return [path, folderOfPattern(path)].some((each) => listed.some((entry) => posix.join(entry, '.') === posix.join(each, '.')));
}

/** Why a setting cannot stay for the paths in its value. `keys` lead to the setting, or are a flag's name alone. */
export function objectionToPaths(keys: string[], value: unknown, user: Partial<NodeConfig>): Objection | undefined {
  const isPath = (text: string): boolean => /^(\/|unix:)/.test(text) || (text !== '' && MAY_BE_RELATIVE.includes(keys.join()));
  const paths = [value].flat().filter((each): each is string => typeof each === 'string' && isPath(each));
  if (paths.length === 0) return undefined;
  if (/cgroup/i.test(keys.at(-1)!) || keys[0] === 'cgroup') return user.inPlace ? undefined : { reason: CGROUPS };
  if (PLACES.test(keys.at(-1)!) || paths.some((path) => SOCKET.test(path))) return { reason: IS_A_PATH };

  const missing = paths.filter((path) => (!path.startsWith('/') && !user.inPlace) || !isMirrored(user, path));
  if (missing.length === 0) return undefined;
  const rest = paths.filter((path) => !missing.includes(path));
  return { reason: NOT_IN_ROOT, missing, rest: rest.length > 0 ? rest : undefined };
}
