import { expect } from 'chai';
import { UsageError } from '../../../lib/errors.ts';
import { CONTAINERD_CONFIG, containerdSettings } from '../../../lib/providers/config/containerd-config.ts';
import { kubeletSettings } from '../../../lib/providers/config/kubelet-config.ts';
import { fullImageName } from '../../../lib/node/images/node-images.ts';
import { agentFrom, referenceFrom } from '../../../lib/cli/options.ts';
import { CRI_TABLE, KUBELET_HEAD, layOut } from '../../fixtures/root.ts';
import { scratch } from '../../fixtures/support.ts';

const RUNC = `version = 2\n[${CRI_TABLE}.containerd.runtimes.runc]\n`;
const TOML = 'runtime: { config: c.toml }';

describe('a part of the node that podproof does not have', () => {
  const { file, path } = scratch();
  const load = (profile, files = {}) => {
    layOut(path(), files);
    return agentFrom({ provider: 'native', agent: file('p.yaml', profile) });
  };
  const refusal = (attempt) => {
    try {
      attempt();
    } catch (error) {
      expect(error).to.be.instanceOf(UsageError);
      return error.message;
    }
    expect.fail('It was accepted.');
  };

  for (const [name, profile, files] of [
    ['/etc/k/d', 'kubelet: { flags: --config-dir=/etc/k/d }'],
    ['./d', 'kubelet: { flags: --config-dir=d }'],
    ['/etc/k.yaml', 'kubelet: { flags: --config=/etc/k.yaml }'],
    ['/etc/own.json', 'kubelet: { flags: --vendors-file=/etc/own.json }'],
    ['/etc/c/*.toml', TOML, { 'c.toml': 'version = 2\nimports = ["/etc/c/*.toml"]' }],
    ['conf.d/*.toml', TOML, { 'c.toml': 'version = 2\nimports = ["conf.d/*.toml"]' }],
    ['/etc/base.json', TOML, { 'c.toml': `${RUNC}base_runtime_spec = "/etc/base.json"` }],
    ['/usr/sbin/runc', TOML, { 'c.toml': `${RUNC}options.BinaryName = "/usr/sbin/runc"` }],
    ['./shimpei', TOML, { 'c.toml': `${RUNC}options.BinaryName = "shimpei"` }],
    ['/opt/cni/binn', TOML, { 'c.toml': `version = 2\n[${CRI_TABLE}.cni]\nbin_dir = "/opt/cni/binn"` }],
    ['/usr/bin/kubelet', 'root: r', { 'r/usr/bin/kubelet': { link: '/opt/kubelet' } }],
    ['/etc/containerd', 'root: r', { 'r/etc/containerd': { link: '/nix/store/a' } }],
    ['/d/1.conf', 'root: r\nkubelet: { flags: --config-dir=/d }', { 'r/d/1.conf': { link: '/run/1.conf' } }],
    [
      '/c/1.toml',
      'root: r',
      { 'r/etc/containerd/config.toml': 'version = 2\nimports = ["/c/*.toml"]', 'r/c/1.toml': { link: '/a' } },
    ],
    ['/etc/systemd/system/kubelet.service', 'root: r', { 'r/etc/systemd/system/kubelet.service': '' }],
  ]) {
    it(`stops the run in one line, whose ways on work: ${name}`, () => {
      const message = refusal(() => load(profile, files));
      expect(message)
        .to.include(`${name} (`)
        .and.match(/^[^\n]*root.*absent.*leaveOut[^\n]*$/);
      expect(refusal(() => referenceFrom({ provider: 'native', reference: path('p.yaml') }))).to.equal(message);
      load(`${profile}\n${/leaveOut: \[.*\]/.exec(message)[0]}`);
      load(`${profile}\nabsent: ['${name}']`);
    });
  }

  it('is gone from the settings if it is left out, and stays if the real node lacks it too', () => {
    const files = { 'c.toml': `${RUNC}options.BinaryName = "/usr/sbin/runc"` };
    const mentions = (how) => {
      const { config } = load(`${TOML}\nkubelet: { flags: --config-dir=/d }\n${how}: [/d, /usr/sbin/runc]`, files);
      const containerd = containerdSettings({ version: 2n }, config.containerd, '1.7.24', {}, config).files[CONTAINERD_CONFIG];
      return [kubeletSettings({}, config, {}).flags.length > 0, containerd.includes('/usr/sbin/runc')];
    };
    expect([mentions('leaveOut'), mentions('absent')]).to.eql([
      [false, false],
      [true, true],
    ]);
  });

  it("stops nothing if no spec's pod uses it, or if containerd looks there by default", () => {
    load(`${TOML}\nkubelet: { config: k.yaml, flags: --config=/k --image-credential-provider-config=/p --kubeconfig=/kc }`, {
      'k.yaml': `${KUBELET_HEAD}resolvConf: /run/resolv.conf\nvolumePluginDir: /v\ntlsCertFile: /c`,
      'c.toml': `version = 2\n[${CRI_TABLE}]\ncdi_spec_dirs = ["/etc/cdi"]\ncni = { bin_dir = "/opt/cni/bin", conf_dir = "/etc/cni/net.d" }`,
    });
  });

  it("is not the pause image, under the name that containerd gives Docker Hub's", () => {
    expect(fullImageName('index.docker.io/rancher/mirrored-pause:3.6')).to.equal('docker.io/rancher/mirrored-pause:3.6');
  });
});
