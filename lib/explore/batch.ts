import { concealer } from '../agent/secrets.ts';
import { messageOf } from '../errors.ts';
import { historyOf } from '../history/history.ts';
import { undecidedIn, type Violation, violationsIn } from '../invariants/invariants.ts';
import type { Traces } from '../moments/signature.ts';
import type { PreparedAgent, Setup } from '../node/provider.ts';
import { unlessAborted } from '../node/set-up.ts';
import type { Entry } from '../recording/entry.ts';
import { recordingText } from '../recording/file.ts';
import type { RunFolder } from '../report/store/run-folder.ts';
import type { AgentReport } from '../results/schema.ts';
import { readTraces } from '../runner/causes.ts';
import { OwnCluster } from '../runner/round-cluster.ts';
import { playScenarios } from '../scenarios/play.ts';
import { type Scenario, setupOf } from '../scenarios/scenario.ts';
import { type Step, stepsOf } from '../scenarios/steps.ts';
import { featureMinorOf } from '../spec/needs.ts';
import { makersFor, toolsFor } from '../spec/tools.ts';
import { ordersOf } from './coverage.ts';
import { type Offence, offenceOf } from './known-bugs.ts';

/** Before this minor a kubelet makes five API requests a second, and a node full of scenarios would wait for those. */
const FIRST_QUICK_MINOR = 27;
const QUICK_API = { kubeAPIQPS: 50, kubeAPIBurst: 100, eventRecordQPS: 50, eventBurst: 100 };

/** What one playing of a scenario showed. */
export interface Outcome {
  scenario: Scenario;
  /** Why it was not played whole. What it broke until then is still suspect. */
  missed?: string;
  /** That was the node's doing, and not the scenario's. */
  isLost?: boolean;
  /** Its pod did not settle. */
  stuck?: boolean;
  violations: Offence[];
  /** The deadlines that it missed while the machine was overloaded. */
  undecided: Offence[];
  steps: Step[];
  /** The orders of events in it. */
  orders: string[];
}

export interface BatchResult {
  outcomes: Outcome[];
  /** Those that no one pod can be blamed for. On a node with one scenario they are that one's. */
  ofNode: Offence[];
  /** Why the node could not play them. */
  trouble?: string;
  agent?: AgentReport;
  saved?: { path: string; traces: Traces; logFiles: string[] };
}

/** Where the recording and the logs go, and the violation to mark in them. */
export interface Saving extends Partial<Pick<Violation, 'invariant' | 'how'>> {
  folder: RunFolder;
  path: string;
  /** They are kept only if a violation is among those that this picks. */
  onlyFor?: (violation: Offence) => boolean;
}

function setupFor(prepared: PreparedAgent, scenarios: Scenario[]): Setup {
  const setup = setupOf(scenarios);
  const isSlow = scenarios.length > 1 && (featureMinorOf(prepared) ?? Infinity) < FIRST_QUICK_MINOR;
  return isSlow ? { ...setup, kubelet: { ...setup.kubelet, ...QUICK_API } } : setup;
}

/** Plays scenarios on a new node, and judges its recording. It never rejects. */
export async function playBatch(
  prepared: PreparedAgent,
  scenarios: Scenario[],
  signal: AbortSignal,
  saving?: Saving,
): Promise<BatchResult> {
  const cluster = new OwnCluster(prepared, { setup: setupFor(prepared, scenarios), judgesRuntimeExit: true }, signal);
  try {
    const { access, recording, agent } = await cluster.open((begun) =>
      Promise.resolve(begun.add({ kind: 'clock', epochMs: Date.now() })),
    );
    const scene = { node: access.node, recording };
    const played = await unlessAborted(
      playScenarios(toolsFor(scene, access, makersFor(scene, access)), scenarios),
      recording.signal,
    );
    const entries = [...recording.entries];
    const history = historyOf(entries);
    const offences = (found: Violation[]): Promise<Offence[]> => Promise.all(found.map((each) => offenceOf(each, entries)));
    const [violations, undecided] = [await offences(violationsIn(history)), await offences(undecidedIn(history))];
    const ofNode = violations.filter(({ pod }) => pod === undefined);
    const isAlone = scenarios.length === 1;
    const hasCrashed = ofNode.some(({ invariant }) => invariant === 'agent-stays-up');
    const outcomes = played.map(({ scenario, pod: name, missed, stuck, settledAt }): Outcome => {
      const pod = history.pods.find((each) => each.name === name);
      const isOwn = (violation: Violation): boolean => violation.pod === name || (isAlone && violation.pod === undefined);
      const judged = { violations: violations.filter(isOwn), undecided: undecided.filter(isOwn) };
      // What follows a crash is no fault of the scenario's.
      if (hasCrashed)
        return isAlone
          ? { ...unplayed(scenario), violations: ofNode }
          : unplayed(scenario, 'The kubelet or the runtime crashed.');
      if (!pod) return unplayed(scenario, missed ?? 'The API never showed the pod.');
      if (missed !== undefined) return { ...unplayed(scenario, missed), ...judged };
      const steps = stepsOf(pod, settledAt).map(({ step }) => step);
      return { scenario, stuck, ...judged, steps, orders: ordersOf(pod) };
    });
    const marked = violations.find(
      saving?.onlyFor ?? (({ invariant, how }) => invariant === saving?.invariant && how === saving.how),
    );
    if (marked) recording.add({ kind: 'check', id: marked.invariant, verdict: 'fail' }, marked.at);
    const logFiles = saving && (marked || !saving.onlyFor) ? await save(cluster, recording.entries, saving) : undefined;
    const saved = logFiles && { path: saving!.path, logFiles, traces: await readTraces(entries, logFiles) };
    return { outcomes, ofNode: isAlone ? [] : ofNode, agent, saved };
  } catch (error) {
    const trouble = concealer(prepared.secrets ?? [])(messageOf(error));
    return {
      outcomes: scenarios.map((scenario) => ({ ...unplayed(scenario, trouble), isLost: true })),
      ofNode: [],
      trouble,
    };
  } finally {
    await cluster.leave().catch(() => {});
  }
}

function unplayed(scenario: Scenario, missed?: string): Outcome {
  return { scenario, missed, violations: [], undecided: [], steps: [], orders: [] };
}

/** Gives the logs' files. */
async function save(cluster: OwnCluster, entries: Entry[], { folder, path }: Saving): Promise<string[]> {
  await folder.write(`${path}/recording.jsonl`, recordingText(entries));
  const files: string[] = [];
  await cluster.saveLogs(async (name) => files[files.push(await folder.claim(`${path}/${name}`)) - 1]!);
  return files;
}
