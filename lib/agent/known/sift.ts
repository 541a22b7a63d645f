// Parts a node's settings into those that podproof knows, and the rest.
import { DURATION, type FileKind, PATH, type Shape, SWITCH } from './shape.ts';

/** A key with other characters may itself be a credential. */
const WORDS = /^-{0,2}[A-Za-z]{1,40}([_-][a-z]{1,20}){0,8}$/;
const CREDENTIAL = /(token|passw(or)?d|secret)$/i;
/** The programs that containerd and runc find on the PATH, and an import or a folder that is named from its file's own. */
const RELATIVE_PATH = /^(\.{1,2}\/){0,4}(\d{1,3}|[a-z*]{1,20}\d?)([./_-](\d{1,3}|[a-z*]{1,20}\d?)){0,10}$/;

export interface Reference {
  kind: FileKind;
  path: string;
}

export interface Sifted {
  /** Undefined if nothing is. */
  kept: unknown;
  /** What may bear on pods and may be a credential, by its name. */
  unknown: { name: string; value: unknown }[];
  /** The names of what the test node would not use. */
  unused: string[];
  references: Reference[];
}

export interface Rulings {
  /** Names of settings that the user vouches for. */
  trusted?: string[];
  /** Whether a setting that names this file must go, since the file does. */
  isWithheld?: (reference: Reference) => boolean;
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isFileName(value: unknown): value is string {
  return typeof value === 'string' && (PATH.test(value) || RELATIVE_PATH.test(value));
}

/** `name` leads the names of its settings, as `kubelet` does in `kubelet.maxPods`. */
export function sift(given: unknown, whole: Shape, name: string, { trusted = [], isWithheld }: Rulings = {}): Sifted {
  const found: Omit<Sifted, 'kept'> = { unknown: [], unused: [], references: [] };
  let losses = 0;

  const doubted = (value: unknown, name: string): unknown => {
    if (trusted.includes(name) || isEmpty(value)) return value;
    losses++;
    if (CREDENTIAL.test(name)) found.unused.push(name);
    else found.unknown.push({ name, value });
    return undefined;
  };

  const walk = (value: unknown, shape: Shape, name: string): unknown => {
    if (shape === 'unused') return void (isEmpty(value) || found.unused.push(name));
    if (value === null || value === '') return value;
    if (shape instanceof RegExp)
      return typeof value !== 'object' && shape.test(`${value as string}`) ? value : doubted(value, name);
    if ('standIn' in shape) return typeof value === 'string' ? shape.standIn : doubted(value, name);
    if ('file' in shape) {
      if (!isFileName(value)) return doubted(value, name);
      const reference = { kind: shape.file, path: value };
      found.references.push(reference);
      return isWithheld?.(reference) ? void losses++ : value;
    }
    if ('list' in shape) {
      if (!Array.isArray(value)) return doubted(value, name);
      // What is left of a hook or a mount would mean something else, so an item is kept whole or not at all.
      return value.flatMap((item) => {
        const before = losses;
        const kept = walk(item, shape.list, name);
        return losses === before ? [kept] : [];
      });
    }
    if (!isTable(value)) return doubted(value, name);
    const entries = Object.entries(value).map(([key, part]): [string, unknown] => {
      const isWords = WORDS.test(key);
      const known = fieldOf(shape.fields, key);
      const other = shape.others?.[0].test(key) ? shape.others[1] : undefined;
      if (known ?? other)
        return [key, walk(part, known ?? other!, joined(name, known || isWords || other !== 'unused' ? key : '*'))];
      if (!isWords) return [key, doubted({ [key]: part }, joined(name, '*')) && part];
      // It may be a setting of a later release.
      return [key, isPlainly(part) ? part : doubted(part, joined(name, key))];
    });
    return Object.fromEntries(entries.filter(([, part]) => part !== undefined));
  };
  return { kept: walk(given, whole, name), ...found };
}

/** Go matches keys in any case of letters. */
function fieldOf(fields: Record<string, Shape>, key: string): Shape | undefined {
  return Object.entries(fields).find(([field]) => field.toLowerCase() === key.toLowerCase())?.[1];
}

function joined(name: string, key: string): string {
  return name === '' ? key : `${name}.${key}`;
}

function isPlainly(value: unknown): boolean {
  return (
    typeof value === 'boolean' ||
    (typeof value === 'string' && (SWITCH.test(value) || (DURATION.test(value) && /\D$/.test(value))))
  );
}

function isEmpty(value: unknown): boolean {
  if (isTable(value)) return Object.keys(value).length === 0 && !(value instanceof Date);
  if (Array.isArray(value)) return value.length === 0;
  return [null, '', false, 0, 0n].includes(value as string);
}
