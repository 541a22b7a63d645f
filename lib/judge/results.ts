import { z } from 'zod';

export const SCHEMA_VERSION = 1;
const MAX_SHARDS = 1000;

const verdict = z.enum(['pass', 'fail', 'known', 'inconclusive', 'skipped']);
const comparison = z.enum(['better', 'same', 'worse', 'undetermined']);
const samples = z.record(z.string(), z.array(z.number()));

/** With `atLeast`, podproof stopped watching a pod, and the true time may be longer. */
const time = z.looseObject({ ms: z.number(), atLeast: z.boolean() });
const distribution = z.looseObject({ p50: time, p90: time, p99: time, max: time, n: z.number(), unfinished: z.number() });
const distributions = z.looseObject({ start: distribution.optional(), deletion: distribution.optional() });
const percentiles = z.looseObject({ agent: distributions, reference: distributions });

/** A program as it describes itself, with its file's checksum. Both are absent if it never ran. */
const program = z.looseObject({
  name: z.string(),
  /** The version or path that was asked for. */
  asked: z.string(),
  version: z.string().optional(),
  sha256: z.string().optional(),
});

const override = z.looseObject({
  setting: z.string(),
  reason: z.string(),
  /** It only fits the node into podproof's cluster, and does not bear on how pods are run. */
  routine: z.boolean().optional(),
  /** The files that the setting names, and that the profile's root lacks. */
  missing: z.array(z.string()).optional(),
});

/** What became of a profile's files and flags. It names settings and missing files, and has no other value. */
const configuration = z.looseObject({
  overridden: z.array(override),
  /** How many of the other settings the kubelet and containerd said that they run with, and those that they did not. */
  confirmed: z.number(),
  notInEffect: z.array(z.string()),
});

const agent = z.looseObject({
  /** Such as `kubelet 1.34.3 on containerd 1.7.24`. */
  label: z.string(),
  kubelet: program,
  runtime: program,
  controlPlane: z.string().optional(),
  /** On kind. */
  nodeImage: z.string().optional(),
  configuration: configuration.optional(),
  /** Whole sentences on how the programs that ran differ from those asked for, or from those that podproof knows. */
  notes: z.array(z.string()).optional(),
});

const check = z.looseObject({
  id: z.string(),
  verdict: z.enum(['pass', 'fail', 'inconclusive']),
  /** Expected and seen, in one sentence. */
  message: z.string(),
  expected: z.string(),
  seen: z.string(),
  /** The line of the spec that made the check, as `suites/init/init-stuck-created.spec.ts:41`. */
  location: z.string().optional(),
  /** Of a missed deadline or a broken invariant: the pods concerned. */
  pods: z.array(z.string()).optional(),
  /** Of a failure: the specs whose bugs' causes were seen. For any other cause, the way in which an invariant broke, or `other`. */
  causes: z.array(z.string()).optional(),
});

/** One run of a spec's body on one cluster. */
const round = z.looseObject({
  side: z.enum(['agent', 'reference']),
  verdict,
  durationMs: z.number(),
  /** It ran beside other specs, on one cluster. */
  shared: z.boolean().optional(),
  /** Of a case of the lifecycle suite: its own pods. The recording has those of other cases too. */
  pods: z.array(z.string()).optional(),
  /** Why its kubelet or runtime did not start. */
  notStarted: z.string().optional(),
  /** From the round's start to its first running pod. */
  firstPodMs: z.number().optional(),
  /** Paths within the run's folder, with forward slashes. */
  recording: z.string().optional(),
  logs: z.array(z.string()),
});

/** Whether the cause of the spec's bug showed in a round that failed. */
const blame = z.looseObject({
  cause: z.enum(['bug', 'other']),
  /** How that cause shows, and where it did. */
  signature: z.string(),
  seen: z.string().optional(),
  /** For another cause: the other specs whose signatures showed. */
  fits: z.array(z.looseObject({ spec: z.string(), signature: z.string(), seen: z.string() })).optional(),
});

const lifeTimes = z.looseObject({ readyMs: z.number().optional(), goneMs: z.number().optional() });

const workload = z.looseObject({
  /** Such as `deploy/web.yaml:12`. */
  source: z.string(),
  /** What podproof put something else in place of, or left out. */
  replaced: z.array(z.string()),
  agent: lifeTimes.optional(),
  reference: lifeTimes.optional(),
  /** The catalogue's specs whose bugs this version has, and which such a pod can meet. */
  exposedTo: z.array(z.looseObject({ spec: z.string(), title: z.string(), through: z.string() })).optional(),
});

const exampleSide = z.looseObject({ pod: z.string(), recording: z.string().optional() });

/** A field in which the agent's pods differ from the reference's, each time that they are played. */
const change = z.looseObject({
  field: z.string(),
  /** Text, JSON or `absent`. Where pods have `variants` of the values, these are the commonest. */
  agent: z.string(),
  reference: z.string(),
  variants: z.number().optional(),
  pods: z.array(z.string()),
  example: z.looseObject({ spec: z.string(), agent: exampleSide, reference: exampleSide }),
});

const result = z.looseObject({
  spec: z.string(),
  title: z.string(),
  /** The bug, in about two sentences. */
  story: z.string(),
  symptom: z.string().optional(),
  /** `owner/repository#number` on GitHub. */
  upstream: z.string(),
  remedy: z.string(),
  /** Of a failure of a spec that has a signature. For another cause, `upstream` and `remedy` are empty. */
  blame: blame.optional(),
  verdict,
  /** Why it is inconclusive or skipped. It may run to many lines, as when it ends with a log. */
  reason: z.string().optional(),
  comparison: comparison.optional(),
  durationMs: z.number(),
  checks: z.array(check),
  samples,
  referenceSamples: samples.optional(),
  /** Under `latency`: those of the samples. Every format shows these. */
  percentiles: percentiles.optional(),
  /** Of a failure: the checks that fail on the agent and hold on the reference. Absent if the reference gave no judgement. */
  regressions: z.array(z.string()).optional(),
  /** The checks that hold on the agent and fail on the reference. */
  fixes: z.array(z.string()).optional(),
  /** Of a failure: true if nothing else was in doubt, and the node was checked at the end. Only then can it be accepted. */
  complete: z.boolean().optional(),
  /** What the run's baseline makes of the result, if it has anything to say. */
  baseline: z
    .looseObject({
      /** Absent if the verdict counts as it would with no baseline. */
      standing: z.enum(['accepted', 'incomplete', 'no longer run']).optional(),
      /** Failed checks, by whether an entry accepts them or has expired, and the entries' checks that hold. */
      accepted: z.array(z.string()),
      expired: z.array(z.string()),
      passing: z.array(z.string()),
      /** Known checks that fail now, and did not when the baseline was written. */
      fresh: z.array(z.string()).optional(),
      /** The failure is known, and the baseline lists no known failures, so it may be new to this node. */
      unlisted: z.boolean().optional(),
    })
    .optional(),
  /** Under `--repeat`: each run's verdict, and the share of them that differ from the commonest. The worst is the result's. */
  repeats: z.looseObject({ verdicts: z.array(verdict), flakeRate: z.number() }).optional(),
  /** Of a known failure: the provider cannot see causes, so another bug may have failed the same check. */
  causeUnseen: z.boolean().optional(),
  /** Set when the agent passes a spec that the default reference is known to fail. */
  news: z.string().optional(),
  /** What the spec changed in the agent's configuration, as `kubelet.imageMinimumGCAge` → `1s`. */
  settings: z.record(z.string(), z.string()),
  /** Facts that the spec saw and the reader should know. */
  notes: z.array(z.string()),
  faults: z.array(z.looseObject({ name: z.string(), landed: z.boolean(), evidence: z.string().optional() })),
  rounds: z.array(round),
  /** Of the comparison's own result: the specs that show what it found. */
  of: z.array(z.string()).optional(),
  /** Of a user's workload. */
  workload: workload.optional(),
  /** Of a search's finding: its spec and the draft of its bug report, within the run's folder. */
  files: z.array(z.string()).optional(),
  /** The command that runs this spec again on this agent. */
  reproduce: z.string(),
  /** Under `prove`, where a spec has a result for each side of its proof, each with its own agent. */
  proof: z
    .looseObject({
      role: z.enum(['affected', 'fixed', 'injected', 'control', 'workaround']),
      agent,
      /** Such as `fail pod-returns`, or `pass`. */
      expects: z.string(),
      /** Absent when this side was skipped. */
      holds: z.boolean().optional(),
    })
    .optional(),
});

export const cellSchema = z.object({ step: z.string(), fault: z.string(), played: z.number(), suspects: z.number() });

export const runSchema = z.looseObject({
  schemaVersion: z.literal(SCHEMA_VERSION),
  command: z.enum(['run', 'prove', 'latency', 'explore']),
  provider: z.string(),
  /** Null under `prove`. */
  agent: agent.nullable(),
  reference: agent.nullable(),
  startedAt: z.iso.datetime(),
  durationMs: z.number(),
  interrupted: z.boolean(),
  /** `--strict`: a `known` counts as a `fail`. */
  strict: z.boolean().optional(),
  /** `--fail-on regression`: a failure counts only if the reference does not have it. Under `change`, so does a change. */
  failOn: z.enum(['any', 'regression', 'change']).optional(),
  /** `podproof upgrade`: the agent is the new side, and the reference the old one. */
  upgrade: z.boolean().optional(),
  /** Absent if no reference was played. */
  changes: z.array(change).optional(),
  /** How many pods were compared, and the fields that differed and are no changes: they `varied`, or could not be played again. */
  compared: z
    .looseObject({ pods: z.number(), outOf: z.number(), varied: z.array(z.string()), unsure: z.array(z.string()) })
    .optional(),
  /** `--baseline`: the file. */
  baseline: z.string().optional(),
  /** `--time-scale`, where it is above 1. */
  timeScale: z.number().optional(),
  /** `--shard`: this run's number, from 1, and the specs of every shard. */
  shard: z
    .looseObject({ index: z.int().positive(), plan: z.array(z.array(z.string())).max(MAX_SHARDS) })
    .refine(({ index, plan }) => index <= plan.length, 'Its index is beyond its plan')
    .optional(),
  /** The specs whose skip makes the exit code 3: those asked for by id or through `core`, and none under `--allow-skips`. */
  required: z.array(z.string()).optional(),
  /** Under `explore`: the scenarios that were played, in all and by step and fault. */
  search: z.looseObject({ seed: z.number(), played: z.number(), cells: z.array(cellSchema) }).optional(),
  results: z.array(result),
});

/** `looseObject` keeps the fields of later releases when parsing; the types leave them out, so that a misspelt one is caught. */
type Closed<T> = T extends readonly (infer Item)[]
  ? Closed<Item>[]
  : T extends object
    ? { [Key in keyof T as string extends Key ? (unknown extends T[Key] ? never : Key) : Key]: Closed<T[Key]> }
    : T;

export type Verdict = z.infer<typeof verdict>;
export type Comparison = z.infer<typeof comparison>;
export type Samples = z.infer<typeof samples>;
export type Percentiles = Closed<z.infer<typeof percentiles>>;
export type ProgramReport = Closed<z.infer<typeof program>>;
export type Override = Closed<z.infer<typeof override>>;
export type ConfigurationReport = Closed<z.infer<typeof configuration>>;
export type AgentReport = Closed<z.infer<typeof agent>>;
export type CheckResult = Closed<z.infer<typeof check>>;
export type Blame = Closed<z.infer<typeof blame>>;
export type Change = Closed<z.infer<typeof change>>;
export type Round = Closed<z.infer<typeof round>>;
export type SpecResult = Closed<z.infer<typeof result>>;
export type Run = Closed<z.infer<typeof runSchema>>;
