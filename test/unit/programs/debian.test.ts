import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import which from 'which';
import { script, sha256, usageError, useWorld, writeProgram } from './fixtures.ts';

/** The real apt, against a small signed archive on loopback. */
describe("Debian's packages", () => {
  const world = useWorld();
  const archive = new Map();
  let home;

  const gpg = (args, input?) => execFileSync('gpg', ['--homedir', home, '--batch', '--quiet', ...args], { input, stdio: 'pipe' });

  function addSuite(suite, version) {
    const root = join(home, suite);
    const control = `Package: etcd-server\nVersion: ${version}\nArchitecture: amd64\nMaintainer: none\nDescription: a test\n`;
    writeProgram(join(root, 'usr/bin/etcd'), script(`etcd of ${suite}`));
    writeProgram(join(root, 'etc/init.d/etcd'), script('init script'));
    mkdirSync(join(root, 'DEBIAN'), { mode: 0o755 });
    writeFileSync(join(root, 'DEBIAN/control'), control);
    execFileSync('dpkg-deb', ['--root-owner-group', '-Zgzip', '--build', root]);
    const deb = readFileSync(`${root}.deb`);
    const index = `${control}Filename: pool/${suite}.deb\nSize: ${deb.length}\nSHA256: ${sha256(deb)}\n`;
    const release = [
      `Codename: ${suite}`,
      `Date: ${new Date(Date.now() - 60_000).toUTCString()}`,
      'Architectures: amd64',
      'Components: main',
      `SHA256:\n ${sha256(index)} ${index.length} main/binary-amd64/Packages\n`,
    ];
    archive.set(`debian/pool/${suite}.deb`, deb);
    archive.set(`debian/dists/${suite}/main/binary-amd64/Packages`, index);
    archive.set(`debian/dists/${suite}/InRelease`, gpg(['--clearsign'], release.join('\n')).toString());
  }

  before(function () {
    if (!['apt-get', 'gpg', 'gpg-agent'].every((tool) => which.sync(tool, { nothrow: true }))) this.skip();
    home = mkdtempSync(join(tmpdir(), 'podproof-archive-'));
    gpg(['--passphrase', '', '--quick-generate-key', 'test archive', 'ed25519', 'sign', 'never']);
    addSuite('bookworm', '3.4.23-4+b4');
    addSuite('trixie', '1:3.5.16~ds1-4');
  });

  after(() => {
    if (!home) return;
    execFileSync('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']);
    rmSync(home, { recursive: true, force: true });
  });

  beforeEach(() => {
    for (const [address, file] of archive) world.files.set(address, file);
    const keyring = join(world.dir, 'keyring.gpg');
    writeFileSync(keyring, gpg(['--export']));
    const mirror = `${world.env.PODPROOF_MIRROR}/debian`;
    const settings = { PODPROOF_DEBIAN_MIRROR: mirror, PODPROOF_DEBIAN_KEYRING: keyring, no_proxy: '127.0.0.1' };
    Object.assign(world.env, { PATH: process.env.PATH, ...settings });
  });

  it('reads only the suite that carries the version', async () => {
    const installed = await world.fetch('etcd', '3.5');
    expect(installed).to.include({ version: '3.5.16', source: 'debian' });
    expect(readdirSync(installed.binDir)).to.eql(['etcd']);
    expect(readFileSync(join(installed.binDir, 'etcd'), 'utf8')).to.equal(script('etcd of trixie'));
    expect(world.requests.join()).not.to.include('bookworm');
  });

  it('names the versions of every suite', async () => {
    expect(await usageError(world.fetch('etcd', '3.4.99')))
      .to.include('3.4.23, 3.5.16')
      .and.include('Debian does not have it');
  });

  it('refuses an index whose signature does not hold', async () => {
    const address = 'debian/dists/bookworm/InRelease';
    world.files.set(address, archive.get(address).replace('Components: main', 'Components: main contrib'));
    expect(await usageError(world.fetch('etcd'))).to.match(/Debian did not answer.*not signed/);
  });

  it('refuses a package that differs from its index', async () => {
    world.files.set('debian/pool/bookworm.deb', Buffer.from(archive.get('debian/pool/bookworm.deb')).fill(0, 100, 110));
    expect(await usageError(world.fetch('etcd'))).to.include('Could not fetch etcd 3.4.23');
    expect(readdirSync(join(world.cacheDir, 'staging'))).to.be.empty;
  });

  it('is passed over without a keyring, or with a mirror that is not one URL', async () => {
    world.env.PODPROOF_DEBIAN_KEYRING = join(world.dir, 'none.gpg');
    expect(await usageError(world.fetch('etcd'))).to.include('install debian-archive-keyring');
    world.env.PODPROOF_DEBIAN_MIRROR += ' bookworm main';
    expect(await usageError(world.fetch('etcd'))).to.include('PODPROOF_DEBIAN_MIRROR is not a URL');
  });
});
