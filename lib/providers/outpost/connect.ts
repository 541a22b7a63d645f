import { execa, type Options } from 'execa';
import { type BirpcReturn, createBirpc } from 'birpc';
import { Inconclusive } from '../../errors.ts';
import type { Recording } from '../../recording/recording.ts';
import { lineChannel } from './channel.ts';
import type { HarnessFunctions, OutpostFunctions } from './functions.ts';

/** Above the limit that the outpost puts on a command. */
const CALL_LIMIT_MS = 90_000;
const EXIT_LIMIT_MS = 5000;
const CLOCK_READINGS = 5;

export type Outpost = BirpcReturn<OutpostFunctions, HarnessFunctions>;

export interface OutpostProcess {
  readonly outpost: Outpost;
  readonly pid: number | undefined;
  /** Resolves once the outpost answers, and its clock has been set against the recording's. */
  ready(): Promise<void>;
  /** Leaves the outpost running without this process. */
  release(): Promise<void>;
  end(): Promise<void>;
}

/** Runs `command`, which must end in the outpost's bundle. If it dies, the recording ends. */
export function launchOutpost([file, ...args]: string[], env: Options['env'], recording: Recording): OutpostProcess {
  // Detached, so that Ctrl-C reaches the harness alone, which saves the logs before it ends the cluster.
  const child = execa(file!, args, { env, extendEnv: false, detached: true, reject: false, buffer: { stdout: false } });
  let clockOffset = 0;
  const outpost = createBirpc<OutpostFunctions, HarnessFunctions>(
    { record: (happening, clock) => recording.add(happening, Math.round((clock + clockOffset) * 10) / 10) },
    { ...lineChannel(child.stdout, child.stdin), timeout: CALL_LIMIT_MS, eventNames: [] },
  );
  const exited = child.then(({ stderr, signal, exitCode, shortMessage }) => {
    const status = signal ?? (exitCode === undefined ? shortMessage : `exit code ${exitCode}`);
    const lost = new Inconclusive(`podproof's process on the node ended (${status}).\n${stderr.slice(-2000)}`.trim());
    recording.end(lost);
    outpost.$close(lost);
  });

  return {
    outpost,
    pid: child.pid,
    async ready() {
      let quickest = Infinity;
      for (let reading = 0; reading < CLOCK_READINGS; reading++) {
        const sent = recording.now();
        const clock = await outpost.clock();
        const roundTrip = recording.now() - sent;
        if (roundTrip < quickest) [quickest, clockOffset] = [roundTrip, sent + roundTrip / 2 - clock];
      }
    },
    async release() {
      await outpost.keep();
      child.unref();
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    },
    async end() {
      child.stdin.end();
      const impatience = setTimeout(() => child.kill('SIGKILL'), EXIT_LIMIT_MS);
      await exited;
      clearTimeout(impatience);
    },
  };
}
