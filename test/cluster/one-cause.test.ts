import { join } from 'node:path';
import { expect } from 'chai';
import { CRI_TABLE, KUBELET_HEAD, layOut } from '../fixtures/root.ts';
import { describeNative, podproof, resultsIn, scratchFolder } from './support.ts';

const RUNC = `[${CRI_TABLE}.containerd.runtimes.runc]\nruntime_type = "io.containerd.runc.v2"\noptions = { BinaryName = "/usr/bin/pp-runc" }`;

/** The files of a profile whose runc runs these lines first. */
const withRunc = (lines: string, containerd = '1.7.24') => ({
  'node.yaml': `root: root\nruntime: { version: ${containerd}, configInRoot: /etc/containerd/config.toml }`,
  'root/etc/containerd/config.toml': `version = 2\n${RUNC}`,
  'root/usr/bin/pp-runc': `#!/bin/sh\n${lines}\nexec runc "$@"`,
});

describeNative('an excuse covers one cause @nightly', () => {
  const scratch = scratchFolder();
  const command = (line: string) => podproof(scratch.dir, line.split(' '));

  async function expectRun(line: string, code: number) {
    const { exitCode, all } = await command(`${line} --provider native --out out`);
    expect(exitCode, all).to.equal(code);
    return resultsIn(join(scratch.dir, 'out')).results[0];
  }

  it('a runtime that runs true in place of every probe is not known for a probe that hangs', async () => {
    const lines = `for arg; do [ "$last" = --process ] && sed -i 's/"args":[^]]*]/"args":["true"]/' "$arg"; last=$arg; done`;
    layOut(scratch.dir, withRunc(lines));
    const { checks } = await expectRun('run probe-child-hangs-probe --agent node.yaml --reference none', 1);
    expect(checks[0]).to.deep.include({ id: 'restarted', causes: ['other'] });
  });

  it('a node that loses all of its logs is not accepted, or left broken, for one that lost their last lines', async () => {
    const spec = 'last-log-lines-lost';
    await expectRun(`run ${spec} --runtime containerd@1.6.20 --reference none`, 1);
    expect((await command('baseline out --out baseline.yaml')).exitCode).to.equal(0);
    layOut(scratch.dir, withRunc('case " $* " in *" create "*) exec > /dev/null ;; esac', '1.6.20'));
    await expectRun(`run ${spec} --agent node.yaml --reference none --baseline baseline.yaml`, 1);
    const { regressions } = await expectRun(`upgrade ${spec} --from containerd@1.6.20 --to node.yaml`, 1);
    expect(regressions).to.eql(['logs-are-whole']);
  });

  it("a bug of upstream's fails a node whose baseline was written without it, until that is updated", async () => {
    const run = 'run binary-secret-env --reference none';
    await expectRun(`${run} --kubelet 1.33.4`, 0);
    await command('baseline out --out baseline.yaml');
    expect((await expectRun(`${run} --kubelet 1.34.3 --baseline baseline.yaml`, 1)).baseline.fresh).not.to.be.empty;
    await command('baseline out --out baseline.yaml');
    await expectRun(`${run} --kubelet 1.34.3 --baseline baseline.yaml`, 0);
  });

  it('a kubelet that never evicts a pod fails beside a reference that does', async () => {
    layOut(scratch.dir, {
      'node.yaml': 'kubelet: { config: kubelet.yaml }',
      'kubelet.yaml': `${KUBELET_HEAD}localStorageCapacityIsolation: false`,
    });
    expect((await expectRun('run hard-eviction-waits --agent node.yaml', 1)).regressions).to.eql(['does-as-reference']);
  });
});
