import { join } from 'node:path';
import { attachment, ContentType, type TestResult } from 'allure-js-commons';
import type { ReporterConfig } from 'allure-js-commons/sdk/reporter';
import AllureMochaReporter from 'allure-mocha';
import { AssertionError } from 'chai';
import Mocha from 'mocha';
import { Inconclusive } from '../../errors.ts';
import { allureFields, logAttachments } from './allure-result.ts';
import { stepTimes } from './allure-times.ts';
import type { Locate } from '../evidence/gather.ts';
import { printableLine } from '../printable.ts';
import { summaryOf } from '../wording.ts';
import { outcomeOf, type Policy } from '../../judge/verdict/policy.ts';
import type { SpecResult } from '../../judge/results.ts';

export interface PendingTest {
  /** Unique within the run: Allure takes tests of one title for retries of each other. */
  title: string;
  /** The folder of its run. A saved run may come from anywhere, and says itself where each file is. */
  dir: string | Locate;
  /** In place of the options' policy. */
  policy?: Policy;
  /** Such as the provider and the agent. */
  parameters: Record<string, string>;
  /** Never rejects. */
  ended: Promise<{ result: SpecResult; endedAt: number }>;
}

export interface MochaRunOptions {
  /** A scratch folder outside the output folder, for `writeAllure` to read. */
  allureResultsDir: string;
  policy?: Policy;
}

/** Reports specs that are under way, side by side, as mocha tests with allure-mocha. Prints nothing. */
export async function runAsMochaTests(tests: PendingTest[], options: MochaRunOptions): Promise<void> {
  const { allureResultsDir } = options;
  // Mocha runs one test at a time, and allure-mocha writes each before the next begins.
  let currentFields: Partial<TestResult> = {};
  const beforeTestResultWrite = (written: TestResult): void => {
    // The steps that it has by now hold the attachments.
    Object.assign(written, currentFields, { steps: [...(currentFields.steps ?? []), ...written.steps] });
  };
  const reporterOptions: ReporterConfig = { resultsDir: allureResultsDir, listeners: [{ beforeTestResultWrite }] };
  // allure-mocha's types describe its CommonJS build, whose default export lies one level down.
  const reporter = AllureMochaReporter as unknown as Mocha.ReporterConstructor;
  const mocha = new Mocha({ reporter, reporterOptions, timeout: 0 });
  const suite = Mocha.Suite.create(mocha.suite, 'podproof');

  for (const { title, dir, parameters, ended, policy = options.policy } of tests) {
    const locate: Locate = typeof dir === 'string' ? (path) => join(dir, path) : dir;
    const test = new Mocha.Test(printableLine(title), async function (this: Mocha.Context) {
      const { result, endedAt } = await ended;
      currentFields = allureFields(result, { parameters, policy, endedAt, times: await stepTimes(result, locate) });
      for (const { name, content } of await logAttachments(result, locate, tests.length))
        await attachment(name, content, ContentType.TEXT);
      conclude(this, result, policy);
    });
    // allure-mocha throws on a test with no file.
    suite.addTest(Object.assign(test, { file: 'suites' }));
  }

  await new Promise((resolve) => leaveProcessErrorsAlone(mocha.run(resolve)));
  mocha.dispose();
  // An Allure test plan in the environment makes mocha pass over tests, whose specs run all the same.
  await Promise.all(tests.map(({ ended }) => ended));
}

function conclude(test: Mocha.Context, result: SpecResult, policy?: Policy): void {
  const outcome = outcomeOf(result, policy);
  if (outcome === 'fail') throw new AssertionError(summaryOf(result));
  if (outcome === 'inconclusive') throw new Inconclusive(summaryOf(result));
  if (outcome !== 'pass') test.skip();
}

/** Mocha would blame any stray error in the process on the test that happens to be waiting, and hide it from the harness. */
function leaveProcessErrorsAlone(runner: Mocha.Runner): void {
  const { uncaught, unhandled } = runner as unknown as Record<'uncaught' | 'unhandled', () => void>;
  process.off('uncaughtException', uncaught).off('unhandledRejection', unhandled);
}
