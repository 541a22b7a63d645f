// In a private engine that outlives each run, as a user's Docker does.
import { join } from 'node:path';
import { expect } from 'chai';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { startPrivateEngine } from '../../lib/providers/kind/private-engine.ts';
import { describeNative, podproof, resultsIn, scratchFolder } from '../cluster/support.ts';
import { WatchedRun } from '../cluster/watched-run.ts';

describeNative('on kind', () => {
  const scratch = scratchFolder();
  let owner, env;

  before(async () => {
    owner = await startPrivateEngine(openPrograms(), new AbortController().signal);
    env = owner.engine.env;
  });
  after(() => owner?.stop());

  const listed = async (...command) => (await owner.engine.docker([...command, '--quiet'])).split('\n').filter(Boolean);
  const nodes = () => listed('ps', '--filter', 'label=io.x-k8s.kind.cluster');
  const leftovers = async (run) => [
    ...(await listed('ps', '--all')),
    ...(await listed('volume', 'ls')),
    ...(await listed('network', 'ls', '--filter', 'type=custom')),
    ...run.leftovers(),
  ];
  const begin = () => new WatchedRun(scratch.dir, { provider: 'kind', env });

  // It also builds the node image for the rest.
  it('passes the core with a profile that has the systemd cgroup driver', async () => {
    const flags = ['--provider', 'kind', '--build-images', '--agent', 'systemd', '--reference', 'none', '--out', 'out'];
    const { exitCode, all } = await podproof(scratch.dir, ['run', 'core', ...flags], env);
    expect(exitCode, all).to.equal(0);
    const { overridden, confirmed, notInEffect } = resultsIn(join(scratch.dir, 'out')).agent.configuration;
    expect(overridden.map(({ setting }) => setting)).to.not.include('kubelet.cgroupDriver');
    expect([confirmed > 0, notInEffect]).to.eql([true, []]);
  });

  const stages = {
    'as kind makes the nodes': (run) => run.until(async () => (await nodes()).length > 0),
    'in mid-spec': (run) => run.until(() => run.podRuns()),
  };
  for (const [stage, reach] of Object.entries(stages)) {
    for (const signal of ['SIGINT', 'SIGKILL']) {
      it(`is inconclusive on ${signal} ${stage}, and after clean leaves nothing`, async () => {
        const run = begin();
        await reach(run);
        run.child.kill(signal);
        const { exitCode, all } = await run.child;
        if (signal === 'SIGKILL') await podproof(run.dir, ['clean'], env);
        else expect(exitCode, all).to.equal(3);
        expect([run.verdict(), await leftovers(run)], all).to.eql(['inconclusive', []]);
      });
    }
  }

  for (const role of ['control-plane', 'worker']) {
    it(`is inconclusive when the ${role} dies in mid-spec`, async () => {
      const run = begin();
      await run.until(() => run.podRuns());
      await owner.engine.docker(['kill', ...(await listed('ps', '--filter', `label=io.x-k8s.kind.role=${role}`))]);
      const { exitCode, all } = await run.child;
      expect([exitCode, run.verdict(), await leftovers(run)], all).to.eql([3, 'inconclusive', []]);
    });
  }
});
