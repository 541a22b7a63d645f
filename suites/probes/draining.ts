// Servers that fail their readiness probe once they have been deleted, in order to drain.
import type { V1Container, V1Lifecycle, V1Pod, V1Probe } from '@kubernetes/client-node';
import { expect } from 'chai';
import {
  conditionOf,
  container,
  exec,
  firstEntry,
  HOUSEKEEPING,
  messenger,
  type Pod,
  podOf,
  type SpecContext,
  STATUS_SYNC,
  statusOf,
  WORK,
} from '../../lib/index.ts';

// Longer than the spec, since a container that is killed turns its pod unready on any kubelet.
const GRACE_SECONDS = 120;
// The witness takes this many probes longer to turn unready: a status sync, and half as much again.
const WITNESS_FAILURES = 15;

export const awaits = (file: string): string => `until test -e /scratch/${file}; do sleep 1; done`;
const SERVER = `trap '' TERM; touch /tmp/ready; httpd -p 8080 -h /tmp; ${awaits('drain')}; rm /tmp/ready; ${awaits('exit')}`;
export const EXEC = exec('test -e /tmp/ready');
export const HTTP = { httpGet: { path: '/ready', port: 8080 } };

function server(name: string, probe: V1Probe, lifecycle?: V1Lifecycle, beside: V1Container[] = []): V1Pod {
  const readinessProbe = { periodSeconds: 1, timeoutSeconds: 30, failureThreshold: 1, ...probe };
  return podOf(name, {
    terminationGracePeriodSeconds: GRACE_SECONDS,
    containers: [container('app', SERVER, { readinessProbe, lifecycle }), ...beside],
  });
}

function isUnreadyButRunning(pod: V1Pod): boolean {
  return conditionOf(pod, 'Ready') === 'False' && Boolean(statusOf(pod, 'app')?.state?.running);
}

// An affected kubelet stops the probes at its next housekeeping, and would notice a failure that came before it.
const DRAIN_AFTER = 2 * HOUSEKEEPING;

export interface Server {
  name: string;
  probe: V1Probe;
  lifecycle?: V1Lifecycle;
  /** It only lets the signature see whether probes are run. */
  unjudged?: boolean;
}

type Context = SpecContext<'turns-unready'>;

export async function checkTheyTurnUnready(context: Context, servers: Server[]): Promise<void> {
  return (context.has('pod-files') ? byAWitness : byTheClock)(context, servers);
}

async function byAWitness({ pods, given, letPass, check, now }: Context, servers: Server[]): Promise<void> {
  const [witness, ...deleted] = await Promise.all([
    pods.create(server('witness', { ...EXEC, failureThreshold: WITNESS_FAILURES })),
    ...servers.map(({ name, probe, lifecycle }) => pods.create(server(name, probe, lifecycle))),
  ]);
  const all = [...deleted, witness];
  for (const pod of all) await given(pod.ready());

  const deletedAt = now();
  await Promise.all(deleted.map((pod) => pod.delete()));
  for (const pod of deleted) await given(pod.event('Killing', deletedAt));
  await letPass(DRAIN_AFTER);
  const drainedAt = now();
  for (const pod of all) await pod.writeScratch('drain');

  // The witness is not deleted. Its probes are the clock, which a busy machine slows as it does the others.
  const judged = deleted.filter((_pod, index) => !servers[index]!.unjudged);
  const staysReady = (pod: Pod): boolean => !pod.history(drainedAt).some((state) => isUnreadyButRunning(state.pod));
  const hasSettled = (): boolean => !judged.some(staysReady) || !staysReady(witness);
  await given(firstEntry('the witness turns unready', drainedAt, ({ kind }) => kind === 'pod' && hasSettled()));
  const stillReady = judged.filter(staysReady).map(({ name }) => name);
  await check('turns-unready', () => expect(stillReady).to.be.empty, {
    pass: 'Each terminating pod turned unready while its container still ran',
    fail: stillReady.map((name) => `Terminating pod ${name} did not turn unready while its container ran`),
  });

  for (const pod of all) if (pod.latest()) await pod.writeScratch('exit');
}

/** With no way to the pods' files, each pod drains by itself, and a deadline takes the witness's place. */
async function byTheClock({ pods, given, check }: Context, servers: Server[]): Promise<void> {
  const unready = {
    ms: DRAIN_AFTER + 1000 + STATUS_SYNC + WORK,
    why: "the wait before the drain, the probe's period, a status sync, and 10 s of work",
  };
  const cues = messenger(
    `sleep ${DRAIN_AFTER / 1000}; touch /scratch/drain; sleep ${(1.5 * unready.ms) / 1000}; touch /scratch/exit`,
  );
  const turns = await Promise.all(
    servers
      .filter(({ lifecycle }) => !lifecycle)
      .map(async ({ name, probe, unjudged }) => {
        const pod = await pods.create(server(name, probe, undefined, [cues]));
        await given(pod.ready());
        const { at } = await pod.delete();
        return unjudged ? [] : [pod.shows('is unready while its container runs', isUnreadyButRunning, at)];
      }),
  );
  await check('turns-unready', () => expect(turns.flat()).to.happenWithin(unready));
}
