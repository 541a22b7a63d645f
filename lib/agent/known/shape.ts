// The language in which podproof lists the settings that it knows. A value that fits its shape cannot be a credential, whatever
// its key: it is a number, a switch, one of a few words, or the name of a file that the node has.

/** What a file that a setting names is to the node. podproof cannot read an `opaque` one. */
export type FileKind =
  | 'kubelet config'
  | 'kubelet drop-ins'
  | 'containerd imports'
  | 'runtime spec'
  | 'name servers'
  | 'program'
  | 'programs'
  | 'opaque'
  /** A folder, of which the setting's user takes what it needs. */
  | 'place';

export type Shape =
  /** Of a value that is no list and no table, as text. */
  | RegExp
  /** The test node would not use it. */
  | 'unused'
  | { list: Shape }
  | { fields: Fields; others?: [key: RegExp, value: Shape] }
  | { file: FileKind }
  /** Its words make no difference, so any text stands as this. */
  | { standIn: string };

export type Fields = Record<string, Shape>;

export const SWITCH = /^(true|false)$/i;
export const NUMBER = /^-?\d{1,20}(\.\d{1,20})?$/;
export const DURATION = /^-?(\d{1,20}|(\d{1,12}(\.\d{1,9})?(ns|us|µs|ms|s|m|h)){1,6})$/;
export const QUANTITY = /^\d{1,20}(\.\d{1,9})?([numkKMGTPE%]|[KMGTPE]i|[KMGT]B|e\d{1,2})?$/;
export const ADDRESS = /^(\d{1,3}(\.\d{1,3}){3}|([\da-f]{0,4}:){2,7}[\da-f]{0,4})(\/\d{1,3})?$/i;
export const PATH = /^\/[\w./@+*-]{0,250}$/;
export const SYSCTL = /^(kernel|net|fs|user)[./][a-z\d_./*-]{1,80}$/;
export const IMAGE =
  /^(?=.*[/:])[a-z\d][a-z\d.-]{0,200}(:\d{1,5})?(\/[a-z\d._-]{1,100}){0,8}(:\w[\w.-]{0,60})?(@sha256:[\da-f]{64})?$/;

export const list = (item: Shape): Shape => ({ list: item });
export const table = (fields: Fields): Shape => ({ fields });
export const map = (key: RegExp, value: Shape, fields: Fields = {}): Shape => ({ fields, others: [key, value] });
export const file = (kind: FileKind): Shape => ({ file: kind });

/** Each of these takes names with spaces between them. */
export function oneOf(words: string): RegExp {
  return new RegExp(`^(${words.trim().replaceAll('.', '\\.').split(/\s+/).join('|')})$`);
}

export function each(shape: Shape, names: string): Fields {
  return Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, shape]),
  );
}
