import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describeNative, podproof, resultsIn, scratchFolder, until } from './support.ts';

describeNative('how a native run ends', () => {
  const scratch = scratchFolder();
  const stateFolders = () => readdirSync(scratch.dir).filter((name) => name.startsWith('podproof-'));
  const cgroups = () =>
    stateFolders().flatMap((name) => JSON.parse(readFileSync(join(scratch.dir, name, 'podproof-label.json'), 'utf8')).cgroups);

  /** A run whose pods are running, with its cgroups and the processes in them. */
  async function runUnderWay(out) {
    const run = podproof(scratch.dir, ['run', 'static-pod-readd', '--provider', 'native', '--out', out]);
    const recording = join(scratch.dir, out, 'specs/static-pod-readd/agent-1/recording.jsonl');
    await until(
      () => run.exitCode !== null || (existsSync(recording) && readFileSync(recording, 'utf8').includes('"phase":"Running"')),
    );
    const groups = cgroups();
    const lists = groups.flatMap((group) =>
      readdirSync(group, { recursive: true })
        .map((file) => join(group, String(file)))
        .filter((file) => file.endsWith('cgroup.procs')),
    );
    const pids = [...new Set(lists.flatMap((file) => readFileSync(file, 'utf8').split('\n').filter(Boolean)))];
    expect(pids.length).to.be.above(5);
    return { run, groups, alive: () => pids.filter((pid) => existsSync(`/proc/${pid}/root/proc`)) };
  }

  it('writes its reports on Ctrl-C, keeps the user’s files, and leaves nothing', async () => {
    mkdirSync(join(scratch.dir, 'out'));
    writeFileSync(join(scratch.dir, 'out/mine.txt'), 'mine');
    const { run, groups, alive } = await runUnderWay('out');
    run.kill('SIGINT');

    expect((await run).exitCode).to.equal(3);
    const { interrupted, results } = resultsIn(join(scratch.dir, 'out'));
    expect([interrupted, results[0].verdict]).to.deep.equal([true, 'inconclusive']);
    for (const file of [
      'mine.txt',
      'index.html',
      'junit.xml',
      'allure/index.html',
      'specs/static-pod-readd/agent-1/kubelet.log',
    ]) {
      expect(existsSync(join(scratch.dir, 'out', file)), file).to.equal(true);
    }
    expect([alive(), groups.filter(existsSync), stateFolders()]).to.deep.equal([[], [], []]);
  });

  it('takes its cluster with it on SIGKILL, and clean removes the rest, and nothing else', async () => {
    const { run, groups, alive } = await runUnderWay('out');
    await podproof(scratch.dir, ['clean']);
    expect(groups.filter(existsSync), 'the cgroups of a live run').to.deep.equal(groups);

    run.kill('SIGKILL');
    await run;
    await until(() => alive().length === 0);
    expect(resultsIn(join(scratch.dir, 'out')).interrupted).to.equal(true);

    mkdirSync(join(scratch.dir, 'podproof-of-the-user'));
    expect((await podproof(scratch.dir, ['clean'])).exitCode).to.equal(0);
    expect([groups.filter(existsSync), stateFolders()]).to.deep.equal([[], ['podproof-of-the-user']]);
  });
});
