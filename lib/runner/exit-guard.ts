import { AsyncLocalStorage } from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';
import { Inconclusive } from '../errors.ts';
import { callerLocation } from '../spec/location.ts';

type OnExit = (error: Error) => void;

const running = new AsyncLocalStorage<OnExit>();
let guarded = false;

/** Runs a spec's code, in which `process.exit` throws: the run, and the other specs in it, go on. */
export function withoutExit<T>(code: () => T, onExit: OnExit): T {
  if (!guarded) guardExit();
  return running.run(onExit, code);
}

function guardExit(): void {
  guarded = true;
  const exit = process.exit.bind(process);
  process.exit = (status): never => {
    const onExit = running.getStore();
    if (!onExit) return exit(status);
    const location = callerLocation();
    const error = new Inconclusive(`The spec called process.exit(${status ?? ''})${location ? ` at ${location}` : ''}.`);
    onExit(error);
    throw error;
  };
  syncBuiltinESMExports();
}
