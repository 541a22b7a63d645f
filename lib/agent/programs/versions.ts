import semver from 'semver';
import { UsageError } from '../../errors.ts';
import { PINS } from './catalogue.ts';
import type { PackageName } from './types.ts';

const OLDEST_KUBERNETES = '1.17.0';
const NUMBER = '(?:0|[1-9]\\d{0,5})';
/** A version becomes part of a path and of a URL, so nothing looser may pass. */
const VERSION = new RegExp(`^v?(${NUMBER}\\.${NUMBER}(?:\\.${NUMBER}(?:-(?:alpha|beta|rc)\\.${NUMBER})?)?)$`);

/** `1.30.3`, or the line `1.30`, from what a user wrote. */
export function parseVersion(name: PackageName, text: string): string {
  const version = VERSION.exec(text)?.[1];
  if (version === undefined) {
    const example = PINS[name].version;
    throw new UsageError(
      `${JSON.stringify(text.slice(0, 80))} is not a version of ${name}. ` +
        `Write one such as ${example}, or ${lineOf(example)} for the newest of that line.`,
    );
  }
  if (!isSupported(name, version)) {
    const cut = /^1\.[2-9]$/.test(version)
      ? ` If you wrote ${version}0 in a workflow, put it in quotes: YAML drops the zero.`
      : '';
    throw new UsageError(`kubernetes ${version} is too old. Use ${lineOf(OLDEST_KUBERNETES)} or later.${cut}`);
  }
  return version;
}

export function isSupported(name: PackageName, version: string): boolean {
  return name !== 'kubernetes' || semver.gte(`${lineOf(version)}.0`, OLDEST_KUBERNETES);
}

/** Whether a version that a source lists is a final release, such as `1.30.3`. */
export function isRelease(version: string): boolean {
  return /^\d+\.\d+\.\d+$/.test(version) && VERSION.test(version);
}

export function lineOf(version: string): string {
  return version.split('.').slice(0, 2).join('.');
}

export function isLine(version: string): boolean {
  return lineOf(version) === version;
}

/** `1.3` covers `1.3.7` and not `1.30.3`. A pre-release has to be named in full. */
export function covers(wanted: string, version: string): boolean {
  return version === wanted || (version.startsWith(`${wanted}.`) && !version.includes('-'));
}

export function oldestFirst(versions: Iterable<string>): string[] {
  return semver.sort([...new Set(versions)]);
}

export function newest(wanted: string, versions: string[]): string | undefined {
  return oldestFirst(versions.filter((version) => covers(wanted, version))).at(-1);
}

/** Up to two versions on either side of the wanted one. */
export function nearest(wanted: string, versions: string[]): string[] {
  const point = isLine(wanted) ? `${wanted}.0` : wanted;
  const others = oldestFirst(versions.filter((version) => !covers(wanted, version)));
  const older = others.filter((version) => semver.lt(version, point));
  return [...older.slice(-2), ...others.slice(older.length, older.length + 2)];
}
