import { inspect } from 'node:util';
import { versionIn } from '../agent/agent.ts';
import type { AgentReport } from '../results/schema.ts';
import { scenarioInWords } from '../scenarios/scenario.ts';
import type { Finding } from './findings.ts';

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
