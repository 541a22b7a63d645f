import { inspect } from 'node:util';
import { stringify } from 'yaml';
import type { PodTrace } from '../../recording/history/pod-trace.ts';
import { historyOf } from '../../recording/history/history.ts';
import { INVARIANTS } from '../../judge/invariants/invariants.ts';
import { seconds } from '../../recording/explain.ts';
import type { Entry } from '../../recording/entry.ts';
import { entriesOf } from '../../recording/recording.ts';
import { fenced } from '../formats/summary.ts';
import { WITNESS } from '../../spec/scenarios/shared-node-fault.ts';
import { type Scenario, scenarioInWords } from '../../spec/scenarios/scenario.ts';
import { manifestOf } from '../../spec/scenarios/shapes.ts';
import { CONFIRMATIONS, type Exploration, type Finding } from './findings.ts';
import { SEEN_ONCE } from './results.ts';
import { versionIn } from '../../agent/agent.ts';
import type { AgentReport } from '../../judge/results.ts';

const MAX_LINES = 80;

/** A draft in Markdown, under the headings of Kubernetes' own form. */
export function bugReportOf(
  finding: Finding,
  { agent, reference, provider }: Exploration,
  entries: Entry[],
  command: string,
): string {
  const { invariant, how, seen, scenario, control, once, knownSpec, upstream } = finding;
  const { holds, source } = INVARIANTS[invariant];
  const environment = [
    `${agent.label}, on podproof's ${provider} provider`,
    ...(reference ? [`${reference.label}: ${finding.reference}`] : []),
  ];
  return `${[
    `# ${invariant}: ${how}`,
    knownSpec
      ? `This looks like ${upstream}, which podproof has as \`${knownSpec}\`.`
      : 'A draft. Search for an earlier report before you file it.',
    '## What happened?',
    fenced(`${seen}.`),
    fenced(timelineOf(entries, once?.pod).join('\n')),
    '## What did you expect to happen?',
    `${holds} (${source}).`,
    '## How can we reproduce it?',
    scenarioInWords(scenario)
      .map((sentence) => `- ${sentence}.`)
      .join('\n'),
    once
      ? SEEN_ONCE
      : `It happened ${CONFIRMATIONS} times of ${CONFIRMATIONS}, each on a new node.${control ? ` It did not happen without ${lackOf(scenario)}.` : ''}`,
    fenced(command),
    `<details><summary>The pod</summary>\n\n${fenced(stringify(manifestOf('subject', scenario.shape)))}\n\n</details>`,
    '## Environment',
    fenced(environment.join('\n')),
  ].join('\n\n')}\n`;
}

/** What the control lacks. */
function lackOf({ script, faults }: Scenario): string {
  if (faults.length > 0) return faults.length > 1 ? 'the faults' : 'the fault';
  return script.length > 0 ? 'the actions' : "the pod's features";
}

function timelineOf(entries: Entry[], own?: string): string[] {
  const pod = historyOf(entries).pods.find(({ name }) => (own ? name === own : name !== WITNESS));
  const faults = entriesOf(entries, 'fault').filter(({ stage }) => stage !== 'landed');
  const lines = [...(pod ? linesOf(pod) : []), ...faults.map(({ t, name, stage }): Line => [t, `fault ${stage}: ${name}`])];
  const first = lines.sort(([a], [b]) => a - b)[0]?.[0] ?? 0;
  return lines.slice(0, MAX_LINES).map(([t, text]) => `${seconds(t - first).padStart(7)}  ${text}`);
}

type Line = [t: number, text: string];

function linesOf({ criCalls: calls, states, requests }: PodTrace): Line[] {
  const changes = calls.filter(({ method, rule }) => rule !== undefined || !/Status|List|Stats|ExecSync/.test(method));
  const shown = states.map(({ t, event, pod: { status } }): Line => {
    const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
    const words = containers.map(
      ({ name, state = {}, ready }) => `${name} ${Object.keys(state).join()}${ready ? ' and ready' : ''}`,
    );
    return [t, `API: ${event === 'DELETED' ? 'gone' : [status?.phase, ...words].join(', ')}`];
  });
  return [
    ...requests.map(({ t, verb }): Line => [t, `${verb} the pod`]),
    ...changes.map(({ began, method, container, outcome }): Line => [
      began,
      `${[method, container].join(' ').trim()}: ${outcome?.code ?? 'no answer'}`,
    ]),
    ...shown.filter(([, text], index) => text !== shown[index - 1]?.[1]),
  ];
}

/** The text of a spec that `podproof run` takes. */
export function specFileOf({ id, invariant, how, scenario, control }: Finding, { kubelet, runtime }: AgentReport): string {
  // A build of the user's is named by its path, since the release of its version is another program.
  const affected = { kubelet: kubelet.asked, runtime: `${versionIn(runtime.asked) ? `${runtime.name}@` : ''}${runtime.asked}` };
  const terms = { id, invariant, how, scenario, ...(control && { control }), affected };
  return [
    ...scenarioInWords(scenario).map((sentence) => `// ${sentence}.`),
    "import { scenarioSpec } from 'podproof';",
    '',
    `export default scenarioSpec(${inspect(terms, { depth: null, breakLength: 100 })});`,
    '',
  ].join('\n');
}
