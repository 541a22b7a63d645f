import { expect } from 'chai';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { imageName } from '../../../lib/node/names.ts';
import { CONTAINERD_CONFIG, containerdSettings } from '../../../lib/providers/config/containerd-config.ts';
import { kubeletSettings } from '../../../lib/providers/config/kubelet-config.ts';
import { workersKubelet } from '../../../lib/providers/kind/worker-config.ts';
import { SEEDED } from './stand-ins.ts';

const CRI = 'io.containerd.grpc.v1.cri';
const IMAGES = 'io.containerd.cri.v1.images';
const RUNTIME = 'io.containerd.cri.v1.runtime';
const PAUSE = 'registry.k8s.io/pause:3.10';
const LOOPBACK = 'http://127.0.0.1:5000';

const containerd = { runtimes: { runc: { runtime_type: 'io.containerd.runc.v2', options: { SystemdCgroup: true } } } };
const VERSION_2 = { version: 2, plugins: { [CRI]: { sandbox_image: PAUSE, containerd } } };
const VERSION_3 = {
  version: 3,
  plugins: { [IMAGES]: { pinned_images: { sandbox: PAUSE, other: 'a.example/b:1' } }, [RUNTIME]: { containerd } },
};

function configure(baseline, runtimeVersion, setup = {}) {
  const { files, sandboxImage } = containerdSettings(baseline, undefined, runtimeVersion, setup);
  const config = structuredClone(parse(files[CONTAINERD_CONFIG]));
  return { files, sandboxImage, config, plugins: config.plugins };
}

function expectLedToLoopback(files, { config_path }, hosts) {
  const paths = hosts.map((host) => `${config_path}/${host}/hosts.toml`);
  expect(files).to.have.all.keys(CONTAINERD_CONFIG, ...paths);
  // Without `server`, containerd would fall back on the real registry.
  for (const path of paths) expect(structuredClone(parse(files[path]))).to.eql({ server: LOOPBACK, host: { [LOOPBACK]: {} } });
}

describe("the worker's containerd configuration", () => {
  for (const runtime of ['1.5.0', '1.7.24', '2.2.0']) {
    it(`stays of version 2 for containerd ${runtime}, and leads the pause image's registry to loopback`, () => {
      const { config, plugins, files, sandboxImage } = configure(VERSION_2, runtime);
      expect([config.version, sandboxImage]).to.eql([2, PAUSE]);
      expect(plugins).to.have.all.keys(CRI);
      expect(plugins[CRI]).to.deep.include(VERSION_2.plugins[CRI]);
      expectLedToLoopback(files, plugins[CRI].registry, ['registry.k8s.io', '127.0.0.1:5000']);
    });
  }

  it('uses the tables of version 3, and keeps the other pinned images', () => {
    const { config, plugins, files, sandboxImage } = configure(VERSION_3, '2.1.4');
    expect([config.version, sandboxImage]).to.eql([3, PAUSE]);
    expect(plugins).to.have.all.keys(IMAGES, RUNTIME);
    expect(plugins[IMAGES]).to.deep.include(VERSION_3.plugins[IMAGES]);
    expectLedToLoopback(files, plugins[IMAGES].registry, ['registry.k8s.io', '127.0.0.1:5000']);
  });

  it('turns version 3 into version 2 for containerd 1, with the same cgroup driver and pause image', () => {
    const { config, plugins } = configure(VERSION_3, '1.6.20');
    expect(config.version).to.equal(2);
    expect(plugins).to.have.all.keys(CRI);
    expect(plugins[CRI]).to.deep.include({ containerd, sandbox_image: PAUSE });
    expect(plugins[CRI].registry).to.have.all.keys('config_path');
  });

  it('gives containerd 1.4 mirrors, since it has no config_path', () => {
    const mirror = { endpoint: [LOOPBACK] };
    expect(configure(VERSION_2, '1.4.13').plugins[CRI].registry).to.eql({
      mirrors: { 'registry.k8s.io': mirror, '127.0.0.1:5000': mirror },
    });
  });

  it("drops an old image's mirrors, which containerd refuses beside config_path", () => {
    const registry = { mirrors: { 'k8s.gcr.io': { endpoint: ['https://registry.k8s.io'] } } };
    expect(configure({ version: 2, plugins: { [CRI]: { registry } } }, '1.6.9').plugins[CRI].registry).to.have.all.keys(
      'config_path',
    );
  });

  it("names podproof's own pause image where the node image names none", () => {
    const [second, third] = [configure({ version: 2 }, '1.7.24'), configure({ version: 3 }, '2.1.4')];
    const names = [
      second.sandboxImage,
      second.plugins[CRI].sandbox_image,
      third.sandboxImage,
      third.plugins[IMAGES].pinned_images.sandbox,
    ];
    expect(names).to.eql(Array(4).fill(imageName('pause')));
    expectLedToLoopback(second.files, second.plugins[CRI].registry, ['127.0.0.1:5000']);
  });

  it("adds a spec's settings, and keeps the store where disk pressure is made", () => {
    const { config, plugins } = configure({ ...VERSION_2, root: '/data' }, '2.1.4', {
      containerd: { nri: { disable: true }, [CRI]: { a: 1 } },
    });
    expect(plugins.nri).to.eql({ disable: true });
    expect(plugins[CRI]).to.include({ a: 1, sandbox_image: PAUSE });
    expect(config.root).to.equal('/var/lib/containerd');
  });

  it('keeps every other key', () => {
    const key = fc.stringMatching(/^x[a-z._" -]{0,8}$/);
    const tableOf = (value) => fc.dictionary(key, value, { maxKeys: 3, noNullPrototype: true });
    const scalar = fc.oneof(fc.string(), fc.integer(), fc.boolean(), fc.array(fc.string(), { maxLength: 2 }));
    const table = tableOf(fc.oneof(scalar, tableOf(scalar)));
    const property = fc.property(
      fc.constantFrom([2, CRI], [3, IMAGES]),
      table,
      tableOf(table),
      table,
      ([version, changed], top, others, own) => {
        const { config, plugins } = configure({ ...top, version, plugins: { ...others, [changed]: own } }, '2.1.4');
        expect(config).to.deep.include(top);
        expect(plugins).to.deep.include(others);
        expect(plugins[changed]).to.deep.include(own);
      },
    );
    fc.assert(property, SEEDED);
  });
});

describe("the worker's kubelet configuration", () => {
  it("is kubeadm's, with a spec's fields in place of the same ones", () => {
    const baseline = 'cgroupRoot: /kubelet\nnodeStatusUpdateFrequency: 0s\nevictionHard:\n  nodefs.available: 0%\n';
    const evictionHard = { 'imagefs.available': '15%' };
    expect(kubeletSettings(workersKubelet(baseline), undefined, { kubelet: { evictionHard } }).config).to.eql({
      cgroupRoot: '/kubelet',
      nodeStatusUpdateFrequency: '1s',
      nodeStatusReportFrequency: '5m',
      staticPodPath: '/etc/kubernetes/manifests',
      evictionHard,
    });
  });
});
