// The outpost is podproof's one process inside a node. The harness calls its functions over standard input and output.
import { setFlagsFromString } from 'node:v8';
import { type BirpcReturn, createBirpc } from 'birpc';
import { lineChannel } from './channel.ts';
import { type HarnessFunctions, outpostFunctions } from './functions.ts';

/** Long enough for the proxy to send the rest of its answer. */
const HOLD_MS = 2;

/** Most outposts record fewer entries than this, and would never win back what the optimising compiler costs. */
let untilOptimised = 1000;
setFlagsFromString('--no-opt');

let kept = false;

/** Keeps the report of a CRI call from waking the harness while the kubelet still waits. Its time and its order stay. */
function holdOutput(): void {
  if (process.stdout.writableCorked) return;
  process.stdout.cork();
  setTimeout(() => process.stdout.uncork(), HOLD_MS);
}

const harness: BirpcReturn<HarnessFunctions, object> = createBirpc<HarnessFunctions, object>(
  outpostFunctions({
    record(happening, clock = performance.now()) {
      if (kept) return;
      if (--untilOptimised === 0) setFlagsFromString('--opt');
      if (happening.kind === 'cri') holdOutput();
      void harness.record.asEvent(happening, clock);
    },
    keep: () => (kept = true),
    peer: {
      tunnelData: (id, data) => void (kept || harness.tunnelData.asEvent(id, data)),
      tunnelClosed: (id) => void (kept || harness.tunnelClosed.asEvent(id)),
    },
  }),
  // On a machine the pipe stays open for the shell that started it.
  lineChannel(process.stdin, process.stdout, () => process.exit()),
);

// Under --local, Ctrl-C reaches this process too, and the harness still needs it for the logs.
process.on('SIGINT', () => {});
// The pipe closes however the harness ends, SIGKILL included.
process.stdin.on('close', () => kept || process.exit());
process.stdout.on('error', () => kept || process.exit());
