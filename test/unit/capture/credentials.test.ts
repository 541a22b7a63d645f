import { expect } from 'chai';
import fc from 'fast-check';
import { stringify as toToml } from 'smol-toml';
import { stringify as toYaml } from 'yaml';
import { scratch, SEEDED } from '../../fixtures/support.ts';
import { BINARY, captureOf } from './support.ts';

const KUBELET = {
  kind: 'KubeletConfiguration',
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  maxPods: 5,
  clusterDomain: 'cluster.local',
  clusterDNS: ['10.0.0.10'],
  cgroupDriver: 'systemd',
  resolvConf: '/etc/resolv.conf',
  providerID: 'aws:///a',
  syncFrequency: '1m',
  evictionHard: { 'memory.available': '1Mi' },
  cpuManagerPolicyOptions: { 'full-pcpus-only': 'true' },
  allowedUnsafeSysctls: ['net.core.somaxconn'],
  reservedMemory: [{ numaNode: 0, limits: { memory: '1Gi' } }],
  staticPodURLHeader: { A: ['b'] },
  registerWithTaints: [{ key: 'a', value: 'b' }],
};
const RUNTIME = {
  runtime_type: 'io.containerd.runc.v2',
  base_runtime_spec: '/etc/base.json',
  pod_annotations: ['a.example/*'],
  options: { SystemdCgroup: true, BinaryName: '/usr/bin/own-runc' },
};
const CONTAINERD = {
  version: 2,
  imports: ['/etc/c/*.toml'],
  disabled_plugins: ['io.containerd.snapshotter.v1.zfs'],
  timeouts: { 'io.containerd.timeout.shim.load': '5s' },
  stream_processors: { a: { path: 'b', args: ['c'], env: ['D=e'] } },
  proxy_plugins: { a: { address: 'b' } },
  plugins: {
    'io.containerd.grpc.v1.cri': {
      sandbox_image: 'a.example/pause:1',
      cni: { conf_dir: '/etc/cni/net.d', conf_template: '/etc/template' },
      registry: { mirrors: { a: { endpoint: ['https://a.example'] } }, configs: { a: { auth: { username: 'b' } } } },
      containerd: { default_runtime_name: 'runc', runtimes: { runc: RUNTIME, other: RUNTIME } },
    },
    'io.containerd.nri.v1.nri': { disable: false, plugin_path: '/opt/nri/plugins', plugin_config_path: '/etc/nri/conf.d' },
    'io.containerd.shim.v1.manager': { env: ['A=b'] },
    'io.containerd.tracing.processor.v1.otlp': { endpoint: 'a' },
  },
};
const SPEC = {
  ociVersion: '1.1.0',
  annotations: { a: 'b' },
  process: {
    cwd: '/',
    env: ['TERM=xterm'],
    capabilities: { bounding: ['CAP_KILL'] },
    rlimits: [{ type: 'RLIMIT_NOFILE', hard: 1, soft: 1 }],
  },
  mounts: [{ destination: '/dev/shm', type: 'tmpfs', source: 'shm', options: ['nosuid'] }],
  hooks: { createContainer: [{ path: '/usr/bin/hook' }, { path: '/usr/bin/hook', args: ['hook'], env: ['A=b'] }] },
  linux: { sysctl: { 'net.core.somaxconn': '1' }, maskedPaths: ['/proc/kcore'], cgroupsPath: '/a' },
};
const NETWORK = {
  cniVersion: '1.0.0',
  name: 'a',
  plugins: [{ type: 'bridge', bridge: 'b', ipam: { type: 'host-local', subnet: '10.1.0.0/24' } }],
};
const PROVIDERS = { providers: [{ name: 'login', args: ['a'], env: [{ name: 'A', value: 'b' }] }] };

const FLAGS =
  `--config=/etc/k.yaml --config-dir=/etc/d --node-labels=a=b --feature-gates=Swap=true --kube-reserved=cpu=1 --cluster-dns=10.0.0.10
  --cluster-domain=a --image-credential-provider-config=/etc/providers.yaml --image-credential-provider-bin-dir=/usr/bin --provider-id=a
  --pod-infra-container-image=a.example/pause:1 --reserved-memory=0:memory=1Gi --max-pods=5`.split(/\s+/);

const yamlWays = (it) => [
  (value) => `# ${it}\n${toYaml(value)}`,
  (value) => toYaml(value, { defaultStringType: 'BLOCK_LITERAL', defaultKeyType: 'PLAIN' }),
  (value) => JSON.stringify(value),
];
const tomlWays = (it) => [
  (value) => `${toToml(value)}\n# ${it}`,
  (value) => toToml(value).replace(new RegExp(`= "(.*${it}.*)"$`, 'gm'), '= """\n$1"""'),
];
const jsonWays = () => [(value) => JSON.stringify(value, null, 2)];

const DOCUMENTS = {
  'etc/k.yaml': [KUBELET, yamlWays],
  'etc/d/1.conf': [KUBELET, yamlWays],
  'etc/providers.yaml': [PROVIDERS, yamlWays],
  'etc/containerd/config.toml': [CONTAINERD, tomlWays],
  'etc/c/1.toml': [CONTAINERD, tomlWays],
  'etc/base.json': [SPEC, jsonWays],
  'etc/cni/net.d/1.conflist': [NETWORK, jsonWays],
};
const unit = (command, more = '') => `[Service]\n${more}\nExecStart=${command}`;
const kubeletUnit = (flags) => ({ 'etc/systemd/system/kubelet.service': unit(`/usr/bin/kubelet ${flags.join(' ')}`) });
const PROGRAMS = ['kubelet', 'containerd', 'ctr', 'containerd-shim-runc-v2', 'runc', 'own-runc', 'hook', 'login'].map(
  (name) => `usr/bin/${name}`,
);
PROGRAMS.push('opt/cni/bin/bridge', 'opt/nri/plugins/10-a');

const IMAGE = {
  ...Object.fromEntries(Object.entries<any>(DOCUMENTS).map(([name, [value, ways]]) => [name, ways('')[0](value)])),
  ...Object.fromEntries(PROGRAMS.map((name) => [name, BINARY])),
  ...kubeletUnit(FLAGS),
  'etc/systemd/system/containerd.service': unit('/usr/bin/containerd'),
  'etc/resolv.conf': 'nameserver 10.0.0.2',
};

/** The value with the credential in one place, for each place: as a text, within one, as an item, under a new key, and as a key. */
function plantings(value, it, name) {
  const within = Object.entries(typeof value === 'object' ? value : {}).flatMap(([key, part]) =>
    plantings(part, it, name).map((planted) => Object.assign(structuredClone(value), { [key]: planted })),
  );
  if (Array.isArray(value)) return [...within, [...value, it], [...value, `A=${it}`]];
  if (typeof value === 'object')
    return [
      ...within,
      ...[{ [name]: it }, { [name]: { of: [it] } }, { [it]: 'a' }, { [it]: true }].map((more) => ({ ...value, ...more })),
    ];
  // A path is no place for one: the node would not find its file.
  return String(value).startsWith('/') ? [] : [it, `https://me:${it}@a.example`, `${value} ${it}`];
}

function everyPlanting(it, name) {
  const inDocuments = Object.entries<any>(DOCUMENTS).flatMap(([file, [value, ways]]) =>
    plantings(value, it, name).map((planted, index) => ({ [file]: ways(it)[index % ways(it).length](planted) })),
  );
  const inFlags = FLAGS.flatMap((flag, index) =>
    flag.includes('=/')
      ? []
      : [flag.replace(/=.*/, `=${it}`), `${flag},${it}`, `${flag},${name}=${it}`].map((planted) => FLAGS.with(index, planted)),
  );
  const beside = [
    'etc/d/notes',
    'etc/d/1.conf.bak',
    'etc/c/notes',
    'etc/cni/net.d/2.conflist',
    'etc/nri/conf.d/a.conf',
    'etc/template',
    'opt/nri/plugins/notes',
  ];
  return [
    ...inDocuments,
    ...[...inFlags, [...FLAGS, `--${name}=${it}`], [...FLAGS, `--${name}`, it]].map(kubeletUnit),
    ...PROGRAMS.flatMap((program) => [`#!/bin/sh\nexec a ${it}`, Buffer.from(`\0${it}`)].map((text) => ({ [program]: text }))),
    ...beside.map((file) => ({ [file]: it })),
    { 'etc/resolv.conf': `# ${it}\nsearch ${it}\nnameserver ${it}\noptions ${it}` },
    { 'etc/systemd/system/containerd.service': unit(`/usr/bin/containerd --${name}=${it}`, `Environment=${name}=${it}`) },
  ];
}

describe('a credential on a node', () => {
  const { path } = scratch();

  it('reaches neither the capture nor its output, wherever it stands and whatever it is called', async function () {
    this.timeout(120_000);
    const count = everyPlanting('a', 'b').length;
    const credentials = [/^Qx7[A-Za-z0-9+]{12,32}9=$/, /^c7e[0-9a-f]{29}$/, /^ghp_9Z[A-Za-z0-9]{30}$/].map(
      (shape) => fc.sample(fc.stringMatching(shape), { ...SEEDED, numRuns: 1 })[0],
    );
    const names = ['colour', 'note', 'region'];
    const all = credentials.map((it, index) => everyPlanting(it, names[index]));
    let captured = 0;
    for (let place = 0; place < count; place++) {
      // The places come in threes, so this gives each kind of place each shape.
      const turn = (place + Math.floor(place / 3)) % 3;
      const [it, planted] = [credentials[turn], all[turn][place]];
      const { everything } = await captureOf(path, { ...IMAGE, ...planted }).then(
        (given) => (captured++, given),
        (error) => ({ everything: error.message }),
      );
      expect(everything, JSON.stringify(planted)).not.to.include(it);
    }
    expect(count).to.be.above(700);
    expect(captured / count).to.be.above(0.95);
  });
});
