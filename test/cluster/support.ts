import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { referenceBinDir } from '../../lib/agent/mutants/mutants.ts';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { assess, roundOf } from '../../lib/judge/verdict/round.ts';
import { Pool } from '../../lib/runner/pool.ts';
import { nativeProvider } from '../../lib/providers/native/provider.ts';
import { OutputFolder } from '../../lib/report/store/output-folder.ts';

export const BIN = fileURLToPath(new URL('../../bin/podproof.js', import.meta.url));

/** Declares a suite that starts native clusters, which is skipped on a machine that cannot host them. */
export function describeNative(title, body) {
  describe(title, function () {
    // The first test may have to fetch the programs.
    this.timeout(10 * 60_000);
    before(async function () {
      await nativeProvider(openPrograms())
        .checkMachine()
        .catch((error) => {
          console.log(`    Skipped: ${error.message}`);
          this.skip();
        });
    });
    body();
  });
}

/** A folder for each test, removed after it. */
export function scratchFolder(parent = tmpdir()) {
  const scratch = { dir: '' };
  beforeEach(() => (scratch.dir = mkdtempSync(join(parent, 'cluster-test-'))));
  afterEach(() => rmSync(scratch.dir, { recursive: true, force: true }));
  return scratch;
}

/** With `dir` as its TMPDIR, so that all that it leaves behind is in there. */
export function podproof(dir, args, env = {}, { detached = false } = {}) {
  return execa(process.execPath, [BIN, ...args], {
    cwd: dir,
    env: { ...env, TMPDIR: dir },
    detached,
    reject: false,
    all: true,
    // By default execa follows a test's SIGTERM with a SIGKILL of its own.
    forceKillAfterDelay: false,
  });
}

/** Throws a failure only once all have ended, so that no run is left writing into a folder that is being removed. */
export async function sideBySide(items, test) {
  const tests = items.map(test);
  await Promise.allSettled(tests);
  return Promise.all(tests);
}

/** Plays each spec once on the reference agent, as a run would. */
export async function playRounds(dir, specs, options = {}) {
  const provider = nativeProvider(openPrograms());
  const prepared = await (await provider.plan({})).prepare();
  const folder = await OutputFolder.open(dir);
  const { signal } = new AbortController();
  const pool = new Pool({ jobs: 2, share: true, keep: false, switchedOff: [], signal, onStage() {}, ...options });
  const outcomes = await Promise.all(
    specs.map((spec) => pool.play({ spec, prepared, folder, side: 'agent', path: `specs/${spec.id}` })),
  );
  await pool.idle();
  await Promise.all([provider.close(), folder.close()]);
  return outcomes.map((outcome, index) => ({
    ...outcome,
    round: roundOf(specs[index], outcome),
    reason: assess(specs[index], outcome).doubt,
  }));
}

export function resultsIn(dir) {
  return JSON.parse(readFileSync(join(dir, 'results.json'), 'utf8'));
}

export function script(path, lines) {
  writeFileSync(path, ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  return path;
}

export async function referenceKubelet() {
  return join(await referenceBinDir(openPrograms(), 'kubelet'), 'kubelet');
}

/** Mocha's own timeout ends a wait that is in vain. */
export async function until(condition) {
  while (!(await condition())) await sleep(100);
}
