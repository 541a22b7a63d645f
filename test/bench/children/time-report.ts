// Renders a run with empty recordings, which pays what is paid only once, and then the run to be measured.
import { GCProfiler, getHeapStatistics } from 'node:v8';
import { report } from '../../../lib/cli/commands/report.ts';

export interface Cost {
  startUpMs: number;
  ms: number;
  /** The most that the heap and its buffers grew by. RSS would hide a small rendering in pages that the process has to spare. */
  bytes: number;
}

async function render(dir: string, out: string): Promise<void> {
  if ((await report([dir], { out })) === 2) throw new Error(`${dir} could not be read.`);
}

function heldBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}

const [empty, measured, out] = process.argv.slice(2) as [string, string, string];
await render(empty, `${out}-empty`);
// The buffers that one collection finds dead are given back only by the next.
gc!();
gc!();

const [startUpMs, before, profiler] = [performance.now(), heldBytes(), new GCProfiler()];
profiler.start();
await render(measured, out);
const ms = performance.now() - startUpMs;
const peaks = profiler.stop().statistics.map(({ beforeGC: { heapStatistics: heap } }) => heap.usedHeapSize + heap.externalMemory);
process.send!({ startUpMs, ms, bytes: Math.max(heldBytes(), ...peaks) - before } satisfies Cost);
