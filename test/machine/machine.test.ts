import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describeNative, podproof, resultsIn, scratchFolder, until } from '../cluster/support.ts';
import { startMachines } from './container.ts';
import { PAUSE } from './image.ts';

const ON_ONE = ['--provider', 'machine', '--ssh', 'one'];

describeNative('the machine provider', () => {
  const scratch = scratchFolder();
  let machines, one, asFound;

  before(async () => {
    machines = await startMachines();
    one = await machines.boot('one');
  });
  after(() => machines?.stop());
  beforeEach(async () => (asFound = await one.describe()));

  const cli = (args, options = {}) => podproof(scratch.dir, args, machines.env, options);
  const run = (...args) => cli(['run', ...args, ...ON_ONE, '--disposable'], { detached: true });
  const results = () => resultsIn(join(scratch.dir, 'reports/latest')).results;
  async function expectAsFound() {
    const [was, is] = [asFound, await one.describe()].map((text) => new Set(text.split('\n')));
    const only = (these, those) => [...these].filter((line) => !those.has(line));
    expect({ gone: only(was, is), added: only(is, was) }).to.deep.equal({ gone: [], added: [] });
  }
  const expectEnd = async (running, code, words = '') => {
    const { exitCode, all } = await running;
    expect(exitCode, all).to.equal(code);
    expect(all).to.include(words);
  };
  const untilPodRuns = () => until(() => one.holds('ctr --namespace k8s.io tasks list --quiet'));
  const untilUndone = () => until(() => one.holds('[ ! -e /var/lib/podproof-machine ] && echo yes'));

  it('passes the core over ssh, with no Node.js there, and leaves the machine as it was', async () => {
    expect(await one.holds('command -v node')).to.be.false;
    await expectEnd(run('core'), 0, 'on the machine one');
    expect(results().map(({ verdict }) => verdict)).to.deep.equal(Array(5).fill('pass'));
    await expectAsFound();
  });

  it('only says what it would do without --disposable', async () => {
    await expectEnd(cli(['run', 'core', ...ON_ONE]), 2, 'Nothing was changed. With --disposable');
    await expectAsFound();
  });

  it('leaves the check of the host key to ssh', async () => {
    const stranger = ['--provider', 'machine', '--ssh', 'stranger', '--disposable'];
    await expectEnd(cli(['run', 'core', ...stranger]), 2, 'Host key verification failed');
  });

  it('keeps a second run out, and undoes everything after Ctrl-C', async () => {
    const first = run('slow-deletion');
    await untilPodRuns();
    await expectEnd(run('core'), 2, 'Another run of podproof');
    process.kill(-first.pid, 'SIGINT');
    await expectEnd(first, 3, 'Report: ');
    await expectAsFound();
  });

  it('undoes everything by itself when the connection is cut', async () => {
    const running = run('slow-deletion');
    await untilPodRuns();
    await one.sh('kill -KILL $(cat /proc/$(systemctl show --property=MainPID --value sshd)/task/*/children)');
    await expectEnd(running, 3, 'The connection to one was lost');
    await untilUndone();
    await expectAsFound();
  });

  it('is left as it was by the specs that mount, stall, reboot and shut down @nightly', async () => {
    const specs = [
      'claim-fetch-unmounts',
      'crash-leaks-shim',
      'reboot-skips-stage',
      'shutdown-skips-unmount',
      'mirror-pod-comes-late',
    ];
    await expectEnd(run(...specs, 'shutdown-admits-pods', 'restart-kills-device-pod'), 0, '2 known, 5 pass');
    await expectAsFound();
  });

  it('passes the lifecycle suite, and is left as it was @nightly', async function () {
    this.timeout(20 * 60_000);
    await expectEnd(run('lifecycle'), 0);
    await expectAsFound();
  });

  it('says at once that its control plane has died @nightly', async () => {
    const running = run('slow-deletion');
    await untilPodRuns();
    await one.sh('systemctl kill --signal=KILL podproof@etcd');
    await expectEnd(running, 3, "The cluster's etcd ended unasked");
    await expectAsFound();
  });

  /** Leaves nothing of podproof's running that could undo the changes. */
  async function killBothEnds() {
    const running = run('slow-deletion');
    await untilPodRuns();
    await one.sh('kill -KILL $(find /proc/[0-9]*/fd -lname /var/lib 2> /dev/null | cut -d / -f 3) || :');
    process.kill(-running.pid, 'SIGKILL');
    await running;
  }

  it('refuses a machine that a killed run left changed, until clean has undone that @nightly', async () => {
    await killBothEnds();
    await one.sh(`for state in $(find /sys/fs/cgroup -path '*kubepods*.scope/freezer.state'); do echo FROZEN > $state; done`);
    await expectEnd(run('core'), 2, 'Run podproof clean');
    const cleaning = cli(['clean']);
    await expectEnd(cleaning, 0);
    // The killed run's own folder may be named first.
    expect((await cleaning).all).to.match(/^Removed (podproof-\w+, )*podproof's changes to the machine/m);
    await expectAsFound();
    expect(readdirSync(scratch.dir).filter((name) => name.startsWith('podproof-'))).to.be.empty;
  });

  it('leaves a machine that boots as its own, and that clean finishes @nightly', async () => {
    await one.reboot();
    const lasting = (text) =>
      text.split('\n').flatMap((line) => (/^\/(?!run|var\/lib\/containerd)/.test(line) ? line.split(' ')[0] : []));
    const booted = lasting(await one.describe());
    await killBothEnds();
    await one.reboot();
    const kubelet = 'systemctl show --property=MainPID --value kubelet';
    const before = await one.sh(kubelet);
    await expectEnd(cli(['clean', '--exec', 'docker exec -i one']), 0, "Removed podproof's changes to the machine");
    expect(await one.sh(kubelet)).to.equal(before);
    expect(lasting(await one.describe())).to.deep.equal(booted);
  });

  it('tells a boot script that leaves the pause image unpinned from the mended one @nightly', async () => {
    const flawed = await machines.boot('flawed');
    await flawed.sh('rm /etc/pin-pause; ctr --namespace k8s.io images list --quiet | xargs ctr --namespace k8s.io images remove');
    await flawed.reboot();
    const before = await flawed.describe();
    const sides = ['--provider', 'machine', '--disposable', '--from', 'ssh:one', '--to', 'exec:docker exec -i flawed'];
    await expectEnd(cli(['upgrade', 'pause-image-gc', ...sides, '--out', 'reports/latest']), 1);
    const [result] = results();
    expect(result.regressions).to.deep.equal(['pause-image-kept', 'new-pod-runs']);
    expect(result.blame.seen).to.include(PAUSE);
    expect(await flawed.describe())
      .to.equal(before)
      .and.include(PAUSE);

    await flawed.sh('touch /etc/pin-pause');
    await flawed.reboot();
    await expectEnd(cli(['run', 'pause-image-gc', '--provider', 'machine', '--ssh', 'flawed', '--disposable']), 0);
  });

  it("judges the machine's own configuration, and keeps its credentials out of the reports @nightly", async () => {
    const tuned = await machines.boot('tuned');
    await tuned.sh(`
      echo 'featureGates: { ExecProbeTimeout: false }' >> /var/lib/kubelet/config.yaml
      printf '[plugins."io.containerd.grpc.v1.cri".registry.configs."r.example".auth]\\npassword = "hunter2hunter2"\\n' >> /etc/containerd/config.toml
      systemctl stop kubelet`);
    const flags = ['--provider', 'machine', '--exec', 'env KEY=hunter2hunter2 docker exec -i tuned', '--disposable'];
    await expectEnd(cli(['run', 'exec-probe-timeout', ...flags]), 1);
    expect(await tuned.holds('systemctl is-active kubelet')).to.be.false;
    const reports = readdirSync(join(scratch.dir, 'reports'), { recursive: true, withFileTypes: true }).filter((each) =>
      each.isFile(),
    );
    for (const { parentPath, name } of reports)
      expect(readFileSync(join(parentPath, name), 'utf8'), name).not.to.include('hunter2');
  });

  it("refuses a machine that runs another cluster's pod @nightly", async () => {
    const busy = await machines.boot('busy');
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'theirs' } };
    const spec = { hostNetwork: true, containers: [{ name: 'app', image: PAUSE }] };
    await busy.sh(`echo '${JSON.stringify({ ...pod, spec })}' > /etc/kubernetes/manifests/theirs.json`);
    const tasks = 'ctr --namespace k8s.io tasks list';
    await until(async () => (await busy.sh(tasks)).match(/RUNNING/g)?.length === 2);
    const before = await busy.sh(`${tasks} | sort`);
    await expectEnd(
      cli(['run', 'core', '--provider', 'machine', '--ssh', 'busy', '--disposable']),
      2,
      'a pod of another cluster',
    );
    expect(await busy.sh(`${tasks} | sort`)).to.equal(before);
    expect(existsSync(join(scratch.dir, 'reports/latest/specs'))).to.be.false;
  });
});
