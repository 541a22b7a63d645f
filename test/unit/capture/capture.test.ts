import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { expect } from 'chai';
import { loadProfile } from '../../../lib/agent/profile.ts';
import { capture } from '../../../lib/cli/commands/capture.ts';
import { folderSource } from '../../../lib/providers/capture/folder-source.ts';
import { unitCommand } from '../../../lib/providers/inspect/units.ts';
import { UsageError } from '../../../lib/errors.ts';
import { CRI_TABLE, KUBELET_HEAD, layOut } from '../../fixtures/root.ts';
import { agentFrom } from '../../../lib/cli/options.ts';
import { scratch } from '../../fixtures/support.ts';
import { BINARY, captureOf } from './support.ts';

const SECRET = 'hunter2hunter2';
const FLAGS = `--config-dir=/etc/k/d --kubeconfig=/etc/k/kubelet.conf --node-labels=a=b --max-pods=5 --vendor-token=${SECRET}`;

const IMAGE = {
  lib: { link: 'usr/lib' },
  'usr/lib/systemd/system/kubelet.service': '[Service]\nExecStart=/usr/bin/kubelet',
  'usr/lib/systemd/system/containerd.service': '[Service]\nExecStart=containerd --config /etc/cri/main.toml',
  'etc/systemd/system/kubelet.service.d/10.conf':
    '[Service]\nEnvironment="A=--config=/etc/k/config.yaml" B=x\nEnvironmentFile=-/etc/default/kubelet\nExecStart=\nExecStart=/usr/bin/kubelet $A \\\n# A comment\n  $B --image-credential-provider-config=/etc/k/providers.yaml --image-credential-provider-bin-dir=/usr/bin',
  'etc/default/kubelet': `B="${FLAGS}"\r\n`,
  'usr/bin/kubelet': BINARY,
  'usr/bin/containerd': BINARY,
  'usr/sbin/runc': BINARY,
  'usr/bin/shimpei': BINARY,
  'usr/bin/ecr-login': BINARY,
  'usr/bin/unrelated': BINARY,
  'usr/bin/hook': BINARY,
  'etc/k/config.yaml': `${KUBELET_HEAD}tlsPrivateKeyFile: /etc/k/node.key\nstaticPodURLHeader: { X-Own: [${SECRET}] }\nresolvConf: /etc/resolv.conf`,
  'etc/resolv.conf': { link: '/etc/passwd' },
  'etc/k/node.key': SECRET,
  'etc/k/kubelet.conf': `kind: Config\nusers: [{ user: { token: ${SECRET} } }]`,
  'etc/k/d/1.conf': `${KUBELET_HEAD}maxPods: 17`,
  'etc/k/d/copy-of-key': `-----BEGIN PRIVATE KEY-----\n${SECRET}\n-----END PRIVATE KEY-----`,
  'etc/k/providers.yaml': `providers:\n- name: ecr-login\n  env:\n  - name: AWS_SECRET_ACCESS_KEY\n    value: ${SECRET}\n`,
  'etc/cri/main.toml': 'version = 2\nimports = ["conf.d/*.toml"]',
  'etc/cri/conf.d/cri.toml': `[${CRI_TABLE}]\nregistry.configs.a.auth.password = "${SECRET}"\n[${CRI_TABLE}.containerd.runtimes.runc]\nbase_runtime_spec = "/etc/cri/base.json"\noptions.BinaryName = "shimpei"`,
  'etc/cri/base.json':
    '{"process":{"rlimits":[{"hard":18446744073709551615}]},"hooks":{"createContainer":[{"path":"/usr/bin/hook"}]}}',
  'etc/cni/net.d/10.conflist': '{"plugins":[{"type":"ptp","ipam":{"type":"host-local"}}]}',
  'opt/cni/bin/ptp': BINARY,
  'opt/cni/bin/vlan': BINARY,
};

describe('podproof capture', () => {
  const { path, read } = scratch();
  const captured = async (changes = {}, options = {}) => ({
    ...(await captureOf(path, { ...IMAGE, ...changes }, options)),
    agent: loadProfile(path('out/profile.yaml')),
  });
  const toRun = async () => agentFrom({ provider: 'native', agent: path('out/profile.yaml') });
  const refusal = (attempt) =>
    attempt.then(
      () => expect.fail('It was accepted.'),
      (error) => (expect(error).to.be.instanceOf(UsageError), error.message),
    );

  it("takes the programs and what bears on pods in their files, and nothing else of the image or of this machine's", async () => {
    const { files, agent, printed, everything } = await captured();
    expect(files).to.have.members([
      ...['kubelet', 'containerd', 'shimpei', 'hook'].map((name) => `usr/bin/${name}`),
      ...['config.yaml', 'd/1.conf'].map((name) => `etc/k/${name}`),
      ...['main.toml', 'conf.d/cri.toml', 'base.json'].map((name) => `etc/cri/${name}`),
      ...['usr/sbin/runc', 'etc/cni/net.d/10.conflist', 'opt/cni/bin/ptp'],
    ]);
    expect(agent.kubelet).to.eql({ path: path('out/root/usr/bin/kubelet') });
    expect(agent.config.flags).to.eql(['--config=/etc/k/config.yaml', '--config-dir=/etc/k/d', '--max-pods=5']);
    expect(agent.config.dropIns['/etc/k/d/1.conf']).to.include({ maxPods: 17 });
    expect(agent.config.imports).to.have.all.keys('/etc/cri/conf.d/cri.toml');
    expect(read('out/root/etc/cri/base.json')).to.include('18446744073709551615');
    expect(JSON.parse(read('out/root/etc/cri/base.json')).hooks).to.eql({ createContainer: [{ path: '/usr/bin/hook' }] });
    expect(printed)
      .to.include('not in the image: /etc/resolv.conf')
      .and.match(/would not use them:.*--node-labels.*cri\.registry/);
    expect(everything).not.to.include(SECRET);
    await toRun();
  });

  for (const [name, changes, kept] of [
    ['/usr/bin/kubelet', { 'usr/bin/kubelet': '#!/bin/sh\nexec own' }, 'exec own'],
    ['/usr/bin/shimpei', { 'usr/bin/shimpei': '#!/bin/sh\nexec own' }, 'BinaryName'],
    ['/usr/bin/hook', { 'usr/bin/hook': '#!/bin/sh' }, '"/usr/bin/hook"'],
    ['--pod-sysctls', { 'etc/default/kubelet': 'B=--pod-sysctls=a.b=1' }, 'a.b=1'],
    ['kubelet.mode', { 'etc/k/d/2.conf': `${KUBELET_HEAD}mode: fast` }, 'fast'],
    ['/etc/cri/base.json:process.env', { 'etc/cri/base.json': '{"process":{"env":["A=own"]}}' }, 'A=own'],
    ['/etc/nri/conf.d', { 'etc/nri/conf.d/a.conf': 'its own' }, 'its own'],
    ['/etc/cni/net.d/05.conf', { 'etc/cni/net.d/05.conf': '{"type":"ptp","own":"a"}' }, '"own"'],
  ]) {
    it(`withholds ${name}, and nothing runs until it is taken or left out`, async () => {
      expect((await captured(changes)).everything).not.to.include(kept);
      const message = await refusal(toRun());
      expect(message).to.include(`: ${name}. Capture the node again with --take`);
      appendFileSync(path('out/profile.yaml'), /leaveOut: \[.*\]/.exec(message)[0]);
      // Without its kubelet it is no profile of the node.
      await (name.endsWith('kubelet') ? refusal(toRun()) : toRun());
      expect((await captured(changes, { take: [name] })).everything).to.include(kept);
      await toRun();
    });
  }

  it('takes a switch or a duration that it does not know, as a later release may have', async () => {
    const { agent } = await captured({
      'etc/k/d/1.conf': `${KUBELET_HEAD}newSwitch: true\nnewPeriod: 5s`,
      'etc/default/kubelet': 'B=--config-dir=/etc/k/d --new-switch',
    });
    expect(agent.config.dropIns['/etc/k/d/1.conf']).to.include({ newSwitch: true, newPeriod: '5s' });
    expect(agent.config.flags).to.include('--new-switch');
  });

  it('names versions in place of binaries, if told to', async () => {
    const programs = {
      'usr/bin/kubelet': '#!/bin/sh\necho Kubernetes v1.31.4-eks-a737599',
      'usr/bin/containerd': '#!/bin/sh\necho containerd github.com/containerd/containerd 1.7.24 abc',
    };
    const { files, agent } = await captured(programs, { binaries: false });
    expect(files.filter((name) => /bin\//.test(name))).to.eql([]);
    expect([agent.kubelet.vendors, agent.runtime.version]).to.eql(['v1.31.4-eks-a737599', '1.7.24']);
    expect((await toRun()).config.leaveOut).to.have.members(['/usr/bin/hook', '/usr/bin/shimpei']);
  });

  it('leaves a network behind that needs its own cluster', async () => {
    const { files, printed } = await captured({ 'etc/cni/net.d/05.conflist': '{"plugins":[{"type":"calico"}]}' });
    expect(files.filter((name) => name.includes('cni'))).to.eql([]);
    expect(printed).to.include('a plugin that needs its own cluster');
  });

  it('refuses a node whose kubelet uses CRI-O, though it has containerd too', async () => {
    for (const changes of [
      { 'etc/default/kubelet': 'B=--container-runtime-endpoint=unix:///var/run/crio/crio.sock' },
      { 'etc/k/d/1.conf': `${KUBELET_HEAD}containerRuntimeEndpoint: unix:///run/crio/crio.sock` },
    ])
      expect(await refusal(captured(changes))).to.include('uses CRI-O');
  });

  it('refuses an image whose unit lacks a file that it cannot start without', async () => {
    const changes = { 'etc/systemd/system/kubelet.service.d/20.conf': 'EnvironmentFile=/etc/eks/kubelet/environment' };
    expect(await refusal(captured(changes))).to.include('cannot start without /etc/eks/kubelet/environment');
  });

  it('leaves nothing when it fails, and overwrites nothing', async () => {
    expect(await refusal(captured({ 'etc/cri/conf.d/cri.toml': 'a = ' }))).to.include('/etc/cri/conf.d/cri.toml: line 1');
    expect(readdirSync(path())).to.eql(['image']);
    expect(await refusal(capture({ root: path('image'), out: path('image'), binaries: true }))).to.include('not an empty folder');
  });

  it('says what is wrong with the way to the node', async () => {
    const through = (options) => refusal(capture({ out: path('out'), binaries: true, ...options }));
    expect(await through({})).to.include('Give one of');
    expect(await through({ exec: "a 'b" })).to.include('quotes closed');
    expect(await through({ exec: 'true' })).to.match(/add -i|could not be read/);
    expect(await through({ exec: 'no-such-program' })).to.include('could not be read');
    expect(await through({ root: path() })).to.include('no kubelet.service');
    expect(existsSync(path('out'))).to.equal(false);
  });

  it("reads a unit's drop-ins by name, with those of /etc in place of the same ones elsewhere", async () => {
    layOut(path('units'), {
      'lib/systemd/system/a.service': 'Environment=X=1\nExecStart=-/bin/a --x=${X} "--y=b c" $NONE',
      'lib/systemd/system/a.service.d/2.conf': 'Environment=X=hidden',
      'etc/systemd/system/a.service.d/2.conf': 'Environment=X=last',
      'etc/systemd/system/a.service.d/1.conf': 'Environment=X=first',
    });
    expect(await unitCommand(folderSource(path('units')), 'a')).to.eql(['/bin/a', '--x=last', '--y=b c']);
  });
});
