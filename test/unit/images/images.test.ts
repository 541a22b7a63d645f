import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import tar from 'tar-stream';
import { archiveOf, buildImage } from '../../../lib/node/images/build.ts';
import { startRegistry } from '../../../lib/node/images/registry.ts';

const busybox = Buffer.from('stands in for a program');
const build = (role, command = ['sh']) => buildImage({ busybox, architecture: 'arm64', role, command });
const sha256 = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
const configOf = (image) => JSON.parse(image.blobs[image.id]);

async function untar(bytes) {
  const extract = tar.extract();
  extract.end(bytes);
  const files = {};
  for await (const entry of extract) files[entry.header.name] = { ...entry.header, content: await buffer(entry) };
  return files;
}

describe('buildImage', () => {
  it('holds busybox, its links and a shared /tmp, with no trace of when or who', async () => {
    const image = await build('app');
    const files = await untar(image.blobs[image.layers[0]]);
    expect(files['bin/busybox']).to.deep.include({ mode: 0o755, content: busybox });
    expect(files['bin/[']).to.include({ type: 'symlink', linkname: 'busybox' });
    expect(files['tmp/']).to.include({ type: 'directory', mode: 0o1777 });
    for (const file of Object.values(files)) expect(file).to.deep.include({ mtime: new Date(0), uid: 0, gid: 0 });
  });

  it('gives the same bytes for a role, and another id for another', async () => {
    expect(await archiveOf(await build('app'), 'a:1')).to.eql(await archiveOf(await build('app'), 'a:1'));
    expect((await build('init')).id).not.to.equal((await build('app')).id);
  });

  it('makes the command the entrypoint of the pause image alone', async () => {
    expect(configOf(await build('pause', ['sleep', '9'])).config)
      .to.deep.include({ Entrypoint: ['sleep', '9'] })
      .and.not.have.property('Cmd');
    expect(configOf(await build('app')).config)
      .to.deep.include({ Cmd: ['sh'], Env: ['PATH=/bin'] })
      .and.not.have.property('Entrypoint');
  });
});

describe('archiveOf', () => {
  it('names the image and holds all that its index points to', async () => {
    const image = await build('app');
    const files = await untar(await archiveOf(structuredClone(image), 'localhost:5000/app:1'));
    const [{ Config, RepoTags, Layers }] = JSON.parse(files['manifest.json'].content);
    expect(RepoTags).to.eql(['localhost:5000/app:1']);
    expect(sha256(files[Config].content)).to.equal(image.id);
    expect(JSON.parse(files[Config].content)).to.deep.include({
      architecture: 'arm64',
      rootfs: { type: 'layers', diff_ids: Layers.map((layer) => sha256(files[layer].content)) },
    });
  });

  it('refuses a name with no tag', async () => {
    expect(await archiveOf(await build('app'), 'localhost:5000/app').catch(String)).to.include('needs a name with a tag');
  });
});

describe('startRegistry', () => {
  let registry, image, requests;
  const get = (path, method = 'GET') => fetch(`http://127.0.0.1:${registry.port}${path}`, { method });
  const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());

  beforeEach(async () => {
    requests = [];
    registry = await startRegistry({ port: 0, onRequest: (path, status) => requests.push([path, status]) });
    image = await build('app');
    registry.serve('team/app', '1', structuredClone(image));
  });
  afterEach(() => registry.close());

  it('serves a pull whose every digest and size is right', async () => {
    expect((await get('/v2/')).status).to.equal(200);
    const { headers } = await get('/v2/team/app/manifests/1?ns=localhost', 'HEAD');
    const digest = headers.get('docker-content-digest');
    const bytes = await bytesOf(await get(`/v2/team/app/manifests/${digest}`));
    expect([sha256(bytes), String(bytes.length)]).to.eql([digest, headers.get('content-length')]);
    const manifest = JSON.parse(bytes.toString());
    expect([manifest.mediaType, manifest.config.digest]).to.eql([headers.get('content-type'), image.id]);
    for (const { digest, size } of [manifest.config, ...manifest.layers]) {
      const blob = await bytesOf(await get(`/v2/team/app/blobs/${digest}`));
      expect([sha256(blob), blob.length]).to.eql([digest, size]);
    }
  });

  it('refuses one repository until it is allowed, and reports each request', async () => {
    registry.serve('other', '1', image);
    registry.refuse('team/app');
    const paths = ['/v2/team/app/manifests/1', `/v2/team/app/blobs/${image.id}`, '/v2/other/manifests/1'];
    for (const path of paths) await get(path);
    registry.allow('team/app');
    await get(paths[0]);
    expect(requests).to.eql([
      [paths[0], 401],
      [paths[1], 401],
      [paths[2], 200],
      [paths[0], 200],
    ]);
  });

  for (const trouble of ['trickle', 'silence']) {
    it(`sends a blob whole once its ${trouble} has ended`, async () => {
      registry.refuse('team/app', trouble);
      const whole = get(`/v2/team/app/blobs/${image.id}`).then(bytesOf);
      expect(await Promise.race([whole, sleep(300, 'unfinished')])).to.equal('unfinished');
      registry.allow('team/app');
      expect(sha256(await whole)).to.equal(image.id);
    });
  }

  it('answers what it lacks, and a push, with the codes of the API', async () => {
    const errorOf = async (response) => [response.status, (await response.json()).errors[0].code];
    expect(await errorOf(await get('/v2/team/app/manifests/2'))).to.eql([404, 'MANIFEST_UNKNOWN']);
    expect(await errorOf(await get(`/v2/other/blobs/${image.id}`))).to.eql([404, 'BLOB_UNKNOWN']);
    expect(await errorOf(await get('/v2/team/app/manifests/1', 'PUT'))).to.eql([405, 'UNSUPPORTED']);
  });

  it('rejects when its port is taken', async () => {
    expect(await startRegistry({ port: registry.port, onRequest() {} }).catch(String)).to.include('EADDRINUSE');
  });
});
