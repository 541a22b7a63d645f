// npm run draw -- COUNT SEED: prints branches of the reference kubelet, drawn at random, as mutants for `npm run mutants -- --from`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { randomLcg } from 'd3-random';
import { stringify } from 'yaml';
import { readGoProgram } from '../../lib/agent/mutants/go-program.ts';
import { referenceBinDir } from '../../lib/agent/mutants/mutants.ts';
import { type Instruction, instructionsIn, jumpsIn } from '../../lib/agent/mutants/plant.ts';
import { openPrograms } from '../../lib/agent/programs/index.ts';

const LIFECYCLE =
  /pkg\/kubelet\/((?:kuberuntime|prober|status|lifecycle|eviction|images|logs)\/\w+|pod_workers|kubelet_pods)\.go$/;
/** A jump that leads straight to one of these is the compiler's, and no choice of the source's. */
const HOUSEKEEPING = /^runtime\.(panic|goPanic|morestack|growslice|wbMove|wbZero)|gcWriteBarrier/;

/** A function is drawn by its size, and then one of its jumps. */
async function draw(count: number, seed: number) {
  const kubelet = join(await referenceBinDir(openPrograms(), 'kubelet'), 'kubelet');
  const { functions: all } = readGoProgram(readFileSync(kubelet));
  const housekeeping = new Set(all.filter(({ name }) => HOUSEKEEPING.test(name)).map(({ start }) => start));
  const functions = all.filter(
    ({ name, start, fileAt }) => /^k8s\.io\/kubernetes\/pkg\/kubelet[^[]*$/.test(name) && LIFECYCLE.test(fileAt(start)),
  );
  const bytes = functions.reduce((sum, { start, end }) => sum + end - start, 0);
  const random = randomLcg(seed);
  const drawn = new Map<string, string>();
  while (drawn.size < count) {
    let left = random() * bytes;
    const chosen = functions.find(({ start, end }) => (left -= end - start) < 0)!;
    const instructions = await instructionsIn(kubelet, chosen);
    const nextTurn = (from: number): Instruction | undefined =>
      instructions.find(({ address, name }) => address >= from && /^(call|j|ret)/.test(name));
    const isChoice = ({ address }): boolean =>
      LIFECYCLE.test(chosen.fileAt(address)) &&
      [address + 1, nextTurn(address)!.target].every((arm) => !housekeeping.has(nextTurn(arm)?.target ?? 0));
    const jumps = jumpsIn(instructions, chosen).filter(isChoice);
    const jump = jumps[Math.floor(random() * jumps.length)];
    if (!jump) continue;
    const change = `${chosen.name.replace('k8s.io/kubernetes/pkg/', '')}:${jump.line}.${jump.nth}=flip`;
    drawn.set(change, `${LIFECYCLE.exec(chosen.fileAt(jump.address))![1]}.go:${jump.line}`);
  }
  console.log(
    stringify(Object.fromEntries([...drawn].map(([change, at], index) => [`drawn-${index + 1}`, { at, plant: [change] }]))),
  );
}

await new Command('draw')
  .argument('<count>', 'how many', Number)
  .argument('<seed>', 'decides which', Number)
  .action(draw)
  .parseAsync();
