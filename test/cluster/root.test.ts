import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { CRI_TABLE, KUBELET_HEAD, layOut } from '../fixtures/root.ts';
import { BIN, describeNative, podproof, resultsIn, scratchFolder } from './support.ts';

const SECRET = 'hunter2hunter2';
const RUNC = `[${CRI_TABLE}.containerd.runtimes.runc]\nruntime_type = "io.containerd.runc.v2"\n`;

/** Each path is one that no machine has, so that a file which lands on this one is seen. */
const ROOT = {
  'pp-test/kubelet.yaml': `${KUBELET_HEAD}cgroupDriver: systemd\nmaxPods: 58\nmaxPod: 1\nresolvConf: /pp-test/gone.conf`,
  'pp-test/kubelet.d/1.conf': `${KUBELET_HEAD}featureGates: { ExecProbeTimeout: false }\nserverTLSBootstrap: true\nmaxPods: 17`,
  'etc/containerd/config.toml': 'version = 2\nimports = ["/etc/pp-test/*.toml"]',
  'etc/pp-test/cri.toml': `version = 2\n[${CRI_TABLE}]\nsandbox_imagee = "a"\n${RUNC}options = { SystemdCgroup = true, BinaryName = "pp-test-runc" }`,
  // It tells of itself in containerd's log, with a credential, by failing the first container.
  'usr/bin/pp-test-runc': `#!/bin/sh\nTOKEN=${SECRET}\ncase " $* " in *" create "*) mkdir /run/once 2>/dev/null && { echo "own runc $TOKEN" >&2; echo "own runc $TOKEN" >> /var/log/podproof/containerd.log; exit 1; } ;; esac\nexec runc "$@"`,
  'etc/cni/net.d/1.conflist': JSON.stringify({
    cniVersion: '0.3.1',
    name: 'own',
    plugins: [{ type: 'ptp', ipam: { type: 'host-local', subnet: '10.77.0.0/24', dataDir: '/run/own-addresses' } }],
  }),
};

describeNative('a profile with a root, under systemd', () => {
  const scratch = scratchFolder();
  const judge = async (spec, profile, out, ...more) => {
    const ran = await podproof(scratch.dir, [
      'run',
      spec,
      '--provider',
      'native',
      '--agent',
      profile,
      '--reference',
      'none',
      '--out',
      out,
      ...more,
    ]);
    expect(ran.exitCode, ran.all).to.be.oneOf([0, 1]);
    return { ...ran, run: resultsIn(join(scratch.dir, out)) };
  };
  const textUnder = (folder) =>
    readdirSync(join(scratch.dir, folder), { recursive: true, encoding: 'utf8' })
      .map((name) => join(scratch.dir, folder, name))
      .flatMap((path) => (statSync(path).isFile() ? [readFileSync(path, 'utf8')] : []))
      .join();
  const machinesGroups = () => (existsSync('/sys/fs/cgroup/unified') ? readdirSync('/sys/fs/cgroup/unified') : []);

  it('is judged by its own files, says what was not judged, leaves nothing behind, and can be captured @nightly', async () => {
    layOut(join(scratch.dir, 'root'), ROOT);
    writeFileSync(
      join(scratch.dir, 'p.yaml'),
      'root: root\nkubelet: { flags: --config=/pp-test/kubelet.yaml --config-dir=/pp-test/kubelet.d }',
    );
    const groups = machinesGroups();
    const { all, run } = await judge('exec-probe-timeout', 'p.yaml', 'out', '--keep');
    const captured = await podproof(scratch.dir, ['capture', '--no-binaries', '--exec', `${process.execPath} ${BIN} shell --`]);
    await podproof(scratch.dir, ['clean']);

    expect(run.results[0].verdict, all).to.equal('fail');
    expect(run.agent.configuration.notInEffect).to.eql([
      'kubelet.maxPod',
      'containerd.plugins.io.containerd.grpc.v1.cri.sandbox_imagee',
    ]);
    expect(all).to.match(/Not judged:\n.*\/pp-test\/gone.conf\n.*kubelet.maxPod, containerd's sandbox_imagee/);
    const saved = textUnder('out');
    expect(['own runc [hidden]', '10.77.0.', 'kubepods-besteffort.slice', SECRET].map((text) => saved.includes(text))).to.eql([
      true,
      true,
      true,
      false,
    ]);
    expect(['/pp-test', '/etc/pp-test', '/usr/bin/pp-test-runc'].filter(existsSync)).to.eql([]);
    expect(machinesGroups()).to.eql(groups);

    expect(captured.exitCode, captured.all).to.equal(0);
    expect(textUnder('captured')).to.include('ExecProbeTimeout: false').and.include('- --config-dir=/pp-test/kubelet.d');
  });
});
