import { inspect } from 'node:util';
import type { AgentReport } from '../results/schema.ts';
import { scenarioInWords } from '../scenarios/scenario.ts';
import type { Finding } from './findings.ts';

/** The text of a spec that `podproof run` takes. */
export function specFileOf({ id, invariant, how, scenario, control }: Finding, { kubelet, runtime }: AgentReport): string {
  const affected = { kubelet: kubelet.version ?? kubelet.asked, runtime: `${runtime.name}@${runtime.version ?? runtime.asked}` };
  const terms = { id, invariant, how, scenario, ...(control && { control }), affected };
  return [
    ...scenarioInWords(scenario).map((sentence) => `// ${sentence}.`),
    "import { scenarioSpec } from 'podproof';",
    '',
    `export default scenarioSpec(${inspect(terms, { depth: null, breakLength: 100 })});`,
    '',
  ].join('\n');
}
