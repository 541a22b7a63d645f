// Faults against podproof itself. Its runs fill two cores, which would make another file's missed deadline inconclusive, so
// `npm run test:cluster` runs this file alone.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { REPORT_FILES } from '../../lib/report/store/files.ts';
import lingering from '../fixtures/lingering.spec.ts';
import { describeNative, playRounds, podproof, resultsIn, scratchFolder, sideBySide } from './support.ts';
import { WatchedRun } from './watched-run.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGKILL'];
const STAGES = {
  'as its cluster starts': (run) => run.processes().some(({ command }) => command.includes('kube-apiserver')),
  'in mid-spec': (run) => run.podRuns(),
  'as it writes its reports': (run) => run.labels().some(({ provider }) => provider === 'report') && run.verdict() === 'pass',
};

describeNative('how a native run ends', () => {
  const scratch = scratchFolder();
  const begin = (name, options?) => new WatchedRun(join(scratch.dir, name), options);

  it('leaves nothing on SIGINT, SIGTERM and SIGKILL while it waits for a download @nightly', async () => {
    const interrupt = async (signal) => {
      const mirror = createServer().listen(0, '127.0.0.1');
      await once(mirror, 'listening');
      const asked = once(mirror, 'request');
      // With no package manager on the PATH, the programs come from the mirror.
      const env = {
        PATH: '',
        PODPROOF_CACHE: 'cache',
        PODPROOF_MIRROR: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`,
      };
      const run = begin(signal, { env });
      await Promise.race([asked, run.child]);
      run.child.kill(signal);
      const { exitCode, all } = await run.child.finally(() => mirror.close());
      expect([exitCode, run.leftovers()], all).to.eql([signal === 'SIGKILL' ? undefined : 3, []]);
    };
    await sideBySide(SIGNALS, interrupt);
  });

  for (const [stage, reached] of Object.entries(STAGES)) {
    it(`keeps its results so far on SIGINT, SIGTERM and SIGKILL ${stage}, and after clean leaves nothing${stage === 'in mid-spec' ? '' : ' @nightly'}`, async () => {
      const interrupt = async (signal) => {
        const run = begin(signal);
        await run.until(reached);
        run.child.kill(signal);
        const { exitCode, signal: endedBy, all } = await run.child;
        const done = stage === 'as it writes its reports';
        expect(run.verdict(), all).to.equal(done ? 'pass' : 'inconclusive');
        if (signal === 'SIGKILL') await podproof(run.dir, ['clean']);
        else expect(exitCode ?? endedBy, `${signal}\n${all}`).to.be.oneOf(done ? [0, 3] : [3]);
        expect(run.leftovers(), signal).to.eql([]);
        for (const file of ['index.html', 'junit.xml']) expect(existsSync(join(run.dir, 'out', file)), file).to.equal(true);
      };
      await sideBySide(SIGNALS, interrupt);
    });
  }

  it('leaves nothing of a container that runc left frozen @nightly', async function () {
    if (!existsSync('/sys/fs/cgroup/freezer')) this.skip();
    const run = begin('frozen');
    await run.until(() => run.podRuns());
    const states = run.labels().flatMap(({ cgroups }) => cgroups.map((group) => join(group, 'kubepods/freezer.state')));
    writeFileSync(states.find(existsSync), 'FROZEN');
    run.child.kill('SIGINT');
    const { exitCode, all } = await run.child;
    expect([exitCode, run.leftovers()], all).to.eql([3, []]);
  });

  describe('on a signal to its whole process group', () => {
    // Without its cache, tsx needs its esbuild service for any late import, and the signal kills that service.
    const beginAsJob = (name) => begin(name, { ownGroup: true, env: { TSX_DISABLE_CACHE: '1' } });

    async function expectEveryReport(run, verdict, exitCodes) {
      const { exitCode, all } = await run.child;
      expect(exitCode, all).to.be.oneOf(exitCodes);
      expect([run.verdict(), run.leftovers()], all).to.eql([verdict, []]);
      const read = (file) => readFileSync(join(run.dir, file), 'utf8');
      for (const file of ['summary.md', 'out/junit.xml', 'out/index.html']) expect(read(file), file).to.include('lingering');
      expect(read('out/index.html').includes('Observable Plot'), 'the page has its script').to.equal(true);
      expect(read(`out/${REPORT_FILES.allure}`).includes('allureReportData'), 'Allure has its data').to.equal(true);
    }

    it('writes every report after Ctrl-C or SIGTERM in mid-spec', async () => {
      await sideBySide(['SIGINT', 'SIGTERM'], async (signal) => {
        const run = beginAsJob(signal);
        await run.until(() => run.podRuns());
        run.signalGroup(signal);
        await expectEveryReport(run, 'inconclusive', [3]);
        expect(existsSync(join(run.dir, 'out/specs/lingering/agent-1/kubelet.log')), 'kubelet.log').to.equal(true);
      });
    });

    it('writes every report after Ctrl-C while Allure runs @nightly', async () => {
      const run = beginAsJob('allure');
      await run.until(() => run.allureRuns());
      run.signalGroup('SIGINT');
      await expectEveryReport(run, 'pass', [0, 3]);
    });

    it('writes every report when the reader of its output dies too, as tee does', async () => {
      const run = beginAsJob('tee');
      await run.until(() => run.podRuns());
      for (const pipe of [run.child.stdout, run.child.stderr]) pipe.destroy();
      run.signalGroup('SIGINT');
      await expectEveryReport(run, 'inconclusive', [3]);
    });
  });

  it('gives the cause when a program dies in mid-spec, and fails the agent only if that is its runtime @nightly', async () => {
    const victims = {
      etcd: [({ command }) => command.startsWith('etcd'), /etcd ended unasked/],
      apiserver: [({ command }) => /^\S*kube-apiserver/.test(command), /apiserver ended unasked|API server stopped answering/],
      runtime: [({ command }) => /^\S*containerd --config/.test(command), /runtime ended unasked/],
      proxy: [({ command, onNode }) => onNode && command.startsWith(process.execPath), /process on the node ended/],
    };
    const strike = async ([name, [isVictim, reason]]) => {
      const run = begin(name);
      await run.until(() => run.podRuns());
      process.kill(run.processes().find(isVictim).pid, 'SIGKILL');
      const { exitCode, all } = await run.child;
      const outcome = name === 'runtime' ? [1, 'fail'] : [3, 'inconclusive'];
      expect([exitCode, run.verdict(), run.leftovers()], all).to.eql([...outcome, []]);
      expect(resultsIn(join(run.dir, 'out')).results[0].reason).to.match(reason);
    };
    await sideBySide(Object.entries(victims), strike);
  });

  it('misses nothing when its watches are dropped again and again @nightly', async () => {
    let dropped = 0;
    const drop = ({ request }) => {
      if (request.path.includes('watch=true')) setTimeout(() => (dropped++, request.socket?.destroy()), 300);
    };
    subscribe('http.client.request.start', drop);
    const [{ round, reason }] = await playRounds(join(scratch.dir, 'out'), [lingering]).finally(() =>
      unsubscribe('http.client.request.start', drop),
    );
    expect(round.verdict, reason).to.equal('pass');
    expect(dropped).to.be.above(10);
  });

  it('says so, and gives no verdict, when the output disk fills in mid-spec @nightly', async () => {
    const out = join(scratch.dir, 'full/out');
    mkdirSync(out, { recursive: true });
    await execa('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', out]);
    try {
      const run = begin('full');
      await run.until(() => run.podRuns());
      await execa('dd', ['if=/dev/zero', `of=${out}/filler`, 'bs=4k', 'count=512'], { reject: false });
      const { exitCode, all } = await run.child;
      expect([exitCode, run.verdict(), run.leftovers()], all).to.eql([2, 'inconclusive', []]);
      expect(all).to.include('could not all be written').and.include('ENOSPC');
    } finally {
      await execa('umount', [out]);
    }
  });

  it("runs beside another run, whose cluster clean leaves alone, as it does the user's files @nightly", async () => {
    const [first, second] = [begin('first'), begin('second')];
    mkdirSync(join(first.dir, 'podproof-of-the-user'));
    await first.until(() => first.podRuns());
    writeFileSync(join(first.dir, 'out/mine.txt'), 'mine');
    const cleaned = await podproof(first.dir, ['clean']);
    expect(cleaned.stdout).to.include('still going was left alone');

    const ended = await Promise.all([first.child, second.child]);
    expect([first.verdict(), second.verdict()], ended.map(({ all }) => all).join('\n')).to.eql(['pass', 'pass']);
    expect([first.leftovers(), second.leftovers()]).to.eql([[], []]);
    expect(readdirSync(first.dir)).to.include('podproof-of-the-user');
    expect(readFileSync(join(first.dir, 'out/mine.txt'), 'utf8')).to.equal('mine');
  });
});
