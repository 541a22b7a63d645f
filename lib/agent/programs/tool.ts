import { basename } from 'node:path';
import which from 'which';
import { runDetached } from '../../host/processes.ts';
import type { SourceContext } from './source.ts';

export type ToolContext = Pick<SourceContext, 'env' | 'signal'>;

/** A stalled package manager must end some day, and a slow line must still get a Kubernetes release through. */
const TOOL_TIMEOUT_MS = 30 * 60_000;

export async function findTool(name: string, { env }: ToolContext): Promise<string | undefined> {
  return (env.PATH && (await which(name, { path: env.PATH, nothrow: true }))) || undefined;
}

/** The tool's output. Its failure carries the end of what it said, on stderr or as `complaintIn` finds in its output. */
export async function runTool(
  tool: string,
  args: string[],
  { env, signal, cwd, complaintIn }: ToolContext & { cwd?: string; complaintIn?: (stdout: string) => string | undefined },
): Promise<string> {
  const result = await runDetached(tool, args, {
    cwd,
    env: { ...env, LC_ALL: 'C' },
    extendEnv: false,
    cancelSignal: signal,
    timeout: TOOL_TIMEOUT_MS,
    reject: false,
  });
  signal?.throwIfAborted();
  if (!result.failed) return result.stdout;
  const said = (result.stderr || complaintIn?.(result.stdout) || result.shortMessage || '').trim();
  throw new Error(`${basename(tool)} failed: ${withoutCredentials(said).slice(-600).replace(/\s+/g, ' ')}`);
}

/** A private mirror's address may hold a password, or conda's `/t/TOKEN/`. */
export function withoutCredentials(text: string): string {
  return text.replace(/:\/\/[^\s/]*@/g, '://').replace(/\/t\/[\w-]+\//g, '/');
}
