import { UsageError } from '../errors.ts';
import { loadSelection, type Selection } from '../spec/catalogue/catalogue.ts';
import { planShards, secondsOf } from '../runner/shards.ts';
import { readSavedRun } from '../report/store/saved-run.ts';
import { headlineOf } from '../report/headline.ts';
import { printableLine } from '../report/printable.ts';
import { exitCodeOf, unsettledIn } from '../judge/verdict/policy.ts';
import type { Run } from '../judge/results.ts';
import type { SelectionOptions } from './options.ts';
import type { Spec } from '../spec/spec.ts';

export interface Choice extends Selection, Pick<Run, 'shard'> {
  /** The run that `--rerun-failed` names. */
  earlier?: Run;
  /** Its specs that must run, whatever `--allow-skips` says. Some may be missing from `specs`, if the names leave them out. */
  owed?: string[];
  /** It counted a known failure as a failure, so this run does too. */
  strict?: boolean;
}

/** The specs that a command's other flags bring. They are played beside any that are named. */
export interface Added {
  specs: Spec[];
  /** With no name given, they are all that is played. */
  alone: boolean;
}

const NOTHING_ADDED: Added = { specs: [], alone: false };

/** The specs that the names and `--skip` give, narrowed by `--rerun-failed` and then by `--shard`. */
export async function chooseSpecs(
  command: Run['command'],
  names: string[],
  options: SelectionOptions,
  added: Added = NOTHING_ADDED,
): Promise<Choice> {
  const { specs: more, alone } = added;
  // One who names one of those by its id wants it alone.
  const tags = more.some(({ id }) => names.includes(id)) ? [] : [...new Set(more.flatMap((spec) => spec.tags))];
  let choice: Choice = await loadSelection(names.length > 0 || alone ? [...names, ...tags] : [], options.skip, more);
  if (options.rerunFailed !== undefined) {
    const earlier = await earlierRun(command, options.rerunFailed);
    const { owed, missed, strict } = unsettledIn({ ...earlier, strict: earlier.strict === true || options.strict });
    const again = [...owed, ...missed];
    const catalogued = idsOf(await loadSelection([], [], more));
    const unknown = again.filter((id) => !catalogued.includes(id));
    if (names.length === 0 && unknown.length > 0)
      throw new UsageError(`The catalogue has no spec ${unknown.join(', ')}, of ${options.rerunFailed}. Name its file again.`);
    choice = { ...narrowed(choice, again), required: again, earlier, owed, strict };
  }
  if (options.shard && (choice.specs.length > 0 || !choice.earlier)) {
    const { index, count } = options.shard;
    const seconds = new Map(choice.specs.map((spec) => [spec.id, secondsOf(spec)]));
    const plan = planShards(idsOf(choice), count, (id) => seconds.get(id)!);
    const elsewhere = plan.toSpliced(index - 1, 1).flat();
    const here = (ids: string[] = []): string[] => ids.filter((id) => !elsewhere.includes(id));
    choice = {
      ...narrowed(choice, plan[index - 1]!),
      required: here(choice.required),
      owed: here(choice.owed),
      shard: { index, plan },
    };
  }
  return choice;
}

/** The exit code, after saying so, if `--rerun-failed` leaves nothing to run. With no new evidence, it is the earlier run's. */
export function codeWithoutRerun({ earlier, specs, strict }: Choice, { rerunFailed }: SelectionOptions): number | undefined {
  if (!earlier || specs.length > 0) return undefined;
  const code = exitCodeOf({ ...earlier, strict });
  const stands = code === 0 ? '' : ` That run's exit code stands. ${headlineOf(earlier)}`;
  console.log(
    printableLine(`None of these specs failed, was inconclusive or was missed in ${rerunFailed}, so nothing was run.${stands}`),
  );
  return code;
}

async function earlierRun(command: Run['command'], dir: string): Promise<Run> {
  const { run } = await readSavedRun(dir);
  if (run.command === 'latency' || run.command === 'explore')
    throw new UsageError(`${dir} holds the results of podproof ${run.command}, which has no specs to pick from.`);
  if (run.command !== command)
    throw new UsageError(`${dir} holds the results of podproof ${run.command}. Give --rerun-failed to that command.`);
  return run;
}

function idsOf({ specs }: Selection): string[] {
  return specs.map(({ id }) => id);
}

function narrowed(choice: Choice, ids: string[]): Choice {
  return { ...choice, specs: choice.specs.filter(({ id }) => ids.includes(id)) };
}
