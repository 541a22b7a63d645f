import type { Element } from 'xast';
import { toXml } from 'xast-util-to-xml';
import { x } from 'xastscript';
import { headlineOf, outcomeOf } from '../results/outcome.ts';
import type { AgentReport, Run, SpecResult } from '../results/schema.ts';
import { printable, printableLine } from './printable.ts';
import { explanationText, nameOf, summaryOf } from './wording.ts';

/** JUnit has no word for a known failure, and test runners commonly report one as skipped. */
const ELEMENT_OF = { fail: 'failure', inconclusive: 'error', known: 'skipped', skipped: 'skipped' } as const;

/** Follows junit-10.xsd of Jenkins's xUnit plugin. */
export function junitXml(run: Run): string {
  const cases = run.results.map((result) => testCase(run, result));
  if (run.interrupted) {
    // Without it, a CI server would show the part that ran as a green whole.
    const error = element('error', { type: 'interrupted', message: headlineOf(run) });
    cases.push(element('testcase', { name: 'the run reaches its end', classname: `podproof.${run.command}`, time: 0 }, error));
  }

  const count = (name: string): number => cases.filter(({ children }) => children.some((c) => 'name' in c && c.name === name)).length;
  const totals = { tests: cases.length, failures: count('failure'), errors: count('error'), time: seconds(run.durationMs) };
  const suite = element(
    'testsuite',
    { name: `podproof ${run.command}`, ...totals, skipped: count('skipped'), timestamp: run.startedAt.slice(0, 19) },
    properties(run),
    ...cases,
  );
  // The library never escapes `>`, which XML forbids after `]]`.
  const xml = toXml(element('testsuites', { name: 'podproof', ...totals }, suite)).replaceAll(']]>', ']]&gt;');
  return `<?xml version="1.0" encoding="UTF-8"?>\n${xml}\n`;
}

function testCase(run: Run, result: SpecResult): Element {
  const outcome = outcomeOf(result, run.strict);
  const attributes = { name: nameOf(result), classname: `podproof.${run.command}`, time: seconds(result.durationMs) };
  const checks = result.checks.map(({ id, verdict, message }) => `${id} (${verdict}): ${message}`);
  const output = element('system-out', {}, [result.title, summaryOf(result), ...checks, ...result.notes].join('\n'));
  if (outcome === 'pass') return element('testcase', attributes, output);

  const problem = element(ELEMENT_OF[outcome], { type: outcome, message: summaryOf(result) }, explanationText(result));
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

function seconds(milliseconds: number): string {
  return (milliseconds / 1000).toFixed(3);
}
