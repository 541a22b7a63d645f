// How each kind of a node's file is read, and written anew. No comment, and no byte of the original, comes through.
import { parse, stringify } from 'yaml';
import { ADDRESS } from '../../agent/known/shape.ts';
import { kubeletSettingsIn } from '../../agent/node-files.ts';
import { toToml } from '../../agent/toml.ts';
import { tomlIn } from '../../agent/user-files.ts';

export interface Format {
  read(text: string): unknown;
  write(value: unknown): string;
}

export const KUBELET: Format = {
  read: kubeletSettingsIn,
  write: (value) => stringify(value, { schema: 'yaml-1.1', lineWidth: 0 }),
};

export const TOML: Format = { read: tomlIn, write: (value) => toToml(value as object) };

/** A limit such as 2^64 - 1 is too large for JSON.parse, so it only checks the syntax. Its error would quote the file. */
export const JSON_FILE: Format = {
  read(text) {
    try {
      JSON.parse(text);
      return parse(text, { schema: 'json', intAsBigInt: true, uniqueKeys: false, logLevel: 'error' }) as unknown;
    } catch {
      throw new Error('It is not valid JSON.');
    }
  },
  write: (value) =>
    stringify(value, { schema: 'json', collectionStyle: 'flow', defaultStringType: 'QUOTE_DOUBLE', doubleQuotedAsJSON: true }),
};

/** Of a resolv.conf. The test node reaches none of them, and has no use for the domains that it searches. */
export function nameServersIn(text: string): string {
  const addresses = [...text.matchAll(/^nameserver[ \t]+(\S+)/gm)].map(([, address]) => address!);
  return addresses.flatMap((address) => (ADDRESS.test(address) ? `nameserver ${address}\n` : [])).join('');
}
