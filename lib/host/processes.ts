import { fileURLToPath } from 'node:url';
import { createRequire } from 'node:module';
import { execa, type Options, type ResultPromise } from 'execa';

const END_WITH_RUN = fileURLToPath(new URL('end-with-run.sh', import.meta.url));

type DetachedOptions = Pick<Options, 'cwd' | 'env' | 'extendEnv' | 'timeout' | 'cancelSignal' | 'reject'>;

/**
 * Runs a command in a process group of its own. Ctrl-C signals the terminal's whole group, and must not kill what podproof
 * needs to finish its reports. The command and its children are still killed when podproof ends, even by SIGKILL.
 */
export function runDetached(file: string, args: string[], options: DetachedOptions = {}): ResultPromise<DetachedOptions> {
  return execa('/bin/sh', [END_WITH_RUN, file, ...args], { ...options, detached: true });
}

const ESBUILD = createRequire(import.meta.url).resolve('esbuild/bin/esbuild');

/**
 * A TypeScript program and all that it imports, as one script. It runs esbuild's command line, because esbuild's API
 * keeps a service in podproof's process group, and fails for good once Ctrl-C has killed that service.
 */
export async function bundle(entry: string, flags: string[]): Promise<string> {
  // A tsconfig.json above podproof's folder belongs to the user's project.
  return (await runDetached(ESBUILD, [entry, '--bundle', '--tsconfig-raw={}', '--log-level=error', ...flags])).stdout;
}
