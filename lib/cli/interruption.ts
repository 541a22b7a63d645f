import { setMaxListeners } from 'node:events';

export class Interrupted extends Error {}

/** npm and sudo pass a terminal's Ctrl-C on, so one key press can arrive twice. */
const ECHO_MS = 1000;

/** Aborts on the first signal, so that the run can save its results. A later one ends the process. */
export function interruptionSignal(onFirst: () => void): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  // The signal also ends a reader such as `tee`, and a closed terminal takes no more output. The reports must still be written.
  process.stderr.on('error', () => {});
  let firstAt = Infinity;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if (performance.now() - firstAt > ECHO_MS) {
        console.error('Ended at once. Run podproof clean to remove what is left.');
        process.exit(3);
      }
      if (controller.signal.aborted) return;
      firstAt = performance.now();
      onFirst();
      controller.abort(new Interrupted('Interrupted.'));
    });
  }
  return controller.signal;
}
