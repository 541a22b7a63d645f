// A baseline's YAML file, which a team commits and reviews.
import { existsSync } from 'node:fs';
import { Document, isMap, isScalar, isSeq, type Node, type YAMLMap, type YAMLSeq } from 'yaml';
import { z } from 'zod';
import { readYaml } from '../../agent/user-files.ts';
import { messageOf, UsageError } from '../../errors.ts';
import type { Acceptance, Baseline } from '../../judge/verdict/baseline.ts';

const HEADER =
  ' The failures that podproof run --baseline accepts. podproof baseline updates this file, and keeps its comments.\n' +
  ' Give each a reason. With an expiry date, such as 2027-03-01, it counts as a failure again after that day (UTC).';

/** Every scalar is read as text, so a key with nothing after it is an empty one. */
const orNothing = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.infer<Schema> | undefined> =>
  z.preprocess((value) => (value === '' || value === 'null' || value === '~' ? undefined : value), schema.optional());

const id = z.string('Expected an id').min(1, 'Expected an id');
const fileSchema = z.strictObject({
  accepted: orNothing(
    z.array(
      z.strictObject({
        spec: id,
        check: id,
        cause: orNothing(id),
        reason: z.string().optional(),
        expires: orNothing(z.iso.date('Expected a day as year-month-day, such as 2027-03-01')),
      }),
    ),
  ),
  known: z.preprocess((value) => (value === '' ? {} : value), z.record(id, z.array(id)).optional()),
  ran: orNothing(z.array(id)),
});

function open(file: string): { document: Document } & Pick<Baseline, 'accepted' | 'known' | 'ran'> {
  try {
    const { value, document, lineOf } = readYaml(file, 'failsafe', ['reason']);
    const { data, error } = fileSchema.safeParse(value || {});
    if (data) return { document, accepted: data.accepted ?? [], known: data.known, ran: data.ran ?? [] };
    const { path, message } = error.issues[0]!;
    const node = [path, path.slice(0, -1)]
      .map((each) => document.getIn(each, true) as { range?: number[] } | undefined)
      .find(Boolean);
    throw new Error(
      `${[`line ${lineOf(node?.range?.[0] ?? 0)}`, ...path.slice(-1).filter((key) => typeof key === 'string')].join(', ')}: ${message}.`,
    );
  } catch (error) {
    throw new UsageError(`The baseline ${file} cannot be used. ${messageOf(error)}`);
  }
}

export function readBaseline(file: string, now = new Date()): Baseline {
  const { accepted, known, ran } = open(file);
  return { file, accepted, ...(known && { known }), ran, today: now.toISOString().slice(0, 10) };
}

export interface BaselineUpdate {
  failing: Acceptance[];
  /** Whether an entry's failure is shown to be gone. */
  isGone: (entry: Acceptance) => boolean;
  /** For each spec that was judged, the known checks that it fails. */
  known?: Baseline['known'];
  ran: string[];
}

/** The file's text with the findings in it. An entry that they say nothing about stays as it is. */
export function updatedBaseline(
  file: string,
  { failing, isGone, known, ran }: BaselineUpdate,
): { text: string; added: Acceptance[]; removed: Acceptance[] } {
  const old = existsSync(file) ? open(file) : { document: new Document({}, { schema: 'failsafe' }), accepted: [], ran: [] };
  const { document } = old;
  if (!existsSync(file)) document.commentBefore = HEADER;
  if (!isMap(document.contents)) document.contents = document.createNode({});
  if (!isSeq(document.get('accepted'))) document.set('accepted', document.createNode([]));
  const list = document.get('accepted') as YAMLSeq;
  giveCommentsBack(list);

  const added = failing.filter(
    (entry, index) => ![...old.accepted, ...failing.slice(0, index)].some((each) => isSameFailure(each, entry)),
  );
  const removed = old.accepted.filter(isGone);
  list.items = list.items.filter((_item, index) => !removed.includes(old.accepted[index]!));
  for (const { spec, check, cause = spec } of added)
    list.add(document.createNode({ spec, check, ...(cause !== spec && { cause }), reason: '', expires: '' }));
  list.flow = list.items.length === 0;
  if (known) updateKnown(document, known);

  if (!isSeq(document.get('ran'))) document.set('ran', document.createNode([]));
  const specs = document.get('ran') as YAMLSeq;
  for (const spec of ran.filter((each) => !old.ran.includes(each))) specs.add(document.createNode(spec));
  if (old.ran.length === 0) specs.commentBefore ??= ' A run that skips one of these is not green.';
  return { text: document.toString({ lineWidth: 0 }), added, removed };
}

export function isSameFailure(a: Acceptance, b: Acceptance): boolean {
  return a.spec === b.spec && a.check === b.check && (a.cause ?? a.spec) === (b.cause ?? b.spec);
}

function updateKnown(document: Document, known: Record<string, string[]>): void {
  if (!isMap(document.get('known'))) {
    const commentBefore = " The bugs of upstream's that this node has. Any other known failure of a spec under ran is a failure.";
    document.set('known', Object.assign(document.createNode({}), { commentBefore }));
  }
  const map = document.get('known') as YAMLMap;
  for (const [spec, checks] of Object.entries(known)) {
    if (checks.length === 0) map.delete(spec);
    else if (String(map.get(spec)) !== JSON.stringify(checks)) map.set(spec, document.createNode(checks, { flow: true }));
  }
  map.flow = map.items.length === 0;
}

/** The parser takes the comment above an entry for the last one's, if that ends in a key with nothing after it. */
function giveCommentsBack({ items }: YAMLSeq): void {
  for (const [index, next] of (items.slice(1) as Node[]).entries()) {
    const last = isMap(items[index]) ? items[index].items.at(-1)?.value : undefined;
    if (!isScalar(last) || last.type !== 'PLAIN' || last.value !== '') continue;
    next.commentBefore = [last.commentBefore, last.comment, next.commentBefore].filter(Boolean).join('\n') || undefined;
    last.comment = last.commentBefore = undefined;
  }
}
