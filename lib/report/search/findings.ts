// findings.json.
import { z } from 'zod';
import { INVARIANT_IDS } from '../../judge/invariants/invariants.ts';
import { cellSchema, runSchema } from '../../judge/results.ts';
import { scenarioSchema } from '../../spec/scenarios/scenario.ts';

/** How many times in a row a shrunk scenario must fail. */
export const CONFIRMATIONS = 3;

const suspect = z.object({ invariant: z.enum(INVARIANT_IDS), how: z.string(), scenario: scenarioSchema });

/** A shrunk scenario that failed each time, alone on a clean node, or one in which a safety rule was seen broken. */
export const confirmedSchema = suspect.extend({
  seen: z.string(),
  /** It was not shrunk, and the recording is of the node on which it was first seen. `pod` is its pod there. */
  once: z.object({ pod: z.string().optional() }).optional(),
  /** It passed. Absent if the scenario has nothing to leave out. */
  control: scenarioSchema.optional(),
  /** The catalogue's spec whose bug this is, and its upstream issue. */
  knownSpec: z.string().optional(),
  upstream: z.string().optional(),
  /** Set if that spec's verdict on the agent is not `known`, as for a bug that has come back. */
  counts: z.boolean().optional(),
  /** The spec whose signature shows in it, though that spec has not failed on the agent. */
  resembles: z.string().optional(),
  /** Absent with no reference. */
  reference: z.enum(['has it', 'does not have it', 'undetermined']).optional(),
  /** Paths within the folder. */
  recording: z.string(),
  logs: z.array(z.string()),
});

const finding = confirmedSchema.extend({
  /** The same in every run. A baseline has it as its `spec`. */
  id: z.string(),
  accepted: z.boolean(),
  /** The other confirmed scenarios of the same cause. */
  others: z.array(suspect),
  spec: z.string(),
  bugReport: z.string(),
});

export const unconfirmedSchema = suspect.extend({
  /** Of the playings alone on a clean node. */
  failures: z.number(),
  /** Set if it could not be played again or judged, so that nothing is known of it. */
  untried: z.string().optional(),
});

export const tallySchema = z.object({
  /** New scenarios that were played to their end or to a violation, and those in which a step never came. */
  played: z.number(),
  missed: z.number(),
  /** Those whose pod did not settle, and broke no invariant. */
  unsettled: z.number(),
  /** Playings for the sake of a suspect. */
  replayed: z.number(),
  nodes: z.number(),
  /** Nodes that could not play their scenarios, and the last reason. */
  lostNodes: z.number(),
  lastTrouble: z.string().optional(),
  /** The map of steps against faults. */
  cells: z.array(cellSchema),
});

/** How the scenarios with no fault went on the two sides. */
export const differencesSchema = z.object({
  changes: runSchema.shape.changes.unwrap(),
  compared: runSchema.shape.compared.unwrap(),
});

/** The lifecycle suite, with which a search begins. */
export const openingSchema = z.object({
  cases: z.number(),
  /** Inconclusive, or not finished. */
  unjudged: z.number(),
  failures: runSchema.shape.results,
});

export const explorationSchema = z.looseObject({
  schemaVersion: z.literal(1),
  provider: z.string(),
  agent: runSchema.shape.agent.unwrap(),
  reference: runSchema.shape.reference,
  seed: z.number(),
  shard: z.object({ index: z.number(), count: z.number() }).optional(),
  startedAt: z.iso.datetime(),
  /** Of all its sittings, if it was resumed. */
  durationMs: z.number(),
  interrupted: z.boolean(),
  baseline: z.string().optional(),
  tally: tallySchema,
  /** Different orders of three events that pods went through. */
  orders: z.number(),
  opening: openingSchema.optional(),
  differences: differencesSchema.optional(),
  /** A change fails the search. */
  gatesChanges: z.boolean().optional(),
  findings: z.array(finding),
  unconfirmed: z.array(unconfirmedSchema),
});

export type Confirmed = z.infer<typeof confirmedSchema>;
export type Unconfirmed = z.infer<typeof unconfirmedSchema>;
export type Finding = z.infer<typeof finding>;
export type Tally = z.infer<typeof tallySchema>;
export type Exploration = z.infer<typeof explorationSchema>;
export type Differences = z.infer<typeof differencesSchema>;
export type Opening = z.infer<typeof openingSchema>;
