import { expect } from 'chai';
import { failingCalls, firstEntry, politePod, WORK } from '../../lib/index.ts';
import { exampleSpec } from '../fixtures/rounds.ts';
import { describeNative, playRounds, scratchFolder } from './support.ts';

const START = { ms: 3 * WORK, why: 'ample work' };
const sharing = (id, body) => exampleSpec({ id, sharesCluster: true, checks: { runs: 'The pod runs' }, relative: [], body });

describeNative('specs that share a cluster', () => {
  const scratch = scratchFolder();

  const playTogether = (...specs) => playRounds(scratch.dir, specs);

  it("do not meet each other's faults, though their pods have one name", async () => {
    let faultLanded, neighbourRan;
    const [landing, running] = [
      new Promise((resolve) => (faultLanded = resolve)),
      new Promise((resolve) => (neighbourRan = resolve)),
    ];
    const outcomes = await playTogether(
      sharing('faulty', async ({ pods, faults, check }) => {
        const fault = await faults.apply(failingCalls({ method: 'RunPodSandbox', pod: { name: 'twin' } }, 'Unknown'));
        const pod = await pods.create(politePod('twin'));
        await fault.landed().finally(faultLanded);
        await running;
        await check('runs', () => expect(pod.answers('RunPodSandbox').map(({ outcome }) => outcome.code)).not.to.include('OK'));
      }),
      sharing('sound', async ({ pods, check }) => {
        await landing;
        const pod = await pods.create(politePod('twin'));
        await check('runs', () => expect(pod.running()).to.happenWithin(START)).finally(neighbourRan);
      }),
    );
    expect(outcomes.map(({ round: { verdict, shared } }) => [verdict, shared])).to.eql([
      ['pass', true],
      ['pass', true],
    ]);
  });

  it('blame only the one that crashes the kubelet', async () => {
    let crashed;
    const crash = new Promise((resolve) => (crashed = resolve));
    const [culprit, neighbour] = await playTogether(
      sharing('culprit', async ({ node, given, now }) => {
        const since = now();
        await node.run(['sh', '-c', 'kill -KILL "$(pidof kubelet)"']);
        await given(firstEntry('the kubelet exits', since, ({ kind }) => kind === 'exit')).finally(crashed);
      }),
      sharing('neighbour', async ({ pods, check }) => {
        await crash;
        const pod = await pods.create(politePod('web'));
        await check('runs', () => expect(pod.running()).to.happenWithin(START));
      }),
    );
    expect([culprit, neighbour].map(({ sharedRound, round }) => [sharedRound.verdict, round.verdict])).to.eql([
      ['fail', 'fail'],
      ['fail', 'pass'],
    ]);
  });
});
