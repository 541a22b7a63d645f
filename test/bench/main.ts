import { mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Terminal } from '../../lib/cli/choose-provider.ts';
import { withTerminal } from '../../lib/cli/environment.ts';
import { messageOf } from '../../lib/errors.ts';
import { StateFolder } from '../../lib/providers/state.ts';
import { type Measure, type Measurement, OUT } from './measure.ts';
import { catalogue, everything, kind } from './measures/catalogue.ts';
import { commands } from './measures/commands.ts';
import { clusterStart } from './measures/cluster-start.ts';
import { explore } from './measures/explore.ts';
import { lifecycle } from './measures/lifecycle.ts';
import { proxyCall } from './measures/proxy-call.ts';
import { proxyDeletion } from './measures/proxy-deletion.ts';
import { render } from './measures/render.ts';
import { diagnose } from './measures/diagnose.ts';

const MEASURES: Record<string, Measure> = {
  catalogue,
  lifecycle,
  everything,
  kind,
  commands,
  'cluster-start': clusterStart,
  'proxy-call': proxyCall,
  'proxy-deletion': proxyDeletion,
  explore,
  render,
  diagnose,
};

type Outcome = Measurement | { error: string };

/** A failure is saved too, or the figures of an earlier run would stand for this one. */
async function take(name: string, terminal: Terminal, beside?: string): Promise<Outcome> {
  const machine = { processor: cpus()[0]?.model, cores: availableParallelism(), memoryBytes: totalmem(), load: loadavg()[0] };
  const startedAt = new Date();
  const scratch = await StateFolder.create('bench');
  terminal.progress.update(name, `Measuring ${name}`);
  const outcome = await MEASURES[name]!({ ...terminal, beside, scratch: scratch.dir }).catch((error: unknown) => ({
    error: messageOf(error),
  }));
  terminal.progress.finish(name);
  await scratch.remove();
  const saved = { name, startedAt, durationMs: Date.now() - startedAt.getTime(), node: process.version, machine, ...outcome };
  await mkdir(OUT, { recursive: true });
  await writeFile(join(OUT, `${name}.json`), `${JSON.stringify(saved, null, 2)}\n`);
  return outcome;
}

function linesOf(name: string, outcome: Outcome): string[] {
  if ('error' in outcome) return [`NOT MEASURED  ${name}: ${outcome.error}`];
  return [
    ...outcome.figures.map(
      ({ name, value, target, met }) => `${met ? 'met   ' : 'MISSED'}  ${name}: ${value} (target: ${target})`,
    ),
    ...outcome.details.map((detail) => `          ${detail}`),
  ];
}

async function main(asked: string[], terminal: Terminal, beside?: string): Promise<number> {
  const known = Object.keys(MEASURES);
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    console.error(`There is no measure "${unknown}". There are: ${known.join(', ')}.`);
    return 2;
  }
  const outcomes: Outcome[] = [];
  for (const name of asked.length > 0 ? asked : known) {
    if (terminal.signal.aborted) return 3;
    const outcome = await take(name, terminal, beside);
    console.log(linesOf(name, outcome).join('\n'));
    outcomes.push(outcome);
  }
  console.log(`Saved in ${OUT}`);
  if (outcomes.some((outcome) => 'figures' in outcome && outcome.figures.some(({ met }) => !met))) return 1;
  return outcomes.some((outcome) => 'error' in outcome) ? 3 : 0;
}

const { positionals, values } = parseArgs({ options: { beside: { type: 'string' } }, allowPositionals: true });
process.exitCode = await withTerminal((terminal) => main(positionals, terminal, values.beside && resolve(values.beside)));
