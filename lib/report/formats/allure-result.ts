import { Stage, Status, type StepResult, type TestResult } from 'allure-js-commons';
import { messageOf } from '../../errors.ts';
import { outcomeOf, type Policy } from '../../judge/verdict/policy.ts';
import type { CheckResult, SpecResult, Verdict } from '../../judge/results.ts';
import { endOfFile } from '../../recording/file.ts';
import type { Locate } from '../evidence/gather.ts';
import { html } from '../html/markup.ts';
import { printable, printableLine } from '../printable.ts';
import { comparisonLabel, explanationText, isWantedFailure, summaryOf, upstreamUrl } from '../wording.ts';
import type { StepTimes } from './allure-times.ts';

/** The report is one file that holds every attachment, so a spec may add only so much to it. */
export const MAX_ATTACHED_LOG_BYTES = 256 * 1024;
const MAX_ATTACHED_LOGS = 12;
/** Shared evenly by the tests, of which a matrix has hundreds. */
export const MAX_ATTACHED_BYTES = 64 * 2 ** 20;

const STATUS_OF: Record<Verdict, Status> = {
  pass: Status.PASSED,
  fail: Status.FAILED,
  inconclusive: Status.BROKEN,
  known: Status.SKIPPED,
  skipped: Status.SKIPPED,
};

export interface AllureContext {
  parameters: Record<string, string>;
  policy?: Policy;
  /** Milliseconds since the epoch. */
  endedAt: number;
  times?: StepTimes;
}

/** What Allure shows of a result. Its times are the spec's own, not those of the mocha test that waited for it. */
export function allureFields(result: SpecResult, { parameters, policy, endedAt, times }: AllureContext): Partial<TestResult> {
  const { proof, comparison, upstream } = result;
  const outcome = outcomeOf(result, policy);
  const url = upstreamUrl(upstream);
  const own: Record<string, string> = proof ? { side: proof.role, agent: proof.agent.label, expects: proof.expects } : {};
  // Such as the comparison with the reference, which is made once the rounds are over.
  const atTheEnd = { start: endedAt, stop: endedAt };
  return {
    status: STATUS_OF[outcome],
    statusDetails: outcome === 'pass' ? {} : { message: printable(summaryOf(result)), trace: printable(explanationText(result)) },
    start: Math.round(endedAt - result.durationMs),
    stop: endedAt,
    // Allure reads `description` as Markdown, in which text would not stay text.
    descriptionHtml: html`<p>${result.story}</p>${proof?.holds && html`<p><strong>${summaryOf(result)}</strong></p>`}
      ${result.blame?.cause === 'other' ? html`<p>It fails, for another cause.</p>` : html`<p>Remedy: ${result.remedy}</p>`}${result.notes.map((note) => html`<p>Note: ${note}</p>`)}`
      .source,
    links: url ? [{ type: 'issue', name: upstream, url }] : [],
    parameters: [
      ...asParameters({ ...parameters, ...own, ...result.settings }),
      // Allure knows a test from run to run by its parameters, so one that varies is excluded from that.
      ...(comparison ? [{ name: 'comparison', value: comparisonLabel(result), excluded: true }] : []),
    ],
    steps: [
      ...result.faults.map(({ name, landed, evidence }, index) => ({
        ...step(`Fault: ${name}`, landed ? Status.PASSED : Status.BROKEN, {
          evidence: evidence ?? (landed ? 'landed' : 'did not land'),
        }),
        ...times?.faults[index],
      })),
      ...result.checks.map((check, index) => ({
        ...checkStep(result, check),
        ...(times?.checks[index] ?? (times?.checks.some(Boolean) && atTheEnd)),
      })),
    ],
  };
}

/** The ends of the logs of the rounds that did not pass, unless that is known. `tests` counts those of the whole report. */
export function logAttachments(result: SpecResult, locate: Locate, tests = 1): Promise<{ name: string; content: string }[]> {
  const rounds = result.verdict === 'known' && !result.proof ? [] : result.rounds;
  const paths = rounds.flatMap(({ verdict, logs }) => (verdict === 'pass' ? [] : logs)).slice(0, MAX_ATTACHED_LOGS);
  const kibibytes = Math.ceil(Math.min(MAX_ATTACHED_LOG_BYTES, MAX_ATTACHED_BYTES / tests / paths.length) / 1024);
  return Promise.all(
    paths.map(async (path) => ({
      name: printableLine(path),
      content: await endOfLog(locate, path, kibibytes).catch(
        (error: unknown) => `[This log could not be read: ${messageOf(error)}]`,
      ),
    })),
  );
}

async function endOfLog(locate: Locate, path: string, kibibytes: number): Promise<string> {
  const file = locate(path);
  if (file === undefined) throw new Error('it is missing');
  const { text, isWhole } = await endOfFile(file, kibibytes * 1024);
  return isWhole ? text : `[The last ${kibibytes} KiB. The whole log is ${path}.]\n${text}`;
}

function checkStep(result: SpecResult, check: CheckResult): StepResult {
  const { id, verdict, expected, seen } = check;
  return isWantedFailure(result, check)
    ? step(`Check: ${id} fails as expected`, Status.PASSED, { expected, seen })
    : step(`Check: ${id}`, STATUS_OF[verdict], { expected, seen });
}

function step(name: string, status: Status, facts: Record<string, string>): StepResult {
  const parameters = asParameters(facts);
  return { name: printableLine(name), status, statusDetails: {}, stage: Stage.FINISHED, parameters, steps: [], attachments: [] };
}

function asParameters(facts: Record<string, string>): TestResult['parameters'] {
  return Object.entries(facts).map(([name, value]) => ({ name: printableLine(name), value: printable(value) }));
}
