import { expect } from 'chai';
import { accountOfExit, causeIn, lastWords, logEnd } from '../../../lib/runner/logs.ts';
import { scratch } from '../../fixtures/support.ts';

const FATAL = 'F0102 03:04:05.678901 42 kubelet.go:1384] "Failed to start ContainerManager" err="no PodsandBox found"';
const frames = (count) => Array.from({ length: count }, (_, index) => `goroutine ${index} [select]:`);

describe('log excerpts', () => {
  const { file } = scratch();
  const log = (...lines) => file('kubelet.log', `${lines.join('\n')}\n`);

  it('gives the last 15 lines, or says that there are none', async () => {
    expect(await logEnd(log(...frames(40)))).to.equal(frames(40).slice(-15).join('\n'));
    expect(await logEnd(file('empty.log', ''))).to.equal('(It is empty.)');
  });

  it('gives only the line that says why, wherever a stack dump or the flags have pushed it', async () => {
    expect(await accountOfExit(log(FATAL, ...frames(100)))).to.equal(
      'It said: "Failed to start ContainerManager" err="no PodsandBox found".',
    );
    const flag = 'I0102 03:04:05.6 1 flags.go:64] FLAG: --address="0.0.0.0"';
    expect(await accountOfExit(log('waiting', ...Array(20).fill(flag)))).to.equal('The end of its log:\nwaiting');
  });

  it('says how to go on without a setting that the kubelet refuses', () => {
    const failed = (error) => causeIn(`E0102 03:04:05.6 1 run.go:72] "command failed" err="${error}"`);
    expect(failed('failed to parse kubelet flag: unknown flag: --pod-sysctls')).to.match(
      /^It said: failed .*leaveOut: \[--pod-sysctls\]/,
    );
    expect(failed('reserved-cpus: 0-1,32-33 is not a subset of online-cpus: 0-1')).to.include('add --reserved-cpus=0');
    expect(failed('cannot set feature gate Old to false, feature is locked')).to.include('kubelet.featureGates.Old');
    expect(failed('swap is on')).to.equal('It said: swap is on.');
  });

  it('finds the last reason for dying, and takes no ordinary error for one', async () => {
    for (const words of [
      'panic: nil map',
      'Error: unknown flag: --bogus',
      'E0102 03:04:05.6 1 run.go:72] "command failed" err="swap"',
    ]) {
      expect(await lastWords(log(FATAL, words, ...frames(3)))).to.equal(words);
    }
    expect(await lastWords(log('E0102 03:04:05.6 1 pod_workers.go:1] "Error syncing pod" err="panic: in a pod"'))).to.equal(
      undefined,
    );
  });

  it('keeps the cause at the end of a long line', async () => {
    const words = await lastWords(log(`Error: ${'failed to run: '.repeat(500)}swap is on`));
    expect(words)
      .to.match(/^Error: .* … .*swap is on$/)
      .and.have.length.below(410);
  });

  it('reads only the end of a large log', async () => {
    expect(await lastWords(log(FATAL, 'x'.repeat(5 * 1024 * 1024), 'still running'))).to.equal(undefined);
  });
});
