import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import lockfile from 'proper-lockfile';

/** A holder renews its lock every second, so one that has been silent for this long was killed. */
const STALE_MS = 10_000;
const POLL_MS = 100;

/** Taking over a stale lock is not atomic, and callers in one process would reach it in step. */
const oneAtATime = pLimit(1);

type Unlock = () => Promise<void>;

/** Takes `PATH.lock` unless it is held, by this process or another. */
export async function tryLock(path: string): Promise<Unlock | undefined> {
  await mkdir(dirname(path), { recursive: true });
  let lost = false;
  try {
    // The default ends the process. Work is staged privately and moved atomically, so a lost lock spoils nothing.
    const onCompromised = (): boolean => (lost = true);
    const unlock = await oneAtATime(() => lockfile.lock(path, { realpath: false, stale: STALE_MS, update: 1000, onCompromised }));
    return async () => (lost ? undefined : unlock());
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ELOCKED') return undefined;
    throw error;
  }
}

export async function withLock<T>(
  path: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void },
  work: () => Promise<T>,
): Promise<T> {
  let unlock = await tryLock(path);
  if (!unlock) onWait?.();
  while (!unlock) {
    await sleep(POLL_MS, undefined, { signal });
    unlock = await tryLock(path);
  }
  try {
    return await work();
  } finally {
    await unlock();
  }
}
