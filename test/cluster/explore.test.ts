import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { explorationSchema } from '../../lib/report/search/findings.ts';
import { specFileOf } from '../../lib/report/search/drafts.ts';
import { describeNative, podproof, resultsIn, scratchFolder } from './support.ts';
import { plantMutant } from '../../lib/agent/mutants/mutants.ts';
import { openPrograms } from '../../lib/agent/programs/index.ts';

const AGENT = { kubelet: { asked: '1.34.3' }, runtime: { name: 'containerd', asked: '1.7.24' } };

describeNative('explore', () => {
  const scratch = scratchFolder();

  it('writes a finding as a spec that fails with its fault, passes without, and is not green if its step never comes', async () => {
    const stop = { event: 'StopContainer', container: 'app' };
    const faults = { 'with-fault': [stop], 'without-fault': [], 'never-reached': [{ ...stop, nth: 3 }] };
    const files = Object.entries(faults).map(([id, steps]) => {
      const scenario = { shape: [], script: [], faults: steps.map((at) => ({ fault: 'error', at })) };
      writeFileSync(join(scratch.dir, `${id}.ts`), specFileOf({ id, invariant: 'grace-is-kept', how: 'any', scenario }, AGENT));
      return `${id}.ts`;
    });
    await podproof(scratch.dir, ['run', ...files, '--provider', 'native', '--reference', 'none']);
    const { results } = resultsIn(join(scratch.dir, 'reports/latest'));
    expect(results.map(({ verdict }) => verdict)).to.eql(['fail', 'pass', 'inconclusive']);
    expect(results[0].checks[0].seen).to.include('was killed with its sandbox before its grace period was over');
  });

  it('catches, by an upgrade in place alone, a kubelet that hashes containers in a way of its own @nightly', async function () {
    this.timeout(5 * 60_000);
    await plantMutant(
      openPrograms(),
      { program: 'kubelet', plant: ['kubelet/container.HashContainer=0'], harm: '' },
      scratch.dir,
    );
    const files = ['upgrade', 'restart-both'].map((id) => {
      const scenario = { shape: [], script: [], faults: [{ fault: id, at: { event: 'settled' } }] };
      writeFileSync(
        join(scratch.dir, `${id}.ts`),
        specFileOf({ id, invariant: 'healthy-pods-undisturbed', how: 'any', scenario }, AGENT),
      );
      return `${id}.ts`;
    });
    const verdictsOn = async (...agent) => {
      await podproof(scratch.dir, ['run', ...files, '--provider', 'native', ...agent]);
      return resultsIn(join(scratch.dir, 'reports/latest')).results.flatMap(({ spec, verdict }) =>
        files.includes(`${spec}.ts`) ? verdict : [],
      );
    };
    expect(await verdictsOn('--kubelet', './kubelet')).to.eql(['fail', 'pass']);
    expect(await verdictsOn('--kubelet', '1.34.3', '--reference', '1.34.0')).to.eql(['pass', 'pass']);
    expect(await verdictsOn('--kubelet', '1.34.3', '--reference', '1.33.4')).to.eql(['skipped', 'pass']);
  });

  it('is not green when it is interrupted, and goes on from there @nightly', async function () {
    this.timeout(20 * 60_000);
    const args = ['explore', '--provider', 'native', '--budget', '3m', '--seed', '1'];
    const read = () =>
      explorationSchema.parse(JSON.parse(readFileSync(join(scratch.dir, 'reports/explore/findings.json'), 'utf8')));
    const first = podproof(scratch.dir, args);
    for await (const line of first.iterable({ from: 'stderr' }))
      if (/: [1-9]\d* scenarios/.test(line) && !first.killed) first.kill('SIGINT');
    expect((await first).exitCode).to.equal(3);
    const before = read();
    expect(before.interrupted).to.be.true;

    expect((await podproof(scratch.dir, [...args, '--resume', '--kubelet', '1.33.4'])).all).to.include('was of another agent');
    const { exitCode, all } = await podproof(scratch.dir, [...args, '--resume']);
    const after = read();
    const otherwise = after.unconfirmed.some(({ untried }) => untried?.includes('budget')) ? 3 : 0;
    expect(exitCode, all).to.equal(after.findings.some(({ knownSpec, counts }) => !knownSpec || counts) ? 1 : otherwise);
    expect(after.durationMs - before.durationMs).to.be.below(1.05 * 180_000);
    expect(after.tally.played).to.be.above(before.tally.played);
    expect(after).to.include({ interrupted: false, startedAt: before.startedAt });
  });
});
