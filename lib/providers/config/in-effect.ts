// Holds the user's settings against what the running programs say that they have.
import { isDeepStrictEqual } from 'node:util';
import { isFlagOf, partsOf } from '../../agent/known/kubelet.ts';
import type { ConfigurationReport } from '../../judge/results.ts';
import { isTable } from '../../agent/known/sift.ts';
import { isUnset, leavesOf, type Table, valueAt } from './adaptation.ts';

export type Effects = Pick<ConfigurationReport, 'confirmed' | 'notInEffect'>;

const UNIT_NS = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };

/** The keys that containerd renames as it migrates a file to its own version. */
const RENAMED: Record<string, string> = { sandbox_image: 'sandbox', bin_dir: 'bin_dirs', sandbox_mode: 'sandboxer' };
/** containerd repeats a runtime's options unread. These are the ones that runc's shim has. */
const RUNC_OPTIONS =
  /^(NoPivotRoot|NoNewKeyring|ShimCgroup|IoUid|IoGid|BinaryName|Root|CriuPath|SystemdCgroup|CriuImagePath|CriuWorkPath|TaskApi\w+)$/i;

function effectsOf(settings: [name: string, inEffect: boolean][]): Effects {
  const notInEffect = settings.flatMap(([name, inEffect]) => (inEffect ? [] : [name]));
  return { confirmed: settings.length - notInEffect.length, notInEffect };
}

/** `running` is the answer of `/configz`. */
export function compareWithRunning(theirs: Table, running: Table): Effects {
  const set = leavesOf(theirs).filter(([path, value]) => {
    // Go leaves out a field that is false, which cannot then be told from a misspelt one.
    const isUntold = isUnset(value) || (value === false && valueAt(running, path) === undefined);
    return !isUntold && !['kind', 'apiVersion'].includes(path[0]!);
  });
  return effectsOf(set.map(([path, value]) => [`kubelet.${path.join('.')}`, isSame(value, valueAt(running, path))]));
}

/** Of the flags that set a field. The kubelet does not start with a flag that it does not know. */
export function compareFlags(flags: string[], running: Table): Effects {
  const settings = [...new Map(flags.map(partsOf))].flatMap(([name, value]): [string, boolean][] => {
    const actual = Object.entries(running).find(([field]) => isFlagOf(field, name))?.[1];
    // A list of objects has a syntax of its own as a flag.
    if (actual === undefined || (Array.isArray(actual) && actual.some(isTable))) return [];
    const items = isTable(actual)
      ? Object.entries(actual).map((entry) => entry.join('='))
      : [actual].flat().map(String).join().split(',');
    const wanted = (value || (typeof actual === 'boolean' ? 'true' : '')).replaceAll('<', '=').split(',').filter(Boolean);
    return [
      [`kubelet --${name}`, wanted.every((item) => items.some((each) => isSame(each.toLowerCase(), item.trim().toLowerCase())))],
    ];
  });
  return effectsOf(settings);
}

/**
 * `dump` is from `containerd config dump`, and `defaults` from `containerd config default`. A migration moves a key to another
 * table, so a setting is looked for by its own key and its value. Of several files that set one key, the last counts.
 */
export function compareWithDump(theirs: [string[], unknown][], dump: Table, defaults: Table): Effects {
  const known = Object.keys(defaults.plugins ?? {});
  const running = leavesOf(dump).filter(([path]) => path[0] !== 'plugins' || known.includes(path[1]!));
  const isRead = (path: string[]): boolean =>
    path.at(-2) !== 'options' ||
    valueAt(dump, [...path.slice(0, -2), 'runtime_type']) !== 'io.containerd.runc.v2' ||
    RUNC_OPTIONS.test(path.at(-1)!);
  const values = new Map<string, unknown[]>();
  for (const [path, value] of running.filter(([path]) => isRead(path)))
    values.set(keyOf(path), [...(values.get(keyOf(path)) ?? []), value]);

  const settings = [...new Map(theirs.map(([path, value]) => [path.join('.'), { path, value }]))];
  return effectsOf(
    settings.flatMap(([name, { path, value }]): [string, boolean][] => {
      const found = values.get(keyOf(path)) ?? [];
      if (isUnset(value) || (value === false && found.length === 0) || ['version', 'imports'].includes(name)) return [];
      const holds = (each: unknown): boolean => [value].flat().every((item) => [each].flat().some((had) => isSame(had, item)));
      return [[`containerd.${name}`, found.some(holds)]];
    }),
  );
}

/** With the name of its runtime, if it is one's. */
function keyOf(path: string[]): string {
  const key = path.at(-1)!;
  const runtime = path.includes('runtimes') ? path[path.indexOf('runtimes') + 1] : '';
  return `${runtime} ${path.at(-2) === 'options'} ${RENAMED[key] ?? key.toLowerCase()}`;
}

function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(comparable(a), comparable(b));
}

/** The kubelet writes a duration of 2m as 2m0s, and in places as nanoseconds. */
function comparable(value: unknown): unknown {
  if (typeof value !== 'string' || !/^([\d.]+(ns|us|µs|ms|s|m|h))+$/.test(value)) return value;
  const parts = [...value.matchAll(/([\d.]+)([^\d.]+)/g)];
  return Math.round(parts.reduce((ns, [, amount, unit]) => ns + Number(amount) * UNIT_NS[unit as keyof typeof UNIT_NS], 0));
}
