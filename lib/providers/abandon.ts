import type { ChildProcess } from 'node:child_process';

/** Where a command is a wrapper script, a timeout kills the script alone, and execa would wait for its child to close the pipes. */
export function abandonOnceKilled<Child extends Pick<ChildProcess, 'once' | 'stdio'>>(child: Child): Child {
  child.once('exit', (_code, signal) => {
    if (signal) for (const pipe of child.stdio) pipe?.destroy();
  });
  return child;
}
