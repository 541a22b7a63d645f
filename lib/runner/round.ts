import { once } from 'node:events';
import { join } from 'node:path';
import { concealer } from '../agent/secrets.ts';
import { Inconclusive, messageOf, Stalled } from '../errors.ts';
import type { Defect } from '../faults/defects.ts';
import type { FaultKind } from '../faults/fault.ts';
import type { Violation } from '../judge/invariants/invariants.ts';
import type { PreparedAgent } from '../node/provider.ts';
import { streamRecording } from '../recording/file.ts';
import { entriesOf, type Recording } from '../recording/recording.ts';
import type { RunFolder } from '../report/store/output-folder.ts';
import { failedIds } from '../judge/result-queries.ts';
import type { AgentReport, Round } from '../judge/results.ts';
import { reportedAgent, ServiceTrouble } from './bring-up.ts';
import { causesIn, readTraces } from './causes.ts';
import { accountOfExit, lastWords } from './logs.ts';
import { SpecExecution } from './execution.ts';
import type { Spec } from '../spec/spec.ts';
import type { RoundCluster } from './round-cluster.ts';
import type { Cause, Observations, RoundOutcome } from '../judge/verdict/inputs.ts';
import { roundVerdict } from '../judge/verdict/round.ts';

export interface RoundRequest {
  spec: Spec;
  prepared: PreparedAgent;
  side: Round['side'];
  folder: RunFolder;
  /** Its folder within the run's. */
  path: string;
  defect?: Defect;
  control?: boolean;
  /** Let the pods settle after the spec, and give an account of each. */
  accounts?: boolean;
  /** With this, the recording and the logs are saved only for the violation that it picks, which is marked in them. */
  savedFor?: (broken: Violation[], causes: Cause[]) => Violation | undefined;
  /** When they are saved, if `savedFor` picks nothing. The default is always without `savedFor`, and never with it. */
  saved?: 'always' | 'unless it passes';
}

export interface RoundOptions {
  /** Aborted when the user interrupts the run. */
  signal: AbortSignal;
  switchedOff: readonly FaultKind[];
  /** Leave the cluster up if the agent does not pass. */
  keep: boolean;
  /** Check the node at the end even after a failure, as the policy may let that failure through. */
  thorough: boolean;
  onStage: (stage: string) => void;
}

const NOTHING_OBSERVED: Observations = { checks: [], standing: [], samples: {}, partialSamples: [], notes: [], faults: [] };

/** Runs a spec once, and saves the recording and the logs. It never rejects. */
export async function runRound(cluster: RoundCluster, request: RoundRequest, options: RoundOptions): Promise<RoundOutcome> {
  const live = new LiveRound(cluster, request, options);
  const trouble = await live.play().then(
    () => undefined,
    (error: unknown) => error,
  );
  return live.conclude(trouble);
}

class LiveRound {
  private recording?: Recording;
  private beganAt = 0;
  private execution?: SpecExecution;
  private finishRecording?: () => Promise<void>;
  private agent: AgentReport;
  private readonly logs: string[] = [];

  constructor(
    private readonly cluster: RoundCluster,
    private readonly request: RoundRequest,
    private readonly options: RoundOptions,
  ) {
    this.agent = request.prepared.agent;
  }

  async play(): Promise<void> {
    const { spec, prepared, defect, control = false, accounts = false } = this.request;
    const { access, recording, agent } = await this.cluster.open((begun) => this.record(begun));
    this.agent = agent;

    this.options.onStage('running');
    const testbed = { node: defect?.afflict(access.node) ?? access.node, recording };
    const { switchedOff, thorough } = this.options;
    this.execution = new SpecExecution(spec, testbed, access, { prepared, control, accounts, switchedOff, thorough });
    // A call to a cluster that has died may never return.
    await Promise.race([this.execution.play(), once(recording.signal, 'abort')]);
    recording.signal.throwIfAborted();
    if (spec.setup?.fromReference) this.agent = await reportedAgent(access, prepared.agent, recording.signal);
  }

  private async record(recording: Recording): Promise<void> {
    this.options.onStage('starting a cluster');
    this.recording = recording;
    this.beganAt = recording.now();
    if (!this.request.savedFor && !this.request.saved) await this.saveRecording();
    recording.add({ kind: 'clock', epochMs: Date.now() });
  }

  private async saveRecording(): Promise<void> {
    const { folder, path } = this.request;
    this.finishRecording = streamRecording(this.recording!, await folder.claim(`${path}/recording.jsonl`));
  }

  /** Whether the round's files are wanted. */
  private async saveIfWanted({ broken = [], undecided = [] }: Observations, passed: boolean): Promise<boolean> {
    const { savedFor, saved } = this.request;
    if (!savedFor && !saved) return true;
    const marked = savedFor && broken.length + undecided.length > 0 && savedFor(broken, await this.causes());
    if (!this.recording || !(marked || saved === 'always' || (saved && !passed))) return false;
    if (marked) this.recording.entries.push({ kind: 'check', id: marked.invariant, verdict: 'fail', t: marked.at });
    await this.saveRecording();
    return true;
  }

  async conclude(thrown: unknown): Promise<RoundOutcome> {
    const { recording, request } = this;
    // When the recording ended first, its reason is the cause, and whatever was thrown only followed from it.
    const lostCluster = recording?.signal.aborted ?? false;
    const trouble: unknown = lostCluster ? recording?.signal.reason : thrown;
    const durationMs = Math.round((recording?.now() ?? 0) - this.beganAt);
    recording?.end(new Inconclusive('The round is over.'));

    const observations = this.execution?.observations() ?? NOTHING_OBSERVED;
    const notes = [...observations.notes];
    const reason = trouble === undefined ? undefined : concealer(request.prepared.secrets ?? [])(messageOf(trouble));
    const passed = roundVerdict(request.spec, { ...observations, trouble: reason }) === 'pass';
    const attempt = <T>(what: string, step: () => Promise<T> | undefined): Promise<T | undefined> =>
      Promise.resolve(step()).catch((error: unknown) => void notes.push(`Could not ${what}: ${messageOf(error)}`));

    const isSaved = await attempt('save the recording', () => this.saveIfWanted(observations, passed));
    await attempt('save the recording', () => this.finishRecording?.());
    if (isSaved) await attempt('save the logs', () => this.cluster.saveLogs((name) => this.placeLog(name)));
    const keep = this.options.keep && !passed && request.side === 'agent' && !this.options.signal.aborted;
    const kept = keep ? await attempt('keep the cluster', () => this.cluster.keep()) : undefined;
    if (kept === undefined) await attempt('remove the cluster (podproof clean will)', () => this.cluster.leave());

    const end =
      trouble instanceof ServiceTrouble
        ? await attempt('read the log', () => accountOfExit(this.logFile(trouble.service)))
        : undefined;
    if (failedIds(observations.checks).includes('kubelet-stays-up')) {
      const words = await attempt('read the log', () => lastWords(this.logFile('kubelet')));
      if (words) notes.push(`As it died, the kubelet logged: ${words}`);
    }
    // A round that was timed, or that stalled, may yet fail by comparison with the reference.
    const needsCause = !passed || failedIds(observations.checks).length > 0 || Object.keys(observations.samples).length > 0;
    const causes = isSaved && needsCause ? await attempt("look for the failure's cause", () => this.causes()) : undefined;
    const firstPod = entriesOf(recording?.entries ?? [], 'pod').find(({ pod }) => pod.status?.phase === 'Running');
    const told = reason && end ? `${reason} ${end}` : reason;
    const didNotStart = trouble instanceof ServiceTrouble && !this.execution && ['kubelet', 'runtime'].includes(trouble.service);
    return {
      ...observations,
      notes,
      agent: this.agent,
      causes,
      blind: !request.prepared.abilities.has('cri-faults'),
      kept,
      trouble: told,
      stalled: trouble instanceof Stalled,
      round: {
        side: request.side,
        durationMs,
        ...(didNotStart && { notStarted: told }),
        firstPodMs: firstPod && Math.round(firstPod.t - this.beganAt),
        recording: this.finishRecording && `${request.path}/recording.jsonl`,
        logs: this.logs,
      },
    };
  }

  private async causes(): Promise<Cause[]> {
    const { folder, spec } = this.request;
    const logFiles = this.logs.map((path) => join(folder.dir, path));
    return causesIn(await readTraces(this.recording?.entries ?? [], logFiles), spec, this.agent);
  }

  private async placeLog(name: string): Promise<string> {
    const path = `${this.request.path}/${name}`;
    const file = await this.request.folder.claim(path);
    this.logs.push(path);
    return file;
  }

  private logFile(service: string): string {
    return join(this.request.folder.dir, this.request.path, `${service}.log`);
  }
}
