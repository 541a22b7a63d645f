// Makes suites/bugs.json from the specs, each area's bugs.yaml and the grid.
import { readdirSync, readFileSync } from 'node:fs';
import semver from 'semver';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import { type Bug, IMPACTS } from '../../lib/bugs/bug.ts';
import { type Upgrade, wholeRemedy } from '../../lib/judge/verdict/remedy.ts';
import { TRAIT_NAMES } from '../../lib/spec/manifests/traits.ts';
import type { Spec } from '../../lib/spec/spec.ts';
import type { Grid } from './catalogue-page.ts';

const listOf = (item) => z.union([item.transform((one) => [one]), z.array(item)]);
const ranges = z.partialRecord(
  z.enum(['kubelet', 'containerd', 'docker', 'control plane']),
  z.string().refine(semver.validRange),
);
const clue = z.strictObject({
  says: listOf(z.string()),
  weight: z.literal([1, 2, 3]),
  kind: z.enum(['verbose', 'trigger', 'context', 'reported']).optional(),
  unless: z.string().optional(),
});
const facts = z
  .strictObject({
    impact: z.enum(Object.keys(IMPACTS)),
    heals: z.boolean(),
    trigger: z.string(),
    has: listOf(ranges),
    shape: z.array(z.array(z.enum(TRAIT_NAMES))).optional(),
    clues: z.array(clue).default([]),
    also: z.string().optional(),
    check: z.strictObject({ run: z.string(), means: z.string() }).optional(),
    show: z.strictObject({ first: z.string().optional(), pod: z.looseObject({}), then: z.string() }).optional(),
  })
  .refine(({ clues, also, check }) => clues.length === 0 || (also && check), 'A bug with clues needs also and check');

type Span = [from: string, until: string];
const [FIRST, LAST] = ['0.0.0', '999.0.0'];

function spansOf(range: string): Span[] {
  const bound = (all, operator) => semver.coerce(all.find((each) => each.operator === operator)?.semver.version)?.version;
  return new semver.Range(range).set.map((all) => [bound(all, '>=') ?? FIRST, bound(all, '<') ?? LAST]);
}

/** An upgrade that has advice is not the whole truth, so its bug's range is written out. */
function without(range: string, { to, backports = [], advice }: Upgrade): string {
  const fixed: Span[] = [...backports.map((each): Span => [each, semver.inc(each, 'minor')]), [to, LAST]];
  const left = (advice ? [] : fixed).reduce(
    (spans, [begins, ends]) =>
      spans
        .flatMap(([from, until]): Span[] => [
          [from, semver.lt(until, begins) ? until : begins],
          [semver.gt(from, ends) ? from : ends, until],
        ])
        .filter(([from, until]) => semver.lt(from, until)),
    spansOf(range),
  );
  const words = ([from, until]: Span) => [from !== FIRST && `>=${from}`, until !== LAST && `<${until}`].filter(Boolean).join(' ');
  return left.map(words).join(' || ') || '*';
}

/** The agents on which the spec ran, and whether its own bug showed. */
export function runsOf({ id, proof: { affected, fixed } }: Spec, grid: Grid) {
  const cells = Object.entries(grid[id] ?? {}).flatMap(([agent, verdict]) => {
    const [kubelet, runtime] = agent.replace(/\+\w+$/, '').split(' ');
    return ['pass', 'fail', 'known'].includes(verdict) ? [{ kubelet, runtime, showed: verdict !== 'pass' }] : [];
  });
  return [...cells, { ...affected, showed: true }, ...(fixed ? [{ ...fixed, showed: false }] : [])];
}

function manifestOf(pod): string {
  const withImage = (containers) => containers?.map(({ name, ...rest }) => ({ name, image: 'busybox', ...rest }));
  const spec = { ...pod, initContainers: withImage(pod.initContainers), containers: withImage(pod.containers) };
  return stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'bug' }, spec }, { version: '1.1', lineWidth: 0 });
}

export function bugsIndex(specs: Spec[], grid: Grid): string {
  const files = readdirSync('suites', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('/bugs.yaml'));
  const written = Object.assign({}, ...files.map((name) => parse(readFileSync(`suites/${name}`, 'utf8'))));
  const stray = Object.keys(written).find((id) => !specs.some((spec) => spec.id === id));
  if (stray) throw new Error(`A bugs.yaml has ${stray}, which is no spec.`);
  const bugs = specs.map((spec): Bug => {
    const { id, title, story, symptom, upstream, upgrades = [] } = spec;
    const { data, error } = facts.safeParse(written[id]);
    if (error) throw new Error(`${id}, in its folder's bugs.yaml: ${z.prettifyError(error)}`);
    const { show, ...own } = data as any;
    const has = own.has.map((each: object) =>
      Object.fromEntries(
        Object.entries(each).map(([program, range]) => [
          program,
          upgrades.filter((upgrade) => upgrade.program === program).reduce(without, without(range, { to: LAST } as Upgrade)),
        ]),
      ),
    );
    const program = upgrades[0]?.program ?? (Object.keys(has[0])[0] as Upgrade['program']);
    const runs = runsOf(spec, grid).filter(({ runtime }) => runtime.startsWith(has[0].docker ? 'docker' : 'containerd'));
    const releases = (showed: boolean) =>
      runs.flatMap((run) =>
        run.showed === showed ? (semver.valid(program === 'containerd' ? run.runtime.split('@')[1] : run.kubelet) ?? []) : [],
      );
    const affected = semver.sort([...new Set(releases(true))]);
    return {
      ...{ id, title, story, symptom, upstream, ...own, has },
      ran: {
        program,
        with: affected,
        without: semver.sort([...new Set(releases(false))].filter((each) => !affected.includes(each))),
      },
      fixedIn: Object.fromEntries(upgrades.map(({ program, to, backports = [] }) => [program, [...backports, to]])),
      fix: wholeRemedy({ remedy: '', upgrades }) || 'No release has a fix.',
      remedy: wholeRemedy({ ...spec, upgrades: [] }),
      show: show && { first: show.first, manifest: manifestOf(show.pod), then: show.then },
    };
  });
  return `[\n${bugs.map((bug) => JSON.stringify(bug)).join(',\n')}\n]\n`;
}
