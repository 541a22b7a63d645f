import type { Element } from 'xast';
import { toXml } from 'xast-util-to-xml';
import { x } from 'xastscript';
import { headlineOf } from '../headline.ts';
import { outcomeOf } from '../../judge/verdict/policy.ts';
import type { AgentReport, Run, SpecResult } from '../../judge/results.ts';
import { printable, printableLine } from '../printable.ts';
import { explanationText, nameOf, summaryOf, titleOf } from '../wording.ts';

/** JUnit has no word for a known failure, and test runners commonly report one as skipped. */
const ELEMENT_OF = { fail: 'failure', inconclusive: 'error', known: 'skipped', skipped: 'skipped' } as const;

/** Fits junit-10.xsd of Jenkins's xUnit plugin. Each suite also fits Maven Surefire's schema, whose root it is. */
export function junitXml(run: Run): string {
  return document([runSuite(run, `podproof ${run.command}`, `podproof.${run.command}`)]);
}

/** A suite for each run, with a class name of its own, since CI servers fold tests of one name together. */
export function mergedJunitXml(runs: { name: string; run: Run }[], problems: string[]): string {
  const suites = runs.map(({ name, run }) =>
    runSuite(run, `${name}: ${titleOf(run)}`, `podproof.${run.command}.${name.replaceAll('.', '_')}`),
  );
  const unread = problems.map((message, index) =>
    errorCase(`input ${index + 1} is read`, 'podproof.report', 'unreadable', message),
  );
  return document(unread.length > 0 ? [...suites, suite({ name: 'podproof report' }, 0, unread)] : suites);
}

interface Suite {
  element: Element;
  cases: Element[];
  durationMs: number;
}

function runSuite(run: Run, name: string, classname: string): Suite {
  const cases = run.results.map((result) => testCase(run, result, classname));
  // Without it, a CI server would show the part that ran as a green whole.
  if (run.interrupted) cases.push(errorCase('the run reaches its end', classname, 'interrupted', headlineOf(run)));
  return suite({ name, timestamp: run.startedAt.slice(0, 19) }, run.durationMs, cases, [properties(run)]);
}

function suite(attributes: Record<string, string>, durationMs: number, cases: Element[], head: Element[] = []): Suite {
  const all = { ...attributes, ...totals(cases, durationMs), skipped: count(cases, 'skipped') };
  return { element: element('testsuite', all, ...head, ...cases), cases, durationMs };
}

function document(suites: Suite[]): string {
  const sum = totals(
    suites.flatMap(({ cases }) => cases),
    suites.reduce((total, { durationMs }) => total + durationMs, 0),
  );
  const root = element('testsuites', { name: 'podproof', ...sum }, ...suites.map((each) => each.element));
  // The library never escapes `>`, which XML forbids after `]]`.
  return `<?xml version="1.0" encoding="UTF-8"?>\n${toXml(root).replaceAll(']]>', ']]&gt;')}\n`;
}

function totals(cases: Element[], durationMs: number): Record<string, string | number> {
  return { tests: cases.length, failures: count(cases, 'failure'), errors: count(cases, 'error'), time: seconds(durationMs) };
}

function count(cases: Element[], name: string): number {
  return cases.filter(({ children }) => children.some((child) => 'name' in child && child.name === name)).length;
}

function errorCase(name: string, classname: string, type: string, message: string): Element {
  return element('testcase', { name, classname, time: 0 }, element('error', { type, message }));
}

function testCase(run: Run, result: SpecResult, classname: string): Element {
  const outcome = outcomeOf(result, run);
  const attributes = { name: nameOf(result), classname, time: seconds(result.durationMs) };
  const checks = result.checks.map(({ id, verdict, message }) => `${id} (${verdict}): ${message}`);
  const output = element('system-out', {}, [result.title, summaryOf(result), ...checks, ...result.notes].join('\n'));
  if (outcome === 'pass') return element('testcase', attributes, output);

  const name = ELEMENT_OF[outcome];
  // Surefire's `skipped` has no type.
  const facts = { ...(name !== 'skipped' && { type: outcome }), message: summaryOf(result) };
  const problem = element(name, facts, explanationText(result));
  return element('testcase', attributes, problem, output);
}

function properties({ provider, agent, reference }: Run): Element {
  const ofAgent = (name: string, report: AgentReport | null): Record<string, string | undefined> => ({
    [name]: report?.label,
    [`${name}.kubelet.sha256`]: report?.kubelet.sha256,
    [`${name}.runtime.sha256`]: report?.runtime.sha256,
  });
  const all = Object.entries<string | undefined>({ provider, ...ofAgent('agent', agent), ...ofAgent('reference', reference) });
  return element('properties', {}, ...all.flatMap(([name, value]) => (value ? [element('property', { name, value })] : [])));
}

/** Every text passes through here, since XML 1.0 cannot hold most control characters even as references. */
function element(name: string, attributes: Record<string, string | number>, ...children: (Element | string)[]): Element {
  const cleaned = Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, printableLine(String(value))]));
  return x(name, cleaned, children.map((child) => (typeof child === 'string' ? printable(child) : [child, '\n'])).flat());
}

/** The wall clock may have been set back during a run, and the schemas have no negative time. */
function seconds(milliseconds: number): string {
  return (Math.max(0, milliseconds) / 1000).toFixed(3);
}
