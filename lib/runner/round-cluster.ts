import { concealer } from '../agent/secrets.ts';
import { Inconclusive } from '../errors.ts';
import type { Cluster, ClusterAccess, PreparedAgent } from '../node/provider.ts';
import { Recording } from '../recording/recording.ts';
import type { AgentReport } from '../judge/results.ts';
import { type ClusterTerms, inBootTurn, reportedAgent, startCluster, untilNodeReady } from './bring-up.ts';
import { concealIn } from './logs.ts';

export interface Opened {
  access: ClusterAccess;
  recording: Recording;
  /** As its running programs describe themselves. */
  agent: AgentReport;
}

/** Where a round is played. The other methods also work when `open` failed half-way. */
export interface RoundCluster {
  /** Resolves once the node is Ready. `onRecording` gets the recording before its first entry. */
  open(onRecording: (recording: Recording) => Promise<void>): Promise<Opened>;
  saveLogs: Cluster['saveLogs'];
  /** In place of `leave`. Gives the name of the cluster, if there is one to keep. */
  keep(): Promise<string | undefined>;
  leave(): Promise<void>;
}

/** A cluster that is started for one round or one batch of them, and removed after it. */
export class OwnCluster implements RoundCluster {
  private cluster?: Cluster;
  private recording?: Recording;
  private readonly interrupt = (): void => this.recording?.end(new Inconclusive('The run was interrupted.'));

  constructor(
    private readonly prepared: PreparedAgent,
    private readonly terms: ClusterTerms,
    private readonly signal: AbortSignal,
  ) {}

  async open(onRecording: (recording: Recording) => Promise<void>): Promise<Opened> {
    const { prepared, terms, signal } = this;
    const { access, recording } = await inBootTurn(async () => {
      if (signal.aborted) throw new Inconclusive('The run was interrupted before this spec began.');
      const recording = (this.recording = new Recording());
      if (prepared.secrets?.length) recording.concealWith(concealer(prepared.secrets));
      signal.addEventListener('abort', this.interrupt);
      await onRecording(recording);
      this.cluster = prepared.cluster(terms.setup ?? {}, recording);
      return { recording, access: await startCluster(this.cluster, recording, terms) };
    });
    await untilNodeReady(recording);
    return { access, recording, agent: await reportedAgent(access, prepared.agent, recording.signal) };
  }

  async saveLogs(place: (name: string) => Promise<string>): Promise<void> {
    const files: string[] = [];
    try {
      await this.cluster?.saveLogs(async (name) => {
        const file = await place(name);
        files.push(file);
        return file;
      });
    } finally {
      const { secrets = [] } = this.prepared;
      if (secrets.length > 0) for (const file of files) await concealIn(file, concealer(secrets));
    }
  }

  async keep(): Promise<string | undefined> {
    this.signal.removeEventListener('abort', this.interrupt);
    return this.cluster?.keep();
  }

  async leave(): Promise<void> {
    this.signal.removeEventListener('abort', this.interrupt);
    this.recording?.end(new Inconclusive('The round is over.'));
    await this.cluster?.remove();
  }
}
