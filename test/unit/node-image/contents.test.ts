import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect } from 'chai';
import { parse } from 'smol-toml';
import { CONTENTS } from '../../../lib/agent/programs/catalogue.ts';
import { digestOf } from '../../../lib/node/images/image.ts';
import { containerdConfig } from '../../../lib/providers/kind/image/containerd-config.ts';
import { file, unpack } from '../../../lib/providers/kind/image/entries.ts';
import { nodeFiles } from '../../../lib/providers/kind/image/node-files.ts';
import { imageNames, isLoadedByServers, preloads } from '../../../lib/providers/kind/image/preloads.ts';
import { shippedPath } from '../../../lib/providers/shipped.ts';
import { script, writeProgram } from '../programs/fixtures.ts';
import { all } from './fixtures.ts';

const LISTING = `k8s.gcr.io/kube-apiserver:v1.21.2
k8s.gcr.io/kube-controller-manager:v1.21.2
k8s.gcr.io/kube-scheduler:v1.21.2
k8s.gcr.io/kube-proxy:v1.21.2
k8s.gcr.io/pause:3.4.1
k8s.gcr.io/etcd:3.4.13-0
k8s.gcr.io/coredns/coredns:v1.8.0`;

describe("a node image's contents", () => {
  let dir;
  const binDir = (name) => join(dir, name);

  before(() => {
    dir = mkdtempSync(join(tmpdir(), 'node-image-'));
    for (const [name, { required }] of Object.entries(CONTENTS)) {
      for (const program of required) writeProgram(join(dir, name, program), script(program));
    }
    writeProgram(join(dir, 'borrowed'), script('kubectl'));
  });
  after(() => rmSync(dir, { recursive: true }));

  it('lie where kind and the provider look for them, each once', async () => {
    const entries = await all(nodeFiles({ kubernetes: '1.21.2', binDir, kubectl: join(dir, 'borrowed') }));
    const byName = Object.fromEntries(entries.map((entry) => [entry.name, entry]));
    expect(Object.keys(byName)).to.have.length(entries.length);
    expect(String(byName['kind/version'].content)).to.equal('v1.21.2');
    expect(String(byName['usr/bin/kubectl'].content)).to.equal(script('kubectl'));
    for (const name of [
      'usr/bin/kubelet',
      'usr/local/bin/ctr',
      'opt/cni/bin/ptp',
      'usr/local/bin/entrypoint',
      'kind/bin/kubelet-cgroups',
    ]) {
      expect(byName[name].mode, name).to.equal(0o755);
    }
    expect(byName['etc/systemd/system/kubelet.service'].mode).to.equal(0o644);
  });

  it("include five images under kubeadm's names, each with its program and true digests", async () => {
    const glibc = [file('usr/lib/aarch64-linux-gnu/libc.so.6', 'libc')];
    const members = await all(preloads({ names: imageNames(LISTING), architecture: 'arm64', binDir, glibc }));
    const contents = Object.fromEntries(members.map(({ name, content }) => [name, content]));
    const programsOf = {};
    for (const { Config, RepoTags, Layers } of JSON.parse(contents['manifest.json'])) {
      const config = JSON.parse(contents[Config]);
      expect(config.architecture).to.equal('arm64');
      expect(config.rootfs.diff_ids).to.deep.equal(Layers.map((layer) => digestOf(contents[layer])));
      programsOf[RepoTags[0]] = (await all(unpack(Readable.from([contents[Layers.at(-1)]])))).map(({ name }) => name);
    }
    expect(Object.keys(programsOf)).to.have.members(LISTING.split('\n').filter((name) => !/proxy|coredns/.test(name)));
    expect(programsOf['k8s.gcr.io/kube-scheduler:v1.21.2']).to.deep.equal(['usr/local/bin/kube-scheduler']);
    expect(programsOf['k8s.gcr.io/pause:3.4.1']).to.include('bin/sleep');
  });

  it('are refused when kubeadm names no pause image', () => {
    expect(() => imageNames(LISTING.replace('pause', 'other'))).to.throw('kubeadm lists no pause image');
  });

  it("take glibc's loader for the servers on both architectures", () => {
    const wanted = ['usr/lib64/ld-linux-x86-64.so.2', 'usr/lib/ld-linux-aarch64.so.1', 'usr/lib/aarch64-linux-gnu/libc.so.6'];
    const others = ['usr/lib/x86_64-linux-gnu/libcap.so.2', 'usr/lib/x86_64-linux-gnu/libcrypt.so.1'];
    expect([...wanted, ...others].filter((name) => isLoadedByServers({ name }))).to.deep.equal(wanted);
  });

  it("give etcd 3.5 its own names for 3.6's flags, and the others untouched", () => {
    writeProgram(join(dir, 'etcd-3.5'), '#!/bin/sh\nprintf "%s\\n" "$@"\n');
    const flags = ['--name=a b', '--feature-gates=InitialCorruptCheck=true', '--watch-progress-notify-interval=5s'];
    const output = execFileSync('sh', [shippedPath('node-image/etcd.sh'), ...flags], {
      env: { PATH: `${dir}:${process.env.PATH}` },
    });
    expect(String(output)).to.equal(
      '--name=a b\n--experimental-initial-corrupt-check=true\n--experimental-watch-progress-notify-interval=5s\n',
    );
  });
});

describe("a node image's containerd config", () => {
  const configOf = async (version, kubernetes): Promise<any> =>
    parse(await containerdConfig(version, kubernetes, 'host/pause:1'));

  it('uses the cgroup driver that kind gives the kubelet', async () => {
    const runcOf = async (kubernetes) =>
      (await configOf(2, kubernetes)).plugins['io.containerd.grpc.v1.cri'].containerd.runtimes.runc;
    expect((await runcOf('1.23.6')).options.SystemdCgroup).to.equal(false);
    expect((await runcOf('1.24.0')).options.SystemdCgroup).to.equal(true);
  });

  it('names the sandbox image where each version has it', async () => {
    expect((await configOf(2, '1.34.3')).plugins['io.containerd.grpc.v1.cri'].sandbox_image).to.equal('host/pause:1');
    const { version, plugins } = await configOf(3, '1.34.3');
    expect(version).to.equal(3);
    expect(plugins).to.have.all.keys('io.containerd.cri.v1.images', 'io.containerd.cri.v1.runtime');
    expect(plugins['io.containerd.cri.v1.images'].pinned_images.sandbox).to.equal('host/pause:1');
  });
});
