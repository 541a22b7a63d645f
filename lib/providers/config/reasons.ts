// Why podproof overrides a user's setting, in the words of the report.
import type { Override } from '../../judge/results.ts';

export const IS_A_PATH = "It is a path on your node, and podproof's node has its own";
export const JOINING = "The node joins podproof's cluster, with that cluster's credentials";
export const REACHING = "podproof reads /configz from the kubelet's usual port";
export const VERBOSITY = 'The report needs the log as text, at verbosity 4';
export const THROUGH_PROXY = 'The kubelet reaches the runtime through podproof';

export const NOT_IN_ROOT = "It names a file that is not in the profile's root";
export const LEFT_OUT = "The profile's leaveOut names it";
export const MAY_BE_SECRET = 'It may be a credential, and the program logs its settings';
export const DISKS = "The node's disks are a few hundred MiB, unlike your node's";
export const CGROUPS = "podproof's node lacks your node's cgroups";
export const OUTSIDE = 'The node reaches nothing outside its cluster';

const ROUTINE = [IS_A_PATH, JOINING, REACHING, VERBOSITY, THROUGH_PROXY];

export function overrideOf(setting: string, reason: string, missing?: string[]): Override {
  return { setting, reason, ...(ROUTINE.includes(reason) && { routine: true }), ...(missing && { missing }) };
}
