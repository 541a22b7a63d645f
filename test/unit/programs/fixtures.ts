import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import tar from 'tar-stream';
import { openPrograms } from '../../../lib/agent/programs/index.ts';
import { UsageError } from '../../../lib/errors.ts';

export const sha256 = (content) => createHash('sha256').update(content).digest('hex');
export const script = (says) => `#!/bin/sh\necho '${says}'\n`;

export function writeProgram(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
}

/** Each file is its content, or a tar header for a link. */
export async function tarball(files) {
  const pack = tar.pack();
  for (const [name, file] of Object.entries<any>(files)) {
    if (typeof file === 'string') pack.entry({ name }, file);
    else pack.entry({ name, ...file });
  }
  pack.finalize();
  return gzipSync(await buffer(pack));
}

export async function usageError(promise) {
  const error = await promise.then(
    () => expect.fail('it should have been refused'),
    (thrown) => thrown,
  );
  expect(error).to.be.instanceOf(UsageError);
  return error.message;
}

/** Gives each test an empty cache, an empty PATH and a mirror on loopback. A mirror's file may be a request handler. */
export function useWorld() {
  const world: any = {};
  let server;

  beforeEach(async () => {
    world.dir = mkdtempSync(join(tmpdir(), 'podproof-programs-'));
    world.cacheDir = join(world.dir, 'cache');
    world.files = new Map();
    world.requests = [];
    server = createServer((request, response) => {
      const address = request.url!.slice(1);
      world.requests.push(`${request.method} ${address}`);
      const file = world.files.get(address);
      if (typeof file === 'function') file(request, response);
      else if (file === undefined) response.writeHead(404).end();
      else response.writeHead(200, { 'content-length': Buffer.byteLength(file) }).end(file);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    world.env = { PATH: join(world.dir, 'path'), PODPROOF_MIRROR: `http://127.0.0.1:${server.address().port}` };
  });

  afterEach(() => {
    server.close();
    server.closeAllConnections();
    rmSync(world.dir, { recursive: true, force: true });
  });

  world.open = (options = {}) => openPrograms({ cacheDir: world.cacheDir, architecture: 'amd64', env: world.env, ...options });

  world.fetch = async (name, version?, options?) => {
    const programs = world.open(options);
    return programs.install(await programs.resolve({ name, version }));
  };

  world.publishTags = (repository, versions) => {
    const tags = versions.map((version) => ({ ref: `refs/tags/v${version}` }));
    world.files.set(`api.github.com/repos/${repository}/git/matching-refs/tags/v`, JSON.stringify(tags));
  };

  /** Returns the program's address. */
  world.publishRunc = (version, content = script(`runc ${version}`)) => {
    const folder = `github.com/opencontainers/runc/releases/download/v${version}`;
    const sums = `${sha256('other')}  runc.arm64\n${sha256(content)}  runc.amd64\n`;
    world.files.set(`${folder}/runc.amd64`, content);
    world.files.set(`${folder}/runc.sha256sum`, `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n${sums}`);
    return `${folder}/runc.amd64`;
  };

  world.downloadsOf = (address) => world.requests.filter((request) => request === `GET ${address}`).length;
  return world;
}
