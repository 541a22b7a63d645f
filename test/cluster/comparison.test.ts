import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { imageName } from '../../lib/node/names.ts';
import { describeNative, podproof, resultsIn, scratchFolder } from './support.ts';

describeNative("a user's workloads, and the comparison", () => {
  const scratch = scratchFolder();
  const withPod = (container: object, ...more: object[]) => {
    const containers = [{ name: 'app', image: imageName('workload'), ...container }];
    const pod = { kind: 'Pod', metadata: { name: 'web' }, spec: { terminationGracePeriodSeconds: 1, containers } };
    writeFileSync(join(scratch.dir, 'web.yaml'), stringify({ kind: 'List', items: [pod, ...more] }));
    return ['--workload', 'web.yaml', '--provider', 'native'];
  };

  it('keep the credentials that a real program prints out of the reports', async () => {
    const env = [
      { name: 'LOGIN', valueFrom: { secretKeyRef: { name: 'login', key: 'word' } } },
      { name: 'API_TOKEN', value: 'second-canary' },
    ];
    const command = ['sh', '-c', 'echo said $LOGIN $API_TOKEN > /dev/termination-log; sleep 999'];
    const flags = withPod(
      { env, command },
      { kind: 'Secret', metadata: { name: 'login' }, stringData: { word: 'first-canary' } },
    );
    const { exitCode, all } = await podproof(scratch.dir, ['run', ...flags, '--real-images', '--reference', 'none']);
    const having = async (text) => (await execa('grep', ['-rlFe', text, 'reports'], { cwd: scratch.dir, reject: false })).stdout;
    expect([exitCode, await having('-canary')], all).to.eql([0, '']);
    expect(await having('said [hidden] [hidden]')).to.include('recording.jsonl');
  });

  it('show a change between two releases, which fails only if asked, until a baseline accepts it @nightly', async function () {
    this.timeout(10 * 60_000);
    const upgrade = ['upgrade', ...withPod({}), '--from', '1.33.4', '--to', '1.34.3', '--skip', 'in-place'];
    const exitOf = async (...args) => (await podproof(scratch.dir, args)).exitCode;
    expect(await exitOf(...upgrade)).to.equal(0);
    const { changes } = resultsIn(join(scratch.dir, 'reports/upgrade'));
    expect(changes.map(({ field }) => field)).to.include('status.observedGeneration');
    expect(await exitOf('judge', 'reports/upgrade', '--fail-on', 'change')).to.equal(1);
    expect(await exitOf('baseline', 'reports/judged', '--out', 'accepted.yaml')).to.equal(0);
    expect(await exitOf('judge', 'reports/upgrade', '--fail-on', 'change', '--baseline', 'accepted.yaml')).to.equal(0);
  });
});
