// What `"require": ["podproof/mocha"]` loads. It is JavaScript, since it is what lets mocha load TypeScript.
import process from 'node:process';
import 'tsx';

const NO_JUDGEMENT = 3;

let finish;

/** `this` is mocha's runner, except under --watch, where an engine must not outlive the run whose files it has loaded. */
export async function mochaGlobalSetup() {
  if (this.isParallelMode?.()) finish = await (await import('./shared-engine.ts')).shareEngine();
}

export async function mochaGlobalTeardown() {
  const answer = await finish?.();
  // mocha's --fail-zero would not do: in a parallel run it fails each file that --grep leaves out.
  const ranNothing = this.stats?.tests === 0 && this.failures === 0;
  const trouble = ranNothing ? 'Nothing was judged: no test ran. Check the files and --grep.' : answer?.failure?.message;
  if (trouble === undefined) return;
  process.stderr.write(`podproof: ${trouble}\n`);
  // mocha has counted its failures by now, and would overwrite `process.exitCode` with that count.
  if (this.failures === 0) process.once('exit', () => process.exit(NO_JUDGEMENT));
}
