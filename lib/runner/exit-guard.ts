import { AsyncLocalStorage } from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';
import { Inconclusive } from '../errors.ts';
import type { Recording } from '../recording/recording.ts';
import { callerLocation } from '../spec/location.ts';

type Ending = Pick<Recording, 'end'>;

/** A connection that a spec's code opened keeps this, and may then wait in a pool long after the round. */
const running = new AsyncLocalStorage<WeakRef<Ending>>();
let guarded = false;

/** Runs a spec's code, in which `process.exit` throws and ends the recording: the run, and the other specs in it, go on. */
export function withoutExit<T>(code: () => T, recording: Ending): T {
  if (!guarded) guardExit();
  return running.run(new WeakRef(recording), code);
}

function guardExit(): void {
  guarded = true;
  const exit = process.exit.bind(process);
  process.exit = (status): never => {
    const recording = running.getStore();
    if (!recording) return exit(status);
    const location = callerLocation();
    const error = new Inconclusive(`The spec called process.exit(${status ?? ''})${location ? ` at ${location}` : ''}.`);
    recording.deref()?.end(error);
    throw error;
  };
  syncBuiltinESMExports();
}
