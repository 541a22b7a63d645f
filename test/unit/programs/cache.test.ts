import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { checkRoom, sha256Of } from '../../../lib/agent/programs/index.ts';
import { script, sha256, usageError, useWorld } from './fixtures.ts';

const RUNC = script('runc 1.1.5');

describe('the cache of programs', () => {
  const world = useWorld();
  const staging = () => fs.readdirSync(join(world.cacheDir, 'staging'));
  const recordPath = (binDir) => join(binDir, '../record.json');

  /** Sends half of the file. Resolves with the response, for the test to finish or cut. */
  function stallDownload(address) {
    return new Promise<any>((resolve) => {
      world.files.set(address, (request, response) => {
        response.writeHead(200, { 'content-length': RUNC.length });
        if (request.method === 'HEAD') response.end();
        else response.write(RUNC.slice(0, 10), () => resolve(response));
      });
    });
  }

  it('asks no source once it is filled, by version, by line or by default', async () => {
    world.publishRunc('1.1.5');
    world.publishTags('opencontainers/runc', ['1.1.5']);
    const installed = await world.fetch('runc', '1.1');
    world.requests.length = 0;
    for (const version of ['v1.1.5', '1.1', undefined]) expect(await world.fetch('runc', version)).to.eql(installed);
    expect((await world.open().resolve({ name: 'runc' })).neededBytes).to.equal(0);
    expect(world.requests).to.be.empty;
  });

  it('does not take a version that was fetched by name for the newest of its line, unless no source answers', async () => {
    world.publishRunc('1.1.5');
    await world.fetch('runc', '1.1.5');
    expect((await world.fetch('runc', '1.1')).version).to.equal('1.1.5');
    world.publishRunc('1.1.12');
    world.publishTags('opencontainers/runc', ['1.1.5', '1.1.12', '1.10.0']);
    expect((await world.fetch('runc', '1.1')).version).to.equal('1.1.12');
  });

  it('asks only once whether a cached version is the newest of its line', async () => {
    world.publishRunc('1.1.5');
    world.publishTags('opencontainers/runc', ['1.1.5']);
    await world.fetch('runc', '1.1.5');
    await world.fetch('runc', '1.1');
    world.requests.length = 0;
    await world.fetch('runc', '1.1');
    expect(world.requests).to.be.empty;
  });

  const damages = {
    missing: (path) => fs.rmSync(path),
    truncated: (path) => fs.truncateSync(path, 5),
    'changed at the same size': (path) => fs.writeFileSync(path, RUNC.replace('1.1.5', '6.6.6')),
    'no longer executable': (path) => fs.chmodSync(path, 0o644),
    'not on record': (path) => fs.writeFileSync(join(path, '../../record.json'), '{"source":'),
  };
  for (const [damage, inflict] of Object.entries(damages)) {
    it(`fetches a file again that is ${damage}`, async () => {
      const address = world.publishRunc('1.1.5');
      const programs = world.open();
      const path = join((await world.fetch('runc')).binDir, 'runc');
      const release = await programs.resolve({ name: 'runc' });
      inflict(path);
      await programs.install(release);
      expect(fs.readFileSync(path, 'utf8')).to.equal(RUNC);
      expect(world.downloadsOf(address)).to.equal(2);
    });
  }

  it('serves after being copied elsewhere, as CI does', async () => {
    const address = world.publishRunc('1.1.5');
    await world.fetch('runc');
    const cacheDir = join(world.dir, 'restored');
    fs.cpSync(world.cacheDir, cacheDir, { recursive: true });
    expect((await world.fetch('runc', undefined, { cacheDir })).binDir).to.include(cacheDir);
    expect(world.downloadsOf(address)).to.equal(1);
  });

  it('keeps nothing of a corrupt download', async () => {
    world.files.set(world.publishRunc('1.1.5'), script('something else'));
    expect(await usageError(world.fetch('runc'))).to.include(`its publisher gives ${sha256(RUNC)}`);
    expect(staging()).to.be.empty;
    expect(await world.open().versions('runc')).to.be.empty;
  });

  it('starts a download again that was cut', async () => {
    const stalled = stallDownload(world.publishRunc('1.1.5'));
    const fetched = world.fetch('runc');
    const response = await stalled;
    world.publishRunc('1.1.5');
    response.destroy();
    expect(fs.readFileSync(join((await fetched).binDir, 'runc'), 'utf8')).to.equal(RUNC);
  });

  it('downloads once for installs side by side, and tells the others to wait', async () => {
    const address = world.publishRunc('1.1.5');
    const stalled = stallDownload(address);
    const first = world.fetch('runc');
    const response = await stalled;
    const others = [1, 2, 3].map(() =>
      world.fetch('runc', '1.1.5', { onProgress: ({ stage }) => stage === 'waiting' && finish() }),
    );
    const finish = () => response.writableEnded || response.end(RUNC.slice(10));
    expect(new Set((await Promise.all([first, ...others])).map((each) => each.binDir)).size).to.equal(1);
    expect(world.downloadsOf(address)).to.equal(1);
  });

  it('stops downloading and waiting on a signal, and leaves nothing', async () => {
    const stalled = stallDownload(world.publishRunc('1.1.5'));
    const controller = new AbortController();
    const reason = new Error('interrupted');
    const downloading = world.fetch('runc', '1.1.5', { signal: controller.signal });
    await stalled;
    const waiting = world.fetch('runc', '1.1.5', { signal: controller.signal, onProgress: () => controller.abort(reason) });
    expect(await Promise.allSettled([downloading, waiting])).to.eql(Array(2).fill({ status: 'rejected', reason }));
    expect(staging()).to.be.empty;
  });

  for (const next of ['1.1.5', '1.1.12']) {
    it(`clears what a run killed while fetching 1.1.5 left, when ${next} is installed`, async () => {
      const stalled = stallDownload(world.publishRunc('1.1.5'));
      const index = JSON.stringify(new URL('../../../lib/agent/programs/index.ts', import.meta.url));
      const code = `const programs = (await import(${index})).openPrograms({ architecture: 'amd64' });
        await programs.install(await programs.resolve({ name: 'runc' }));`;
      const env = { ...world.env, PODPROOF_CACHE: world.cacheDir };
      const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', code], { env, stdio: 'inherit' });
      await stalled;
      child.kill('SIGKILL');
      await once(child, 'exit');
      expect(staging()).to.have.length(2);
      // As if its lock had been silent for a quarter of a minute.
      const past = new Date(Date.now() - 15_000);
      for (const name of staging()) fs.utimesSync(join(world.cacheDir, 'staging', name), past, past);

      const address = world.publishRunc(next);
      const [{ binDir }] = await Promise.all([1, 2, 3].map(() => world.fetch('runc', next)));
      expect(fs.readFileSync(join(binDir, 'runc'), 'utf8')).to.equal(world.files.get(address));
      expect(staging()).to.be.empty;
    });
  }

  it("gives a file's SHA-256 from the record, and by reading where the record does not apply", async () => {
    world.publishRunc('1.1.5');
    const { binDir } = await world.fetch('runc');
    const path = join(binDir, 'runc');
    expect(await sha256Of(path)).to.equal(sha256(RUNC));
    fs.writeFileSync(recordPath(binDir), fs.readFileSync(recordPath(binDir), 'utf8').replace(sha256(RUNC), 'recorded'));
    expect(await sha256Of(path)).to.equal('recorded');
    fs.writeFileSync(path, 'changed');
    expect(await sha256Of(path)).to.equal(sha256('changed'));
    fs.writeFileSync(join(world.dir, 'kubelet'), 'mine');
    expect(await sha256Of(join(world.dir, 'kubelet'))).to.equal(sha256('mine'));
  });

  it('refuses what the disk has no room for, before the cache exists', async () => {
    const release = { name: 'runc', version: '1.1.5', source: 'official' } as const;
    await checkRoom(world.open(), [{ ...release, neededBytes: 1 }]);
    const message = await usageError(checkRoom(world.open(), [{ ...release, neededBytes: 1e18 }]));
    expect(message).to.include('runc 1.1.5').and.include('PODPROOF_CACHE');
  });

  it('says what to do when the cache cannot be written', async () => {
    fs.writeFileSync(world.cacheDir, 'a file');
    expect(await usageError(world.fetch('runc'))).to.include('Set PODPROOF_CACHE');
  });

  it('refuses an unknown program, a malformed version and an old Kubernetes without asking anyone', async () => {
    expect(await usageError(world.fetch('crio'))).to.include('Choose from kubernetes');
    expect(await usageError(world.fetch('runc', '../1.1.5'))).to.include('is not a version of runc');
    expect(await usageError(world.fetch('kubernetes', '1.16.15'))).to.include('Use 1.17 or later');
    expect(world.requests).to.be.empty;
  });
});
