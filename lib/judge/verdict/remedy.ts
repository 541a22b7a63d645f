import semver, { type SemVer } from 'semver';
import type { AgentReport } from '../results.ts';

/** A release that cures a bug. */
export interface Upgrade {
  program: 'kubelet' | 'containerd' | 'control plane';
  /** The first release from which every later one has the fix. */
  to: string;
  /** The first patch with the fix in each older minor version that got it. */
  backports?: string[];
  /** In place of "Upgrade PROGRAM to VERSION or later.", where that is not the whole truth. */
  advice?: string;
}

interface Terms {
  upstream?: string;
  remedy: string;
  workaround?: { advice: string };
  upgrades?: Upgrade[];
}

/** With every upgrade, for a reader whose versions are not known. */
export function wholeRemedy(terms: Terms): string {
  return remedyWith(
    terms,
    (terms.upgrades ?? []).map((upgrade) => adviceOf(upgrade)),
  );
}

/** With, for each program, the first upgrade that still lies ahead of this agent. `failed` says that it has the bug. */
export function remedyFor(terms: Terms, agent: AgentReport, failed: boolean): string {
  const { upgrades = [] } = terms;
  const programs = [...new Set(upgrades.map(({ program }) => program))];
  const ahead = programs.flatMap((program) => upgrades.find((each) => each.program === program && isAhead(each, agent)) ?? []);
  const spent = failed && upgrades.length > 0 && ahead.length === 0;
  const advice = spent
    ? ["podproof knows of no release after this agent's that fixes the bug."]
    : ahead.map((upgrade) => adviceOf(upgrade, versionOf(upgrade.program, agent)));
  return remedyWith(terms, advice);
}

/** A spec that stands for no reported bug, as that of `latency`, has advice on where to look, and nothing to try. */
function remedyWith({ upstream, remedy, workaround }: Terms, upgrades: string[]): string {
  const untried = remedy && upstream ? `Not tried: ${remedy}` : remedy;
  return [...upgrades, workaround && `Tried on an affected release: ${workaround.advice}`, untried].filter(Boolean).join(' ');
}

function adviceOf({ program, to, backports = [], advice }: Upgrade, from?: SemVer): string {
  const ahead = backports.filter((release) => !from || semver.lt(from, release));
  const also = ahead.length > 0 ? ` Older minor versions have the fix from ${new Intl.ListFormat('en-GB').format(ahead)}.` : '';
  return advice ?? `Upgrade ${program === 'containerd' ? program : `the ${program}`} to ${to} or later.${also}`;
}

/** A program that gave no version may be any release. */
export function isAhead(upgrade: Upgrade, agent: AgentReport): boolean {
  return (upgrade.program !== 'containerd' || agent.runtime.name === 'containerd') && !hasFix(upgrade, agent);
}

/** Whether upstream's release of the agent's version has the fix. */
export function hasFix({ program, to, backports = [] }: Upgrade, agent: AgentReport): boolean {
  const [has, fix] = [versionOf(program, agent), semver.coerce(to)];
  return Boolean(has && fix && (semver.gte(has, fix) || backports.some((release) => semver.satisfies(has, `~${release}`))));
}

/** A vendor's suffix is ignored, and a pre-release comes before its release. Undefined for a build with no stamp. */
export function versionOf(program: Upgrade['program'], { kubelet, runtime, controlPlane }: AgentReport): SemVer | undefined {
  const ofRuntime = runtime.name === 'containerd' ? runtime.version : undefined;
  const given = { kubelet: kubelet.version, containerd: ofRuntime, 'control plane': controlPlane }[program] ?? '';
  const version = semver.coerce(given, { includePrerelease: /^v?[\d.]+-(alpha|beta|rc)/.test(given) });
  return version && version.major > 0 ? version : undefined;
}
