import { split } from 'shlex';
import { Inconclusive } from '../../errors.ts';
import type { Node } from '../../node/node.ts';
import { shippedText } from '../shipped.ts';

const [SCRIPT, OUTPUT] = ['/run/podproof/setup', '/run/podproof/setup.log'];
const TAIL = 1500;
/** Shorter words are no secret. */
const SHORTEST_SECRET = 4;

/** It would fail on any node. */
export class ScriptFailure extends Inconclusive {}

/** Runs a profile's script as root on a node whose runtime is up, and whose kubelet is not yet. */
export async function runSetupScript(node: Node, script: string): Promise<void> {
  await node.writeFile(SCRIPT, script);
  // Named, since /run may not allow execution.
  const interpreter = split(/^#!(.*)/.exec(script)?.[1] ?? 'sh -e');
  const guard = ['unshare', '--mount', '--propagation=unchanged', 'sh', '-c', await shippedText('run-setup.sh'), 'run-setup.sh'];
  const command = [...guard, 'env', `SANDBOX_IMAGE=${node.sandboxImage.name}`, ...interpreter, SCRIPT];
  const status = await node.run(['sh', '-c', `"$@" > ${OUTPUT} 2>&1; echo $?`, 'sh', ...command]);
  if (status === '0') return;
  const output = withoutWordsOf(script, (await node.readFile(OUTPUT)) ?? '');
  throw new ScriptFailure(
    `The profile's set-up script ended with exit code ${status}. Its own words are hidden in its output:\n${output.slice(-TAIL)}`,
  );
}

/** Any word of the script may be a credential, and a shell repeats the lines that fail. */
export function withoutWordsOf(script: string, output: string): string {
  const words = [...new Set(script.split(/[\s'"=:@;|&()<>]+/))].filter((word) => word.length >= SHORTEST_SECRET);
  return words.sort((a, b) => b.length - a.length).reduce((text, word) => text.replaceAll(word, '…'), output.slice(-10 * TAIL));
}
