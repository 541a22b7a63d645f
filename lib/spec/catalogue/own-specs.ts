import { existsSync } from 'node:fs';
import { register } from 'node:module';
import { pathToFileURL } from 'node:url';
import semver from 'semver';
import { z } from 'zod';
import { INVARIANT_IDS, STANDING_CHECKS } from '../../judge/invariants/invariants.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { ABILITIES } from '../../node/node.ts';
import { FEATURES } from '../needs.ts';
import type { Spec } from '../spec.ts';

const featureGates = z.record(z.string(), z.boolean());
const proofAgent = z.strictObject({ kubelet: z.string(), runtime: z.string(), featureGates: featureGates.optional() });
const upgrade = z.strictObject({
  program: z.enum(['kubelet', 'containerd', 'control plane']),
  to: z.string().regex(/^\d+\.\d+(\.\d+)?$/, 'Expected a version, as in 1.31.4'),
  backports: z.array(z.string().regex(/^\d+\.\d+\.\d+$/, 'Expected a version, as in 1.30.7')).optional(),
  advice: z.string().optional(),
});
const range = z.string().refine((text) => semver.validRange(text), 'Expected a range such as >=1.35.0 <1.37.0');
const checkIds = z.array(z.string()).optional();
const flag = z.boolean().optional();
const fields = z.record(z.string(), z.unknown());
const setup = z
  .strictObject({
    kubelet: fields,
    featureGates,
    containerd: z.record(z.string(), fields),
    images: z.array(z.string()),
    fromReference: z.literal(true),
  })
  .partial();

/** Nothing checks the types of a user's file before it runs. */
const specSchema = z
  .strictObject({
    // It names the spec's folder in the reports.
    id: z.string().regex(/^[a-z0-9][a-z0-9-]{0,79}$/, 'Expected lower-case letters, digits and hyphens, as in my-bug'),
    title: z.string(),
    story: z.string(),
    symptom: z.string(),
    upstream: z.string(),
    remedy: z.string(),
    workaround: z.strictObject({ advice: z.string(), setup: setup.optional(), prepare: z.function().optional() }).optional(),
    upgrades: z.array(upgrade).optional(),
    signature: z.strictObject({ shows: z.string(), find: z.function() }).optional(),
    breaks: z.array(z.enum(INVARIANT_IDS)).optional(),
    tags: z.array(z.string()),
    needs: z.array(z.enum([...Object.keys(ABILITIES), ...Object.keys(FEATURES)])),
    setup: setup.optional(),
    sharesCluster: flag,
    apiOnly: flag,
    judgesRuntimeExit: flag,
    checks: z.record(z.string(), z.string()),
    relative: checkIds,
    known: checkIds,
    knownIn: z.union([z.strictObject({ kubelet: range }), z.strictObject({ containerd: range })]).optional(),
    proof: z
      .strictObject({
        affected: proofAgent,
        fixed: proofAgent.nullable(),
        fails: z.string(),
        controlSetup: setup.optional(),
        injected: z.unknown().optional(),
      })
      .optional(),
    body: z.function(),
  } satisfies Record<Exclude<keyof Spec, 'file' | 'timesLoad' | 'ofSearch' | 'ofCases' | 'workload' | 'case'>, z.ZodType>)
  .superRefine(({ checks, proof, relative = [], known = [] }, context) => {
    for (const id of [...(proof ? [proof.fails] : []), ...relative, ...known])
      if (!Object.hasOwn({ ...checks, ...STANDING_CHECKS }, id)) context.addIssue(`"${id}" is not the id of one of its checks`);
  });

let hooked = false;

export function isSpecFile(name: string): boolean {
  return /\.m?[jt]s$/.test(name);
}

/** The default export of a user's file, which is run as any script of theirs would be. */
export async function loadOwnSpec(file: string): Promise<Spec> {
  if (!existsSync(file)) throw new UsageError(`The spec ${file} does not exist.`);
  if (!hooked) register('./own-spec-hooks.js', import.meta.url);
  hooked = true;
  const exported = (await import(pathToFileURL(file).href).catch((error: unknown) => {
    const place = (error as Error | undefined)?.stack
      ?.split('\n')
      .find((line) => /^\s+at /.test(line) && !/node:|data:|node_modules/.test(line));
    throw new UsageError([`The spec ${file} cannot be loaded.`, messageOf(error), place].filter(Boolean).join('\n'));
  })) as { default?: Spec };
  if (!exported.default)
    throw new UsageError(`${file} has no spec. Write it as: export default spec({ ... }, async () => { ... })`);
  const { error } = specSchema.safeParse(exported.default);
  if (error) throw new UsageError(`The spec ${file} cannot be used.\n${z.prettifyError(error)}`);
  return { ...exported.default, file };
}
