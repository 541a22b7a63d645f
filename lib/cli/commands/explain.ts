import didYouMean from 'didyoumean2';
import { BUGS, bugOf } from '../../bugs/catalogue.ts';
import { UsageError } from '../../errors.ts';
import { factLines, factsOf, stepsOf } from '../../report/bugs/facts.ts';
import { upstreamUrl } from '../../report/wording.ts';

export async function explain(id: string, { json }: { json?: boolean }): Promise<void> {
  const bug = bugOf(id);
  if (!bug) return explainCase(id, json);
  if (json) return console.log(JSON.stringify(bug, null, 2));
  const facts = factLines([...factsOf(bug), ['upstream', upstreamUrl(bug.upstream) ?? bug.upstream]]);
  const steps = stepsOf(bug);
  console.log(
    [`${bug.id}: ${bug.title}`, bug.story, facts.join('\n'), steps && `To see it, away from production:\n\n${steps}`]
      .filter(Boolean)
      .join('\n\n'),
  );
}

async function explainCase(id: string, json?: boolean): Promise<void> {
  const { loadCases } = await import('../../spec/catalogue/catalogue.ts');
  const cases = await loadCases();
  const found = cases.find((each) => each.id === id);
  if (!found) {
    const nearest = didYouMean(
      id,
      [...BUGS, ...cases].map((each) => each.id),
    );
    throw new UsageError(`There is no spec "${id}". ${nearest ? `Did you mean ${nearest}? ` : ''}podproof list shows them all.`);
  }
  const { title, case: { source } = {} } = found;
  console.log(
    json
      ? JSON.stringify({ id, title, source }, null, 2)
      : `${id}: ${title}\n\nIt is a case of the lifecycle suite. Kubernetes promises this at ${source}`,
  );
}
