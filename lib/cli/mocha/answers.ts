// Puts the engine's verdicts into mocha's terms. Nothing here decides one.
import { join, resolve } from 'node:path';
import { printable } from '../../report/printable.ts';
import { REPORT_FILES } from '../../report/store/files.ts';
import { explanationOf } from '../../report/wording.ts';
import { failedChecks } from '../../judge/result-queries.ts';
import type { CheckResult, Run } from '../../judge/results.ts';
import { exitCodeOfAll, outcomeOf } from '../../judge/verdict/policy.ts';
import { type Answer, troubleAnswer } from '../../spec/mocha/messages.ts';

/** `run` holds the one spec of `file`, and its reports are in `dir`. */
export function answerForSpec(run: Run, file: string, dir: string): Answer {
  const result = run.results[0]!;
  const outcome = outcomeOf(result, run);
  if (outcome === 'pass') return { state: 'passed' };
  if (outcome === 'known' || outcome === 'skipped') return { state: 'pending' };

  const failed = failedChecks(result.checks);
  const facts = [...explanationOf(result), ['report', join(dir, REPORT_FILES.html)]];
  const headline = `${result.spec} ${outcome === 'fail' ? 'fails' : 'could not be judged'} on ${run.agent?.label}.`;
  const message = printable([headline, ...facts.map(([label, text]) => `${label}: ${text}`)].join('\n'));
  // A standing check has no line, and the top frame is where an editor takes the reader.
  const located = failed.filter(({ location }) => location !== undefined);
  const [first] = [...located, ...failed];
  return {
    state: 'failed',
    failure: {
      name: outcome === 'fail' ? 'AssertionError' : 'Inconclusive',
      message,
      frames: located.length > 0 ? located.map((check) => frameOf(check, file)) : [`${result.spec} (${file}:1:1)`],
      ...(first && { expected: printable(first.expected), actual: printable(first.seen) }),
    },
  };
}

/** For runs of which no test failed. Each test may be pending with good reason, and yet the whole be no pass. */
export function answerForAll(runs: Run[]): Answer {
  const [first] = runs;
  if (!first) return { state: 'passed' };
  const interrupted = runs.some((run) => run.interrupted);
  if (exitCodeOfAll([{ ...first, interrupted, results: runs.flatMap(({ results }) => results) }]) === 0)
    return { state: 'passed' };
  return troubleAnswer(
    interrupted ? 'The run was interrupted.' : `Nothing was judged: every spec was skipped on ${first.agent?.label}.`,
  );
}

/** A location's path starts from the working folder or, in the catalogue, from podproof's package. */
function frameOf({ id, location = '' }: CheckResult, file: string): string {
  const [, path = file, line = '1'] = /^(.+):(\d+)$/.exec(location) ?? [];
  return `${id} (${file.endsWith(`/${path}`) ? file : resolve(path)}:${line}:1)`;
}
