// The outpost is podproof's one process inside a node. The harness calls its functions over standard input and output.
import { type BirpcReturn, createBirpc } from 'birpc';
import { lineChannel } from './channel.ts';
import { type HarnessFunctions, outpostFunctions } from './functions.ts';

let kept = false;

const harness: BirpcReturn<HarnessFunctions, object> = createBirpc<HarnessFunctions, object>(
  outpostFunctions({
    record: (happening) => void (kept || harness.record.asEvent(happening, performance.now())),
    keep: () => (kept = true),
    peer: {
      tunnelData: (id, data) => void (kept || harness.tunnelData.asEvent(id, data)),
      tunnelClosed: (id) => void (kept || harness.tunnelClosed.asEvent(id)),
    },
  }),
  lineChannel(process.stdin, process.stdout),
);

// The pipe closes however the harness ends, SIGKILL included.
process.stdin.on('close', () => kept || process.exit());
process.stdout.on('error', () => kept || process.exit());
