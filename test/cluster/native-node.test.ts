import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { runRound } from '../../lib/harness/round.ts';
import { heldCalls, killed, politePod, spec } from '../../lib/index.ts';
import { nativeProvider } from '../../lib/providers/native/provider.ts';
import { OutputFolder } from '../../lib/report/output-folder.ts';
import { describeNative, podproof, resultsIn, scratchFolder } from './support.ts';

const SOON = { ms: 60_000, why: 'ample' };

describeNative('a native node', () => {
  const scratch = scratchFolder();

  async function play(checks, body) {
    const site = await (await nativeProvider(openPrograms()).plan({})).prepare();
    const folder = await OutputFolder.open(scratch.dir);
    const options = { folder, signal: new AbortController().signal, switchedOff: [], keep: false, onStage() {} };
    const outcome = await runRound(
      { spec: spec({ id: 'trial', checks } as any, body), site, side: 'agent', path: 'specs/trial' },
      options,
    );
    await folder.close();
    return outcome;
  }

  it('has no route out, takes credentials, keeps them out of its logs, and recovers from each kind of outage', async () => {
    let tokens = '';
    const outcome = await play(
      { released: 'It runs', recovered: 'It runs' },
      async ({ node, pods, faults, check, entries, now }) => {
        const routes = (await node.readFile('/proc/net/route')).trim().split('\n').slice(1);
        expect(routes.map((route) => route.split('\t')[0])).to.deep.equal(['eth0']);
        expect(routes[0].split('\t')[1]).not.to.equal('00000000');

        const status = (url) =>
          `require('https').get('${url}', { rejectUnauthorized: false }, (reply) => console.log(reply.resume().statusCode))`;
        for (const url of ['https://127.0.0.1:6443/api', 'https://127.0.0.1:10250/pods']) {
          expect(await node.run([process.execPath, '-e', status(url)]), url).to.equal('401');
        }
        tokens = await node.readFile('/run/podproof/pki/tokens.csv');

        const hold = await faults.apply(heldCalls({ method: 'StartContainer', pod: { name: 'held' } }));
        const held = await pods.create(politePod('held'));
        await hold.landed();
        await pods.start(politePod('bystander'));
        expect(entries.some((entry) => entry.kind === 'cri' && entry.call.rule !== undefined)).to.equal(false);
        await hold.undo();
        await check('released', () => expect(held.running()).to.happenWithin(SOON));

        for (const service of ['runtime', 'kubelet'] as const) await (await faults.inject(killed(service))).undo();
        const later = await pods.create(politePod('later'));
        await check('recovered', () => expect(later.running(now())).to.happenWithin(SOON));
      },
    );

    expect(outcome.round.verdict, outcome.reason).to.equal('pass');
    const saved = readdirSync(join(scratch.dir, 'specs/trial')).map((file) =>
      readFileSync(join(scratch.dir, 'specs/trial', file), 'utf8'),
    );
    for (const line of tokens.trim().split('\n')) expect(saved.some((text) => text.includes(line.split(',')[0]))).to.equal(false);
  });

  it('fails the standing check when a mount outlives its pod', async () => {
    const outcome = await play({}, async ({ node, pods, inventory }) => {
      await pods.start(politePod('leaky'));
      const leak = `/run/leak-${(await inventory()).sandboxes[0].pod.uid}`;
      await node.run(['mkdir', leak]);
      await node.run(['mount', '-t', 'tmpfs', 'tmpfs', leak]);
    });
    expect(outcome.round.verdict).to.equal('fail');
    expect(outcome.checks.find(({ id }) => id === 'nothing-left-behind').seen).to.include('mount /run/leak-');
  });

  it('gives inconclusive, not pass, when the fault is switched off', async () => {
    const args = ['run', 'orphaned-sandbox-restart', '--provider', 'native', '--without-fault', 'remove-sandbox'];
    expect((await podproof(scratch.dir, args)).exitCode).to.equal(3);
    expect(resultsIn(join(scratch.dir, 'reports/latest')).results[0].reason).to.include('did not land');
  });
});
