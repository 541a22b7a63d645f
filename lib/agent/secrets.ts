// Finds what may be a credential in the files of a profile, so that it is hidden wherever a program repeats it.
import type { NodeConfig } from './agent.ts';
import { containerdShape, defaultHandlers } from './known/containerd.ts';
import { KUBELET_CONFIG_SHAPE, siftFlags } from './known/kubelet.ts';
import { isTable, sift } from './known/sift.ts';
import { tomlIn, yamlIn } from './user-files.ts';

/** A shorter word would also be hidden where it is no secret. */
const SHORTEST_HIDDEN = 6;
/** What is handed to another program, or to a server, has no fixed names. */
const HANDED_ON = /^(args|env|annotations|headers?|auths?|options)$/i;

const NAME = String.raw`(?:token|passw(?:or)?d|secret|\bauth|authorization|(?:api|access|secret|private)[_-]?key|key-data)`;
const QUOTE = String.raw`\\?["']?`;
/** To its closing quote, or else one word. */
const VALUE = String.raw`(?<=")[^"\\\n]+(?:\\.[^"\\\n]*)*|(?<=')[^'\n]+|[^\s"'\\,[\]{}|>][^\s"'\\,\]}]*`;

/** In each, the first group goes before the credential, and the second is the credential. */
const SHAPES = [
  String.raw`(\b(?:Bearer|Basic) )([\w.~+/=-]{6,})`,
  String.raw`(${NAME}${QUOTE}[ \t]{0,20}[:=][ \t[]{0,20}${QUOTE})(${VALUE})`,
  String.raw`(--[\w-]{0,40}${NAME}(?:["'],\s{0,40}["']|[ \t]))((?!--)[^\s"']+)`,
  String.raw`(name"?: {0,4}"?\w{0,40}(?:${NAME}|key)\w{0,40}"?,?\s{0,40}"?value"?: {0,4}["']?)(${VALUE})`,
  String.raw`(://[^/\s:@]{0,200}:)((?!\d+/)[^\s@]{1,500})(?=@)`,
  String.raw`(PRIVATE KEY-----\s{1,4})([A-Za-z0-9+/=\s]+)(?=-----END)`,
].map((shape) => new RegExp(shape, 'gi'));

/** A setting such as `--anonymous-auth=false` or `token = "/etc/token"`, or a script's `TOKEN=$1`, is named like a credential, and holds none. */
function isSecret(value: string): boolean {
  return !/^(true|false|null|\/[\w./-]*[./][\w-]*|[$`].*)$/i.test(value);
}

/** The words of a text that are named or shaped like credentials. */
export function secretsIn(text: string): string[] {
  const values = SHAPES.flatMap((shape) => [...text.matchAll(shape)].map(([, , value]) => value!)).filter(isSecret);
  return values.flatMap((value) => value.split(/\s+/)).filter((word) => word.length >= SHORTEST_HIDDEN && word !== 'Bearer');
}

/** Those, and whatever a file of a known format hands on. */
export function secretsOfFile(path: string, text: string): string[] {
  const handedOn = (value: unknown): string[] =>
    Object.entries(isTable(value) || Array.isArray(value) ? value : {}).flatMap(([key, part]) =>
      HANDED_ON.test(key) ? unusualWordsIn(part) : handedOn(part),
    );
  try {
    const parsed = /\.(json|ya?ml|conf|conflist)$/.test(path)
      ? yamlIn(text, 'failsafe').value
      : path.endsWith('.toml') && tomlIn(text);
    return [...secretsIn(text), ...handedOn(parsed)];
  } catch {
    // The program that reads it says what is wrong with it.
    return secretsIn(text);
  }
}

/** The values of the settings that podproof does not know. Both programs log their settings as they start. */
export function secretsOfSettings({
  flags = [],
  kubelet,
  dropIns = {},
  containerd,
  imports = {},
}: Partial<NodeConfig>): string[] {
  const ofContainerd = [containerd ?? {}, ...Object.values(imports)];
  const sifted = [
    siftFlags(flags),
    ...[kubelet ?? {}, ...Object.values(dropIns)].map((file) => sift(file, KUBELET_CONFIG_SHAPE, '')),
    ...ofContainerd.map((file) => sift(file, containerdShape(defaultHandlers(ofContainerd)), '')),
  ];
  return [...flags.flatMap(secretsIn), ...sifted.flatMap(({ unknown }) => unknown.flatMap(({ value }) => unusualWordsIn(value)))];
}

/** To hide a path or a plain word would spoil the lines by which a bug is known. */
function unusualWordsIn(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(unusualWordsIn);
  const words = typeof value === 'string' ? value.split(/[\s,]+/).map((word) => word.replace(/^[\w.-]+=(?=[^=])/, '')) : [];
  return words.filter(
    (word) =>
      word.length >= 8 &&
      isSecret(word) &&
      !/^(-{0,2}[A-Za-z]?[a-z_-]{1,15}|--[a-z-]+|\/[\w./:-]*|(\w{1,9}=)?\d{1,7}[a-z]?)$/.test(word),
  );
}

/** Hides these words wherever a program repeats them. */
export function concealer(secrets: string[]): (text: string) => string {
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
}
