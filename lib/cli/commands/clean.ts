import { messageOf, UsageError } from '../../errors.ts';
import { removeNamespace } from '../../providers/existing/cluster.ts';
import { type Engine, openEngine } from '../../providers/kind/engine.ts';
import { removeAbandoned, removeAbandonedDrafts } from '../../providers/kind/labels.ts';
import { removeNative } from '../../providers/native/isolated-host.ts';
import { StateFolder } from '../../providers/state.ts';
import { orRefusal } from '../choose-provider.ts';
import { cleanMachine } from '../../providers/machine/connection.ts';
import { machineCommand, type MachineOptions } from '../provider-options.ts';

/** Those that answer, by name, of the engine that a run would use now and the engines that these clusters were made on. */
async function enginesOf(states: StateFolder[]): Promise<Map<string, Engine>> {
  const engines = new Map<string, Engine>();
  for (const name of new Set([undefined, ...states.map(({ label }) => label.engine)])) {
    if (name && engines.has(name)) continue;
    const engine = await orRefusal(openEngine(name ? { KIND_EXPERIMENTAL_PROVIDER: name } : {}));
    if (typeof engine !== 'string') engines.set(engine.name, engine);
  }
  return engines;
}

const ON_THE_MACHINE = "podproof's changes to the machine";

async function undoOn(machine: string[]): Promise<string[]> {
  return (await cleanMachine(machine)) ? [ON_THE_MACHINE] : [];
}

/** Gives the names of what it removed. */
async function remove(state: StateFolder): Promise<string[]> {
  const { machine, visit } = state.label;
  const undone = machine ? await undoOn(machine) : [state.name];
  await (visit ? removeNamespace(state) : removeNative(state));
  return undone;
}

/** Goes by labels, and leaves alone whatever belongs to a run that is still alive. */
export async function clean(options: MachineOptions = {}): Promise<void> {
  const named = machineCommand(options);
  const all = await StateFolder.all();
  const abandoned = all.filter((state) => state.abandoned);
  const removed = new Set<string>();
  const failures: string[] = [];
  const attempt = async (what: string, removal: Promise<string[]>): Promise<void> => {
    for (const name of await removal.catch(
      (error: unknown) => (failures.push(`Could not remove ${what}: ${messageOf(error)}`), []),
    )) {
      removed.add(name.toLowerCase());
    }
  };

  // A private engine's containers go with its processes.
  const engines = await enginesOf(abandoned);
  for (const engine of engines.values()) {
    await attempt('the kind clusters', removeAbandoned(engine));
    await attempt('the unfinished node images', removeAbandonedDrafts(engine));
  }
  if (named) await attempt(ON_THE_MACHINE, undoOn(named));
  for (const state of abandoned)
    await attempt(state.label.machine ? `${ON_THE_MACHINE} that ${state.dir} names` : state.dir, remove(state));

  if (removed.size > 0) console.log(`Removed ${[...removed].join(', ')}.`);
  else if (failures.length === 0) console.log('Nothing was left behind.');
  if (all.length > abandoned.length) console.log('What belongs to a run that is still going was left alone.');
  const unreached = abandoned.some(({ label }) => label.provider === 'kind' && !engines.has(label.engine ?? 'docker'));
  if (unreached && !abandoned.some(({ label }) => label.provider === 'engine')) {
    console.log('A container engine did not answer, so kind nodes may remain. Run clean again when it is up.');
  }
  if (failures.length > 0) throw new UsageError(failures.join('\n'));
}
