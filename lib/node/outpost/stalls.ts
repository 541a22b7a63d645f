// A program is stalled by a lock that it waits for: one of its own, or one that a wrapper takes before running it.
import { once } from 'node:events';
import { appendFile, mkdir, mkdtemp, readFile, realpath, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { quote } from 'shlex';
import which from 'which';

const OCI_RUNTIMES = ['runc', 'crun', 'runsc'];
const STALLS = '/run/podproof/stalls';
const LOOK_EVERY_MS = 50;

/** Holds the file's lock until the function that it gives is called. `onWaiter` is called once, when a process waits for it. */
export async function holdLock(path: string, onWaiter: () => void): Promise<() => Promise<void>> {
  await mkdir(dirname(path), { recursive: true });
  const holder = execa('flock', [path, 'sh', '-c', 'echo held; exec cat'], { reject: false });
  await Promise.race([once(holder.stdout, 'data'), holder.then(({ message }) => Promise.reject(new Error(message)))]);
  const waiter = new RegExp(`^(\\d+): FLOCK +ADVISORY +WRITE +${holder.pid} .*\\n\\1: +->`, 'm');
  const watching = (async (): Promise<void> => {
    for (; !holder.stdin.writableEnded; await sleep(LOOK_EVERY_MS))
      if (waiter.test(await readFile('/proc/locks', 'utf8'))) return onWaiter();
  })();
  return async () => {
    holder.stdin.end();
    await Promise.all([holder, watching]);
  };
}

/** The lock that a wrapped OCI runtime waits for before a command such as `create`. */
export function lockOfCommand(command: string): string {
  return join(STALLS, `${command}.lock`);
}

/** Hides each OCI runtime on the PATH under a wrapper. `journal` is that of a machine, which then undoes the mounts. */
export async function wrapOciRuntimes(journal?: string): Promise<void> {
  await mkdir(STALLS, { recursive: true });
  const found = await Promise.all(OCI_RUNTIMES.map((name) => which(name, { nothrow: true })));
  for (const path of await Promise.all(found.filter((path) => path !== null).map((path) => realpath(path)))) {
    const folder = await mkdtemp(join(STALLS, 'runtime-'));
    // No program can be run from /run itself on most nodes.
    await execa('mount', ['--types=tmpfs', '--options=size=1m', 'podproof', folder]);
    const [wrapper, original] = [join(folder, 'wrapper'), join(folder, basename(path))];
    const waiting = `for word; do [ ! -e "${lockOfCommand('$word')}" ] || flock --shared "${lockOfCommand('$word')}" true; done`;
    await writeFile(wrapper, `#!/bin/sh\n${waiting}\nexec ${quote(original)} "$@"\n`, { mode: 0o755 });
    await writeFile(original, '');
    await execa('mount', ['--bind', '--make-private', path, original]);
    if (journal) await appendFile(journal, `mount ${path}\n`, { flush: true });
    await execa('mount', ['--bind', wrapper, path]);
  }
}
