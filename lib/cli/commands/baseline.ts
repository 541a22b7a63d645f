import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type BaselineUpdate, isSameFailure, readBaseline, updatedBaseline } from '../../report/store/baseline-file.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { baselineSentence } from '../../report/remarks.ts';
import { headlineOf } from '../../report/headline.ts';
import { printableLine } from '../../report/printable.ts';
import { failedChecks, failedIds } from '../../judge/result-queries.ts';
import type { SpecResult } from '../../judge/results.ts';
import { type Acceptance, heldIds, isJudgedWhole } from '../../judge/verdict/baseline.ts';
import { causesOf, OTHER_CAUSE } from '../../judge/verdict/causes.ts';
import { exitCodeOf, missedSpecs, ran } from '../../judge/verdict/policy.ts';
import { judgeAgain } from '../../judge/verdict/saved.ts';
import { readOneRun, readSearches, underInvariants } from './saved.ts';

/**
 * Writes a run's failed checks into a baseline. Gives 3 if some spec was not judged whole, since nothing of it is accepted, and
 * otherwise what the run gives under that baseline.
 */
export async function baseline(dirs: string[], { out }: { out: string }): Promise<number> {
  const searches = await readSearches(dirs);
  const run = searches ?? (await underInvariants(await readOneRun(dirs)));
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
    // A search that did not come upon a bug says nothing of it.
    isGone: (entry) => !searches && isGone(entry),
    known: searches ? undefined : Object.fromEntries(judged.map((result) => [result.spec, knownOf(result)])),
    ran: searches ? [] : run.results.filter(ran).map(({ spec }) => spec),
  });
  const unjudged = run.results.filter((result) => ran(result) && !isJudgedWhole(result));
  const gated = judgeAgain(run, { failOn: run.failOn, baseline: readBaseline(out) });
  const code = unjudged.length > 0 ? 3 : exitCodeOf(gated);
  const lines = [
    ...changes,
    ...unjudged.map(
      ({ spec, reason }) => (searches && reason) || `Not accepted: ${spec} was not judged whole. Run it again, without --keep.`,
    ),
    ...missedSpecs(gated).map((spec) => `Not accepted: ${spec} was asked for, and did not run.`),
    ...gated.results.flatMap((result) => {
      const sentence = result.baseline?.standing === 'accepted' ? undefined : baselineSentence(result);
      return sentence ? [`${result.spec}: ${sentence}`] : [];
    }),
    ...(code === 0 ? [] : [`The run is not green under this baseline. ${headlineOf(gated)}`]),
    `Wrote ${out}. Review it, and give it to podproof ${run.command} as --baseline.`,
  ];
  for (const line of lines) console.log(printableLine(line));
  return code;
}

/** Gives a line for each change. */
async function update(out: string, changes: BaselineUpdate): Promise<string[]> {
  const { text, added, removed } = updatedBaseline(out, changes);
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
