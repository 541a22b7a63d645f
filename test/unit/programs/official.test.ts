import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { executablesOf, HOST_PLATFORM, PINS } from '../../../lib/agent/programs/catalogue.ts';
import { script, sha256, tarball, usageError, useWorld } from './fixtures.ts';

const run = (binDir, program) => execFileSync(join(binDir, program), { encoding: 'utf8' }).trim();

describe('official downloads', () => {
  const world = useWorld();

  function publishKubernetes(version, architecture = 'amd64') {
    for (const program of executablesOf('kubernetes')) {
      const address = `dl.k8s.io/release/v${version}/bin/linux/${architecture}/${program}`;
      const content = script(`${program} ${version} ${architecture}`);
      world.files.set(address, content).set(`${address}.sha256`, sha256(content));
    }
  }

  function publish(repository, version, file, checksums, content) {
    const folder = `github.com/${repository}/releases/download/v${version}`;
    world.files.set(`${folder}/${file}`, content).set(`${folder}/${checksums}`, `${sha256(content)}  ${file}\n`);
  }

  async function publishContainerd(files) {
    const file = 'containerd-1.7.24-linux-amd64.tar.gz';
    publish('containerd/containerd', '1.7.24', file, `${file}.sha256sum`, Buffer.isBuffer(files) ? files : await tarball(files));
  }

  const containerd = {
    'bin/containerd': script('daemon'),
    'bin/ctr': script('ctr'),
    'bin/containerd-shim-runc-v2': script('shim'),
  };

  it('fetches Kubernetes for each architecture, and reports progress', async () => {
    publishKubernetes('1.30.3');
    publishKubernetes('1.30.3', 'arm64');
    const progress: any[] = [];
    const amd = await world.fetch('kubernetes', 'v1.30.3', { onProgress: (each) => progress.push(each) });
    const arm = await world.fetch('kubernetes', '1.30.3', { architecture: 'arm64' });
    expect(amd).to.include({ version: '1.30.3', source: 'official' });
    expect([run(amd.binDir, 'kubelet'), run(arm.binDir, 'kubelet')]).to.eql(['kubelet 1.30.3 amd64', 'kubelet 1.30.3 arm64']);
    expect(progress.at(-1)).to.eql({ label: 'kubernetes 1.30.3', stage: 'done' });
    expect(progress.at(-2).bytes).to.equal(progress[0].totalBytes);
  });

  it('takes the newest of a line, without downloading it to resolve', async () => {
    publishKubernetes('1.30.14');
    world.files.set('dl.k8s.io/release/stable-1.30.txt', 'v1.30.14');
    const release = await world.open().resolve({ name: 'kubernetes', version: '1.30' });
    expect(release.version).to.equal('1.30.14');
    expect(release.neededBytes).to.be.above(0);
    expect(world.requests.filter((request) => /^GET .*\/kube[\w-]+$/.test(request))).to.be.empty;
  });

  it('lists versions, and names the nearest', async () => {
    world.files.set('dl.k8s.io/release/stable.txt', 'v1.18.1\n');
    for (const last of ['1.16.15', '1.17.2', '1.18.1'])
      world.files.set(`dl.k8s.io/release/stable-${last.slice(0, 4)}.txt`, `v${last}`);
    expect(await world.open().versions('kubernetes')).to.eql(['1.17.0', '1.17.1', '1.17.2', '1.18.0', '1.18.1']);
    expect(await usageError(world.fetch('kubernetes', '1.17.99'))).to.include('1.17.1, 1.17.2, 1.18.0, 1.18.1');
  });

  it('says which sources were not usable, and which did not answer', async () => {
    world.files.set(world.publishRunc('1.1.5'), (_, response) => response.writeHead(503).end());
    const message = await usageError(world.fetch('runc'));
    expect(message).to.include('Debian cannot be used: apt-get is not on PATH');
    expect(message).to.match(/official download did not answer: .*HTTP 503/);
  });

  it('knows the layout of etcd, the CNI plugins and kind', async () => {
    const etcd = await tarball({ 'etcd-v3.5.16-linux-amd64/etcd': script('etcd'), 'etcd-v3.5.16-linux-amd64/etcdctl': 'x' });
    publish('etcd-io/etcd', '3.5.16', 'etcd-v3.5.16-linux-amd64.tar.gz', 'SHA256SUMS', etcd);
    world.publishTags('etcd-io/etcd', ['3.5.9', '3.5.16', '3.5.17-rc.0', '3.6.0']);
    const plugins = await tarball(Object.fromEntries(executablesOf('cni-plugins').map((name) => [`./${name}`, script(name)])));
    const file = 'cni-plugins-linux-amd64-v1.1.1.tgz';
    publish('containernetworking/plugins', '1.1.1', file, `${file}.sha256`, plugins);
    publish('kubernetes-sigs/kind', '0.31.0', `kind-${HOST_PLATFORM}`, `kind-${HOST_PLATFORM}.sha256sum`, script('kind'));

    expect(readdirSync((await world.fetch('etcd', '3.5')).binDir)).to.eql(['etcd']);
    expect(run((await world.fetch('cni-plugins', '1.1.1')).binDir, 'ptp')).to.equal('ptp');
    expect(run((await world.fetch('kind', '0.31.0', { architecture: 'arm64' })).binDir, 'kind')).to.equal('kind');
  });

  it('takes bin/node alone from a Node.js release, for the architecture asked', async () => {
    const sums: string[] = [];
    for (const name of ['node-v20.19.0-linux-x64', 'node-v20.19.0-linux-arm64']) {
      const archive = await tarball({
        [`${name}/bin/node`]: script(name),
        [`${name}/bin/npm`]: 'x',
        [`${name}/lib/shims/node`]: 'x',
      });
      world.files.set(`nodejs.org/dist/v20.19.0/${name}.tar.gz`, archive);
      sums.push(`${sha256(name)}  ${name}.tar.xz`, `${sha256(archive)}  ${name}.tar.gz`);
    }
    world.files.set('nodejs.org/dist/v20.19.0/SHASUMS256.txt', sums.join('\n'));
    world.files.set(
      'nodejs.org/dist/index.json',
      JSON.stringify(['v22.0.0', 'v20.19.0', 'v20.19.0-rc.1'].map((version) => ({ version }))),
    );

    const amd = await world.fetch('node', '20.19');
    expect(readdirSync(amd.binDir)).to.eql(['node']);
    expect(run(amd.binDir, 'node')).to.equal('node-v20.19.0-linux-x64');
    expect(run((await world.fetch('node', '20.19.0', { architecture: 'arm64' })).binDir, 'node')).to.equal(
      'node-v20.19.0-linux-arm64',
    );
  });

  it('takes actionlint for this machine', async () => {
    const archive = await tarball({ actionlint: script('lint'), 'docs/usage.md': 'x' });
    const file = `actionlint_1.7.12_${HOST_PLATFORM.replace('-', '_')}.tar.gz`;
    publish('rhysd/actionlint', '1.7.12', file, 'actionlint_1.7.12_checksums.txt', archive);
    expect(run((await world.fetch('actionlint', '1.7.12', { architecture: 'arm64' })).binDir, 'actionlint')).to.equal('lint');
  });

  it('on a Mac, asks for its own kind, and for Linux programs of the architecture named', async () => {
    const program = `
      import { openPrograms } from '${new URL('../../../lib/agent/programs/index.ts', import.meta.url)}';
      const programs = openPrograms(${JSON.stringify({ architecture: 'amd64', cacheDir: world.cacheDir, env: world.env })});
      for (const name of ['kind', 'node', 'runc']) await programs.resolve({ name }).catch(() => {});`;
    const asMac = `Object.defineProperties(process, { platform: { value: 'darwin' }, arch: { value: 'arm64' } })`;
    await execa(process.execPath, ['--import=tsx', `--import=data:text/javascript,${asMac}`, '--input-type=module'], {
      input: program,
    });
    const asked = world.requests.filter((request) => request.startsWith('HEAD')).map((request) => request.split('/').at(-1));
    expect(asked).to.eql(['kind-darwin-arm64', `node-v${PINS.node.version}-linux-x64.tar.gz`, 'runc.amd64']);
  });

  it('follows a redirect', async () => {
    const address = world.publishRunc('1.1.5');
    world.files.set('storage/runc', world.files.get(address));
    world.files.set(address, (_, response) => response.writeHead(302, { location: '/storage/runc' }).end());
    expect(run((await world.fetch('runc')).binDir, 'runc')).to.equal('runc 1.1.5');
  });

  it("keeps only an archive's own programs, and neither links nor paths of its choosing", async () => {
    const link = { type: 'symlink', linkname: join(world.dir, 'outside') };
    await publishContainerd({
      ...containerd,
      'bin/containerd-stress': 'x',
      '../../../../../outside': 'x',
      'bin/containerd-shim': link,
    });
    const { binDir } = await world.fetch('containerd');
    expect(readdirSync(binDir)).to.have.members(['containerd', 'containerd-shim-runc-v2', 'ctr']);
    expect(existsSync(join(world.dir, 'outside'))).to.be.false;
  });

  it('refuses an archive that lacks a program, or is cut short', async () => {
    await publishContainerd({ 'bin/containerd': 'x' });
    expect(await usageError(world.fetch('containerd'))).to.include('lacks ctr, containerd-shim-runc-v2');
    await publishContainerd((await tarball(containerd)).subarray(0, 100));
    expect(await usageError(world.fetch('containerd'))).to.include('Could not fetch containerd 1.7.24');
  });

  it('refuses a file that has no checksum', async () => {
    const address = world.publishRunc('1.1.5');
    world.files.set(address.replace('amd64', 'sha256sum'), '<html>Sign in</html>');
    expect(await usageError(world.fetch('runc'))).to.include('gives no checksum for runc.amd64');
    expect(world.downloadsOf(address)).to.equal(0);
  });

  it('refuses a file past the size limit without reading it', async () => {
    world.files.set(world.publishRunc('1.1.5'), (request, response) => {
      if (request.method === 'HEAD') response.end();
      else response.writeHead(200, { 'content-length': 2 ** 31 }).write('x');
    });
    expect(await usageError(world.fetch('runc'))).to.include('larger than the limit');
  });

  it("does not repeat a password in the mirror's address", async () => {
    world.env.PODPROOF_MIRROR = world.env.PODPROOF_MIRROR.replace('//', '//me:hunter2@');
    expect(await usageError(world.fetch('runc')))
      .to.include('PODPROOF_MIRROR must be')
      .and.not.include('hunter2');
  });
});
