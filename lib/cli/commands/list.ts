import Table from 'cli-table3';
import { loadCases, loadCatalogue } from '../../spec/catalogue/catalogue.ts';
import type { ProofAgent } from '../../spec/spec.ts';
import { PLAIN_TABLE } from '../../report/formats/terminal.ts';

export async function list({ json }: { json?: boolean }): Promise<void> {
  const specs = (await loadCatalogue()).map(({ id, title, tags, upstream, proof: { affected, fixed, fails } }) => {
    return { id, title, tags, upstream, proof: { affected, fixed, fails } };
  });
  if (json) return console.log(JSON.stringify(specs, null, 2));

  const words = (agent: ProofAgent | null): string => (agent ? `${agent.kubelet} on ${agent.runtime}` : 'open');
  const table = new Table({ ...PLAIN_TABLE, head: ['SPEC', 'TAGS', 'AFFECTED', 'FIXED', 'UPSTREAM'] });
  table.push(
    ...specs.map(({ id, tags, proof, upstream }) => [id, tags.join(' '), words(proof.affected), words(proof.fixed), upstream]),
  );
  const cases = new Table({ ...PLAIN_TABLE, head: ['CASE (tag lifecycle)', 'PROMISE'] });
  cases.push(...(await loadCases()).map(({ id, title }) => [id, title]));
  console.log(`${table.toString()}\n\n${cases.toString()}`.replace(/ +$/gm, ''));
}
