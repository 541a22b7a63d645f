import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Findings, isSameFailure, readBaseline, updatedBaseline } from '../baseline/file.ts';
import { messageOf, UsageError } from '../errors.ts';
import { FINDINGS_FILE } from '../explore/findings.ts';
import { doubtOf, isKnown } from '../explore/grouping.ts';
import { readExploration } from '../explore/saved.ts';
import { baselineSentence } from '../report/changes.ts';
import { headlineOf } from '../report/headline.ts';
import { printableLine } from '../report/printable.ts';
import { failedChecks, failedIds } from '../results/failed-checks.ts';
import type { SpecResult } from '../results/schema.ts';
import { type Acceptance, heldIds, isJudgedWhole } from '../verdict/baseline.ts';
import { causesOf, OTHER_CAUSE } from '../verdict/causes.ts';
import { exitCodeOf, missedSpecs, ran } from '../verdict/policy.ts';
import { judgeAgain } from '../verdict/saved.ts';
import { readOneRun } from './saved.ts';
import { underInvariants } from './saved-invariants.ts';

/**
 * Writes a run's failed checks into a baseline. Gives 3 if some spec was not judged whole, since nothing of it is accepted, and
 * otherwise what the run gives under that baseline.
 */
export async function baseline(dirs: string[], { out }: { out: string }): Promise<number> {
  if (dirs.every((dir) => existsSync(join(dir, FINDINGS_FILE)))) return acceptFindings(dirs, out);
  const run = await underInvariants(await readOneRun(dirs));
  const judged = run.results.filter(isJudgedWhole);
  const failuresOf = (result: SpecResult): Acceptance[] =>
    failedChecks(result.checks).flatMap((check) =>
      causesOf(result, check).map((cause) => ({ spec: result.spec, check: check.id, cause })),
    );
  const isGone = (entry: Acceptance): boolean => {
    const result = judged.find(({ spec }) => spec === entry.spec);
    const wasJudged = result && [...heldIds(result), ...failedIds(result.checks)].includes(entry.check);
    return wasJudged === true && !failuresOf(result).some((failure) => isSameFailure(failure, entry));
  };
  const knownOf = (result: SpecResult): string[] =>
    result.verdict === 'known' ? failuresOf(result).flatMap(({ spec, check, cause }) => (cause === spec ? check : [])) : [];
  const changes = await update(out, {
    // A known failure needs an entry only where it counts.
    failing: judged.filter(({ verdict }) => verdict === 'fail' || run.strict).flatMap(failuresOf),
    isGone,
    known: Object.fromEntries(judged.map((result) => [result.spec, knownOf(result)])),
    ran: run.results.filter(ran).map(({ spec }) => spec),
  });
  const unjudged = run.results.filter((result) => ran(result) && !isJudgedWhole(result));
  const gated = judgeAgain(run, { failOn: run.failOn, baseline: readBaseline(out) });
  const code = unjudged.length > 0 ? 3 : exitCodeOf(gated);
  const lines = [
    ...changes,
    ...unjudged.map(({ spec }) => `Not accepted: ${spec} was not judged whole. Run it again, without --keep.`),
    ...missedSpecs(gated).map((spec) => `Not accepted: ${spec} was asked for, and did not run.`),
    ...gated.results.flatMap((result) => {
      const sentence = result.baseline?.standing === 'accepted' ? undefined : baselineSentence(result);
      return sentence ? [`${result.spec}: ${sentence}`] : [];
    }),
    ...(code === 0 ? [] : [`The run is not green under this baseline. ${headlineOf(gated)}`]),
    `Wrote ${out}. Review it, and give it to podproof run as --baseline.`,
  ];
  for (const line of lines) console.log(printableLine(line));
  return code;
}

/** A search that did not come upon a bug says nothing of it, so no entry is removed. */
async function acceptFindings(dirs: string[], out: string): Promise<number> {
  const searches = await Promise.all(dirs.map(readExploration));
  const findings = searches.flatMap((each) => each.findings);
  const doubts = searches.flatMap((each) => doubtOf(each) ?? []);
  const checks = new Map(findings.filter((each) => !isKnown(each)).map(({ id, invariant }) => [id, invariant]));
  const changes = await update(out, {
    failing: [...checks].map(([spec, check]) => ({ spec, check })),
    isGone: () => false,
    ran: [],
  });
  for (const line of [...changes, ...doubts, `Wrote ${out}. Review it, and give it to podproof explore as --baseline.`])
    console.log(printableLine(line));
  return doubts.length > 0 ? 3 : 0;
}

/** Gives a line for each change. */
async function update(out: string, findings: Findings): Promise<string[]> {
  const { text, added, removed } = updatedBaseline(out, findings);
  try {
    await mkdir(dirname(out), { recursive: true });
    await writeFile(out, text);
  } catch (error) {
    throw new UsageError(`Cannot write the baseline to ${out}: ${messageOf(error)}`);
  }
  return [
    ...added.map((entry) => `Accepted: ${nameOf(entry)}`),
    ...removed.map((entry) => `Removed, as it no longer fails so: ${nameOf(entry)}`),
  ];
}

function nameOf({ spec, check, cause = spec }: Acceptance): string {
  if (cause === OTHER_CAUSE) return `${spec}, ${check}, for any cause but the spec's bug`;
  return cause === spec ? `${spec}, ${check}` : `${spec}, ${check}: ${cause}`;
}
