import { mergeShards } from '../../judge/verdict/combine.ts';
import { ALLURE_FOLDER, isOfRound, jsonOf, REPORT_FILES } from './files.ts';
import { identityOf } from './grid.ts';
import type { SavedRun } from './saved-run.ts';

/** Makes one run of the shards of each, in the place of the first. The specs of a missing shard are inconclusive. */
export function joinShards<Saved extends SavedRun>(inputs: Saved[]): { saved: Saved[]; remarks: string[] } {
  const groups = new Map<unknown, Saved[]>();
  for (const input of inputs) {
    // Shards of one run were also dealt from the same specs, or the same seed.
    const key = input.run.shard ? JSON.stringify([identityOf(input.run), input.run.shard.plan, input.run.search?.seed]) : input;
    groups.set(key, [...(groups.get(key) ?? []), input]);
  }
  const remarks: string[] = [];
  const saved = [...groups.values()].map((group) => (group[0]!.run.shard ? joined(group, remarks) : group[0]!));
  return { saved, remarks };
}

function joined<Saved extends SavedRun>(group: Saved[], remarks: string[]): Saved {
  const first = group[0]!;
  const { plan } = first.run.shard!;
  const of = first.run.agent?.label ?? 'the proofs';
  const shards = plan.map((specs, place) => {
    const name = `Shard ${place + 1} of ${plan.length}`;
    const copies = group.filter(({ run }) => run.shard!.index === place + 1);
    const saved = copies.toSorted((a, b) => a.run.startedAt.localeCompare(b.run.startedAt)).at(-1);
    if (!saved) remarks.push(`${name} is missing for ${of}. It has ${specs.join(', ')}.`);
    if (copies.length > 1) remarks.push(`${name} was given ${copies.length} times for ${of}. The latest counts.`);
    return saved;
  });

  const run = mergeShards(
    plan,
    shards.map((saved) => saved?.run),
  );
  const files = shards.flatMap((saved, place) =>
    [...(saved?.files ?? [])].map(([path, source]): [string, string] => [joinedPath(path, place + 1), source]),
  );
  const ofFindings = shards.flatMap((saved) => {
    const own = run.results.filter((result) => saved?.run.results.includes(result)).flatMap((result) => result.files ?? []);
    return [...(saved?.files ?? [])].filter(([path]) => own.includes(path));
  });
  return { ...first, run, json: jsonOf(run), files: new Map([...files, ...ofFindings]) };
}

/** The rounds of two shards never have files of one name. */
function joinedPath(path: string, number: number): string {
  if (path === REPORT_FILES.allure) return `${ALLURE_FOLDER}/shard-${number}.html`;
  return isOfRound(path) ? path : `shard-${number}/${path}`;
}
