import { createHash } from 'node:crypto';
import { greatest, groups, least, sum } from 'd3-array';
import { randomLcg } from 'd3-random';
import QuickLRU from 'quick-lru';
import { z } from 'zod';
import {
  type FaultName,
  FAULTS,
  flawOf,
  isNodeFault,
  namesOf,
  needsOf,
  nodeFaultOf,
  type NodeFaultName,
  type Scenario,
  scenarioName,
  scenarioSchema,
} from '../../spec/scenarios/scenario.ts';
import { manifestOf, type Shape } from '../../spec/scenarios/shapes.ts';
import { stepName, stepSchema, sureSteps } from '../../spec/scenarios/steps.ts';
import type { Need } from '../../spec/needs.ts';
import { canJoin, type Outcome, PODS_PER_NODE } from './batch.ts';
import { combinationsOf } from './coverage.ts';
import { drawScript, drawShape, pick, type Random } from './drawing.ts';

/** Of each number of faults. The oldest makes way. */
const MAX_PARENTS = 300;
/** Several days' worth. */
const MAX_REMEMBERED = 100_000;
/** How many scenarios are drawn for each that is played. */
const CANDIDATES = 12;
const DRAWS = 150;
/**
 * Static pods take paths of their own through the kubelet, and can have too few features to win a place by their score. Most pods
 * have settled when something befalls their node.
 */
const SHARES = { unplayed: 0.5, pairs: 0.4, sameStep: 0.5, static: 0.15, settled: 0.3 };
/** What the scenarios of a node have in common: no fault, only faults of their own, or one of the node. */
type Turn = 'plain' | 'none' | NodeFaultName;
/** How the pods are shared out. The faults of the node that are not named here take the share of `others` in turn. */
const TURNS = { plain: 5, none: 24, 'kill-kubelet': 8, reboot: 4, 'kill-runtime': 3, upgrade: 3, others: 20 };
/** The first node of one of the others is small, so that a short search comes to many of them. */
const FIRST_PODS = 10;

const parent = z.object({ scenario: scenarioSchema, steps: z.array(stepSchema), novelty: z.number() });
type Parent = z.infer<typeof parent>;

export const planSchema = z.object({
  turns: z.record(z.string(), z.number()),
  /** Played scenarios to add a fault to: those with none, and those with one that led to a new order of events. */
  parents: z.tuple([z.array(parent), z.array(parent)]),
  combinations: z.array(z.string()),
  orders: z.array(z.string()),
  tried: z.array(z.string()),
});

export type SavedPlan = z.infer<typeof planSchema>;

export interface PlanTerms {
  seed: number;
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
  has: (need: Need) => boolean;
  /** With these, no other shape is played. */
  shapes?: Shape[];
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** Each container costs about as much as the sandbox, and so does a probe that is a command for as long as the pod lives. */
function costOf({ shape, script }: Scenario): number {
  const { initContainers = [], containers } = manifestOf('any', shape).spec!;
  const all = [...initContainers, ...containers];
  const commands = all.flatMap(({ readinessProbe, livenessProbe }) =>
    [readinessProbe?.exec ?? [], livenessProbe?.exec ?? []].flat(),
  );
  return 3 + all.length + 2 * commands.length + script.length + shape.length / 4;
}

/** Chooses what to play next: pods with no fault, a fault at one of a pod's steps, or a second where the first led to something new. */
export class Planner {
  private readonly turns: SavedPlan['turns'];
  private readonly parents: SavedPlan['parents'];
  private readonly combinations: Set<string>;
  private readonly orders: Set<string>;
  private readonly tried = new QuickLRU<string, true>({ maxSize: MAX_REMEMBERED });
  private readonly random: Random;

  constructor(
    private readonly terms: PlanTerms,
    saved?: SavedPlan,
  ) {
    this.turns = saved?.turns ?? {};
    this.parents = saved?.parents ?? [[], []];
    this.combinations = new Set(saved?.combinations);
    this.orders = new Set(saved?.orders);
    for (const key of saved?.tried ?? []) this.tried.set(key, true);
    this.random = randomLcg(digest([terms.seed, terms.shard?.index, this.tried.size].join()).readUInt32BE() / 2 ** 32);
  }

  get ordersSeen(): number {
    return this.orders.size;
  }

  save(): SavedPlan {
    const { turns, parents } = this;
    return { turns, parents, combinations: [...this.combinations], orders: [...this.orders], tried: [...this.tried.keys()] };
  }

  learn({ scenario, missed, stuck, steps, orders }: Outcome): void {
    const novelty = orders.filter((order) => !this.orders.has(order)).length;
    for (const order of orders) this.orders.add(order);
    const parents = this.parents[scenario.faults.length];
    // A pod that is stuck already would be so with any further fault.
    if (!parents || missed !== undefined || stuck || steps.length === 0 || (novelty === 0 && scenario.faults.length > 0)) return;
    if (parents.push({ scenario, steps, novelty }) > MAX_PARENTS) parents.shift();
  }

  /** Scenarios that one node can play. */
  nextBatch(): Scenario[] {
    const turn = this.nextTurn();
    const size = turn in TURNS || this.turns[turn] ? PODS_PER_NODE : FIRST_PODS;
    const batch: Scenario[] = [];
    for (let place = 0; place < size; place++) {
      const best = greatest(this.candidates(batch, turn), ({ score }) => score)?.scenario;
      if (!best) continue;
      batch.push(best);
      this.tried.set(this.keyOf(best), true);
      for (const [key] of combinationsOf(best)) this.combinations.add(key);
    }
    this.turns[turn] = (this.turns[turn] ?? 0) + Math.max(batch.length, FIRST_PODS) / PODS_PER_NODE;
    return batch;
  }

  private nextTurn(): Turn {
    if (this.tried.size === 0) return 'plain';
    const usable = namesOf(FAULTS)
      .filter((name) => (FAULTS[name].needs ?? []).every(this.terms.has))
      .filter(isNodeFault);
    const had = (turn: Turn): number => this.turns[turn] ?? 0;
    const shares = groups(['plain', 'none', ...usable] as const, (turn) =>
      turn in TURNS ? (turn as keyof typeof TURNS) : 'others',
    );
    const [, turns] = greatest(shares, ([name, all]) => TURNS[name] / (sum(all, had) + 0.5 + this.random()))!;
    return least(turns, (turn) => had(turn) + this.random() / PODS_PER_NODE)!;
  }

  private candidates(batch: Scenario[], turn: Turn): { scenario: Scenario; score: number }[] {
    const nodeFault = turn === 'plain' || turn === 'none' ? undefined : turn;
    const isStatic = this.random() < SHARES.static && this.terms.has('static-pods');
    const [plain, faulted] = this.parents.map((all) => {
      const alike = all.filter(({ scenario }) => scenario.shape.includes('static') === isStatic);
      return alike.length > 0 ? alike : all;
    }) as SavedPlan['parents'];
    const isPair = faulted.length > 0 && this.random() < SHARES.pairs;
    const found = [];
    for (let draw = 0; draw < DRAWS && found.length < CANDIDATES; draw++) {
      const played = isPair && draw < DRAWS / 2 ? faulted : plain;
      const isFresh = played.length === 0 || (played === plain && this.random() < SHARES.unplayed);
      const from = turn === 'plain' ? undefined : isFresh ? this.unplayed(isStatic) : pick(this.random, played);
      if (from?.steps.length === 0) continue;
      const scenario = from ? this.withFault(from, nodeFault) : this.withoutFault(isStatic);
      if (!this.isOpen(scenario) || nodeFaultOf(scenario) !== nodeFault || !canJoin(batch, scenario)) continue;
      const unseen = sum(combinationsOf(scenario), ([key, weight]) => (this.combinations.has(key) ? 0 : weight));
      found.push({ scenario, score: (unseen + Math.log1p(from?.novelty ?? 0)) / costOf(scenario) });
    }
    return found;
  }

  private isOpen(scenario: Scenario): boolean {
    const { shard, has } = this.terms;
    if (flawOf(scenario) !== undefined || !needsOf(scenario).every(has) || this.tried.has(this.keyOf(scenario))) return false;
    return (
      !shard || scenario.faults.length === 0 || digest(scenarioName(scenario)).readUInt32BE() % shard.count === shard.index - 1
    );
  }

  private withoutFault(isStatic: boolean): Scenario {
    const { shapes } = this.terms;
    const shape = [...(shapes ? pick(this.random, shapes) : drawShape(this.random, isStatic))];
    return { shape, script: drawScript(this.random, shape), faults: [] };
  }

  private unplayed(isStatic: boolean): Parent {
    const scenario = this.withoutFault(isStatic);
    return { scenario, steps: flawOf(scenario) === undefined ? sureSteps(scenario) : [], novelty: 0 };
  }

  private withFault({ scenario, steps }: Parent, nodeFault?: NodeFaultName): Scenario {
    const [first] = scenario.faults;
    const later = steps.slice(steps.findIndex((step) => first && stepName(step) === stepName(first.at)) + 1);
    const rests = later.filter(({ event }) => event === 'settled');
    const choice = nodeFault && rests.length > 0 && this.random() < SHARES.settled ? rests : later;
    const at = first && (later.length === 0 || this.random() < SHARES.sameStep) ? first.at : pick(this.random, choice);
    const ofPod: FaultName[] = namesOf(FAULTS).filter((name) => !isNodeFault(name));
    const fault = nodeFault && !nodeFaultOf(scenario) ? nodeFault : pick(this.random, ofPod);
    return { ...scenario, faults: [...scenario.faults, { fault, at }] };
  }

  private keyOf(scenario: Scenario): string {
    return digest(scenarioName(scenario)).toString('base64url', 0, 9);
  }
}
