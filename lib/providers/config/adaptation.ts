import { isDeepStrictEqual } from 'node:util';
import { deleteProperty, getProperty, setProperty } from 'dot-prop';
import type { NodeConfig } from '../../agent/agent.ts';
import { isTable } from '../../agent/known/sift.ts';
import type { Override } from '../../judge/results.ts';
import { objectionToPaths } from './paths.ts';
import { LEFT_OUT, MAY_BE_SECRET, overrideOf } from './reasons.ts';

export type Table = Record<string, unknown>;

/** By its name, or by a password in an address. */
export function isCredential(key: string, value: unknown): boolean {
  const isNamedSo = /(token|passw(or)?d|secret|^env)$/i.test(key);
  return [value].flat().some((each) => typeof each === 'string' && (isNamedSo || /:\/\/[^/\s]{1,500}@/.test(each)));
}

/** Each value that is no table, with its keys. */
export function leavesOf(table: Table, path: string[] = []): [string[], unknown][] {
  return Object.entries(table).flatMap(([key, value]): [string[], unknown][] =>
    isTable(value) ? leavesOf(value, [...path, key]) : [[[...path, key], value]],
  );
}

/** Go's zero values, with which kubeadm and `containerd config default` ask for the default. */
export function isUnset(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).every(isUnset);
  return [undefined, null, '', 0, 0n, '0', '0s'].includes(value as string);
}

export function valueAt(table: Table, path: string[]): unknown {
  return getProperty(table, path);
}

export function isLeftOut({ leaveOut = [] }: Partial<NodeConfig>, setting: string): boolean {
  return leaveOut.some((name) => `${setting}.`.startsWith(`${name}.`));
}

/** A copy of a user's configuration that podproof changes, with the account of what it changed. No value is in that account. */
export class Adaptation {
  readonly config: Table;
  private readonly reasons = new Map<string, { path: string[]; reason: string; missing?: string[] }>();

  constructor(
    private readonly program: string,
    private readonly given: Table,
  ) {
    this.config = structuredClone(given);
  }

  /** With no value, it takes the setting out. */
  override(path: string[], reason: string, value?: unknown, missing?: string[]): void {
    if (value === undefined) deleteProperty(this.config, path);
    else setProperty(this.config, path, structuredClone(value));
    // What was said of the settings within it no longer holds.
    const setting = [this.program, ...path].join('.');
    for (const earlier of this.reasons.keys()) if (earlier.startsWith(`${setting}.`)) this.reasons.delete(earlier);
    this.reasons.set(setting, { path, reason, missing });
  }

  /** A path that the root lacks would lead nowhere, or natively into the host's own files. */
  dropWhatCannotStay(user: Partial<NodeConfig> = {}): void {
    for (const [path, value] of leavesOf(this.config)) {
      const setting = [this.program, ...path].join('.');
      const objection = objectionToPaths(path, value, user);
      if (isLeftOut(user, setting)) this.override(path, LEFT_OUT);
      else if (objection) this.override(path, objection.reason, objection.rest, objection.missing);
      else if (isCredential(path.at(-1)!, value)) this.override(path, MAY_BE_SECRET);
    }
  }

  /** The user's settings that podproof has left as they were. */
  kept(final: Table = this.config): [string[], unknown][] {
    return leavesOf(this.given).filter(([path, value]) => isDeepStrictEqual(value, valueAt(final, path)));
  }

  /** `final` is the configuration as it is written, if more was done to it. */
  overrides(final: Table = this.config): Override[] {
    return [...this.reasons].flatMap(([setting, { path, reason, missing }]) => {
      const [before, after] = [valueAt(this.given, path), valueAt(final, path)];
      const same = isUnset(before) || isDeepStrictEqual(before, after) || (before === false && after === undefined);
      return same ? [] : [overrideOf(setting, reason, missing)];
    });
  }
}
