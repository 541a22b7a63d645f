import { messageOf, UsageError } from '../errors.ts';
import { removeNative } from '../providers/native/cluster.ts';
import { StateFolder } from '../providers/state.ts';

/** Goes by labels, and leaves alone whatever belongs to a run that is still alive. */
export async function clean(): Promise<void> {
  const all = await StateFolder.all();
  const abandoned = all.filter((state) => state.abandoned);
  const failures: string[] = [];
  for (const state of abandoned) {
    await removeNative(state).then(
      () => console.log(`Removed ${state.name}.`),
      (error: unknown) => failures.push(`Could not remove ${state.dir}: ${messageOf(error)}`),
    );
  }
  if (abandoned.length === 0) console.log('Nothing was left behind.');
  if (all.length > abandoned.length) console.log('What belongs to a run that is still going was left alone.');
  if (failures.length > 0) throw new UsageError(failures.join('\n'));
}
