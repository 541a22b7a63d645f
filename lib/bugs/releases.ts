// Which releases have a bug. This goes by version, and is never a verdict.
import semver from 'semver';
import type { Bug, Program } from './bug.ts';

/** Each as `1.30.3` or `1.30`. A runtime that is known only by its name has the version `*`. */
export type Versions = Partial<Record<Program | 'cri-o', string>>;

export type Standing = 'has' | 'lacks' | 'unknown';

const RUNTIMES = ['containerd', 'docker', 'cri-o'] as const;

/** Without a `v` or a vendor's suffix. */
export function releaseIn(text: string): string | undefined {
  return /(?<![\d.])\d{1,4}\.\d{1,4}(\.\d{1,4})?(?!\.?\d)/.exec(text)?.[0].split('.').map(Number).join('.');
}

/** Of `containerd@1.7.24`, `containerd://1.7.24`, `docker` and the like. */
export function runtimeIn(text: string): Versions | undefined {
  const name = RUNTIMES.find((each) => text.toLowerCase().replace('crio', 'cri-o').startsWith(each));
  return name && { [name]: releaseIn(text) ?? '*' };
}

export function standingOf({ has }: Pick<Bug, 'has'>, versions: Versions): Standing {
  const isOtherRuntime = (program: string): boolean =>
    RUNTIMES.some((each) => each === program) && RUNTIMES.some((each) => versions[each]);
  const within = (program: Program, range: string): Standing => {
    // A control plane is seldom far ahead of its kubelets.
    const version = versions[program] ?? (program === 'control plane' ? versions.kubelet : undefined);
    if (version === undefined)
      return isOtherRuntime(program) ? 'lacks' : range === '*' && program === 'kubelet' ? 'has' : 'unknown';
    if (range === '*') return 'has';
    if (semver.valid(version)) return semver.satisfies(version, range) ? 'has' : 'lacks';
    const [first, last] = version === '*' ? ['0.0.0', '99.0.0'] : [`${version}.0`, `${version}.999`];
    if (!semver.intersects(`${first} - ${last}`, range)) return 'lacks';
    return semver.subset(`${first} - ${last}`, range) ? 'has' : 'unknown';
  };
  const each = has.map((ranges) => Object.entries(ranges).map(([program, range]) => within(program as Program, range)));
  if (each.some((all) => all.every((standing) => standing === 'has'))) return 'has';
  return each.every((all) => all.includes('lacks')) ? 'lacks' : 'unknown';
}

/** How well it is known that a release has the bug. One that is `assumed` is taken to be like the nearest that was run. */
export function basisOf({ ran, fixedIn }: Bug, versions: Versions): 'run' | 'between runs' | 'read upstream' | 'assumed' {
  const version = semver.coerce(versions[ran.program] ?? (ran.program === 'control plane' ? versions.kubelet : undefined));
  if (!version) return 'assumed';
  if (ran.with.includes(version.version)) return 'run';
  const all = semver.sort([...ran.with, ...ran.without]);
  const around = [all.findLast((each) => semver.lt(each, version)), all.find((each) => semver.gt(each, version))];
  const [before, after] = around.map((each) => ran.with.includes(each ?? ''));
  if (before && after) return 'between runs';
  return before && fixedIn[ran.program] ? 'read upstream' : 'assumed';
}

export function rangesOf({ has }: Bug): string {
  const words = (program: string, range: string): string => {
    const spans = range.split(' || ').map((span) => span.replace('>=', 'from ').replace(' <', ' until ').replace('<', 'before '));
    return range === '*' ? `any ${program}` : `${program} ${spans.join(', ')}`;
  };
  return has
    .map((ranges) =>
      Object.entries(ranges)
        .map(([program, range]) => words(program, range))
        .join(', with '),
    )
    .join('; or ');
}

/** Such as `It showed on kubelet 1.29.4 to 1.30.3, and not on 1.25.3, 1.31.4 to 1.36.3`. */
export function runsOf({ ran }: Bug): string {
  const all = semver.sort([...ran.with, ...ran.without]);
  const spans = (chosen: string[]): string =>
    all
      .map((release, index) => {
        const [before, itself, after] = [-1, 0, 1].map((step) => chosen.includes(all[index + step] ?? ''));
        return !itself || (before && after) ? '' : after ? `${release} to ` : `${release}, `;
      })
      .join('')
      .slice(0, -2);
  return `It showed on ${ran.program} ${spans(ran.with)}${ran.without.length > 0 ? `, and not on ${spans(ran.without)}` : ''}`;
}
