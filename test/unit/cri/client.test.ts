import fs from 'node:fs';
import os from 'node:os';
import { expect } from 'chai';
import { connectCri } from '../../../lib/node/cri/client.ts';
import { codec, fail, FakeRuntime, labelsOf, message, metadataOf, podNamed, reply } from './fake-runtime.ts';

describe('connectCri', () => {
  let folder, socket, runtime, cri;
  const paths = () => runtime.calls.map((call) => call.headers[':path']);

  beforeEach(async () => {
    folder = fs.mkdtempSync(`${os.tmpdir()}/cri-`);
    socket = `${folder}/runtime`;
    runtime = await new FakeRuntime().start(socket);
    cri = connectCri(codec, socket);
  });
  afterEach(async () => {
    cri.close();
    await runtime.stop();
    fs.rmSync(folder, { recursive: true });
  });

  it('reads sandboxes, containers, images and the version', async () => {
    runtime.handlers = {
      ListPodSandbox: reply({
        1: [
          { 1: 's1', 2: metadataOf('a') },
          { 1: 's2', 2: metadataOf('b'), 3: 1 },
        ],
      }),
      ListContainers: reply({ 1: { 1: 'c1', 2: 's1', 3: { 1: 'main' }, 5: 'sha256:1', 6: 2, 8: labelsOf('a') } }),
      ListImages: reply({ 1: [{ 1: 'sha256:1', 2: ['a:1', 'a:2'], 8: 1 }, { 1: 'sha256:2' }] }),
      Version: reply({ 1: '0.1.0', 2: 'containerd', 3: '1.7.24' }),
    };
    expect(await cri.sandboxes()).to.eql([
      { id: 's1', pod: podNamed('a'), ready: true },
      { id: 's2', pod: podNamed('b'), ready: false },
    ]);
    expect(await cri.containers()).to.eql([
      { id: 'c1', sandboxId: 's1', name: 'main', pod: podNamed('a'), imageRef: 'sha256:1', state: 'exited' },
    ]);
    expect(await cri.images()).to.eql([
      { id: 'sha256:1', tags: ['a:1', 'a:2'], pinned: true },
      { id: 'sha256:2', tags: [], pinned: false },
    ]);
    expect(await cri.version()).to.eql({ name: 'containerd', version: '1.7.24' });
  });

  it('sends each command to its service', async () => {
    for (const command of ['pullImage', 'removeImage', 'stopSandbox', 'removeContainer']) await cri[command]('x');
    expect(runtime.calls.map((call) => [call.headers[':path'], call.body])).to.eql([
      ['/runtime.v1.ImageService/PullImage', message({ 1: { 1: 'x' } })],
      ['/runtime.v1.ImageService/RemoveImage', message({ 1: { 1: 'x' } })],
      ['/runtime.v1.RuntimeService/StopPodSandbox', message({ 1: 'x' })],
      ['/runtime.v1.RuntimeService/RemoveContainer', message({ 1: 'x' })],
    ]);
  });

  it('falls back to v1alpha2, keeps to it, and returns when an upgrade drops it', async () => {
    runtime.apis = ['v1alpha2'];
    await cri.version();
    await cri.version();
    runtime.apis = ['v1'];
    await cri.version();
    expect(paths().map((path) => path.split('.')[1])).to.eql(['v1', 'v1alpha2', 'v1alpha2', 'v1alpha2', 'v1']);
  });

  it('is ready only when the runtime and its network are', async () => {
    const status = (network) =>
      reply({
        1: {
          1: [
            { 1: 'RuntimeReady', 2: 1 },
            { 1: 'NetworkReady', 2: network },
          ],
        },
      });
    for (const [handler, ready] of [
      [status(1), true],
      [status(0), false],
      [fail(2, 'server is not initialized yet'), false],
    ]) {
      runtime.handlers.Status = handler;
      expect(await cri.ready()).to.equal(ready);
    }
    runtime.apis = [];
    expect(await cri.ready().catch(String)).to.include('Status failed with Unimplemented');
  });

  it('names the method, code and message of a failure', async () => {
    runtime.handlers.RemoveImage = fail(5, 'no image %C3%A9, 100%');
    const error = await cri.removeImage('x').catch((error) => error);
    expect(error).to.include({ code: 'NotFound', message: 'CRI call RemoveImage failed with NotFound: no image é, 100%' });
  });

  it('outlives a restart of the runtime, and not its own close', async () => {
    await cri.images();
    await runtime.stop();
    expect(await cri.ready()).to.be.false;
    expect(await cri.images().catch(String)).to.include(`Unavailable: ${socket}`);
    await runtime.start(socket);
    expect(await cri.images()).to.eql([]);
    cri.close();
    expect(await cri.images().catch(String)).to.include('closed on this side');
  });

  it('gives up on a runtime that never answers', async () => {
    cri = connectCri(codec, socket, { deadlineMs: 20 });
    runtime.handlers.ListImages = () => {};
    expect(await cri.images().catch(String)).to.include('ListImages failed with DeadlineExceeded');
  });
});
