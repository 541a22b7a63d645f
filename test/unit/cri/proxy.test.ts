import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import net from 'node:net';
import os from 'node:os';
import { expect } from 'chai';
import { startCriProxy } from '../../../lib/node/cri/proxy.ts';
import { begin, codec, fail, FakeRuntime, labelsOf, message, metadataOf, podNamed, reply } from './fake-runtime.ts';

const { NGHTTP2_CANCEL, NGHTTP2_NO_ERROR, NGHTTP2_REFUSED_STREAM } = http2.constants;
const MIB = 1024 * 1024;
const HOLD = { type: 'hold' };
const FAIL = { type: 'fail', code: 'NotFound', message: 'no such thing: é' };

describe('startCriProxy', () => {
  let folder, runtime, proxy, kubelet, kubeletSocket, begun, ended, events;

  function connect() {
    kubeletSocket = net.connect(`${folder}/proxy`);
    kubelet = http2
      .connect('http://localhost', { createConnection: () => kubeletSocket, maxSessionMemory: 256 })
      .on('error', () => {});
  }

  function open(method, headers = {}) {
    const path = `/runtime.v1.RuntimeService/${method}`;
    return kubelet
      .request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc', ...headers })
      .on('error', () => {});
  }

  function resultOf(stream): Promise<any> {
    const result: any = {};
    const chunks = [];
    stream.on('response', (headers) => (result.headers = headers)).on('trailers', (trailers) => (result.trailers = trailers));
    stream.on('data', (chunk) => chunks.push(chunk));
    return new Promise((resolve) =>
      stream.on('close', () => {
        resolve({ ...result, body: Buffer.concat(chunks), status: (result.trailers ?? result.headers)?.['grpc-status'] });
      }),
    );
  }

  const call = (method, fields = {}, headers = {}) => resultOf(open(method, headers).end(message(fields)));
  const last = () => ended.at(-1);
  const reached = () => runtime.calls.map(({ method }) => method);

  async function startPod(name) {
    runtime.handlers.RunPodSandbox = reply({ 1: `sandbox-${name}` });
    runtime.handlers.CreateContainer = reply({ 1: `container-${name}` });
    await call('RunPodSandbox', { 1: { 1: metadataOf(name) } });
    await call('CreateContainer', {
      1: `sandbox-${name}`,
      2: { 1: { 1: 'main' }, 2: { 1: 'app:1' } },
      3: { 1: metadataOf(name) },
    });
  }

  beforeEach(async () => {
    folder = fs.mkdtempSync(`${os.tmpdir()}/cri-`);
    [begun, ended, events] = [[], [], new EventEmitter()];
    runtime = await new FakeRuntime().start(`${folder}/runtime`);
    proxy = await startCriProxy({
      codec,
      listen: `${folder}/proxy`,
      upstream: `${folder}/runtime`,
      onBegin: (call) => events.emit('begin', begun.push(call)),
      onEnd: (call, outcome, durationMs) => events.emit('end', ended.push({ call, outcome, durationMs })),
    });
    connect();
  });

  afterEach(async () => {
    await proxy.close();
    kubelet.destroy();
    await runtime.stop();
    fs.rmSync(folder, { recursive: true });
    // Whatever a test did, each call ended, and only once.
    const ids = ended.map(({ call }) => call.id).sort((a, b) => a - b);
    expect(ids).to.eql(ids.map((_, index) => index + 1));
    expect(ids).to.include.members(begun.map(({ id }) => id));
  });

  describe('forwarding', () => {
    it('keeps the bytes, headers, trailers and deadline', async () => {
      const fields = { 1: 'id', 99: 'a field from the future' };
      runtime.handlers.StopPodSandbox = (stream) => begin(stream, { 'x-head': 'h' }, { 'x-tail': 't' }).end(message(fields));
      const headers = {
        ':path': '/runtime.v1alpha2.RuntimeService/StopPodSandbox',
        'grpc-timeout': '119999871u',
        'x-trace': '7',
      };
      const result = await call('StopPodSandbox', fields, headers);
      expect({ ...runtime.calls[0].headers }).to.include(headers);
      expect([runtime.calls[0].body, result.body]).to.eql([message(fields), message(fields)]);
      expect(Object.keys(result.headers)).to.have.members([':status', 'content-type', 'x-head']);
      expect({ ...result.trailers }).to.include({ 'grpc-status': '0', 'x-tail': 't' });
    });

    it("takes a socket's path as the authority", async () => {
      expect(await call('Version', {}, { ':authority': '/run/containerd/containerd.sock' })).to.include({ status: '0' });
    });

    it('passes Unimplemented through', async () => {
      runtime.apis = ['v1alpha2'];
      expect({ ...(await call('Version')).headers }).to.include({
        'grpc-status': '12',
        'grpc-message': 'unknown service runtime.v1',
      });
      expect(last().outcome).to.eql({ code: 'Unimplemented', error: 'unknown service runtime.v1' });
    });

    it('passes on a message that is not protobuf', async () => {
      const garbage = Buffer.from([0, 0, 0, 0, 2, 0x0f, 0xff]);
      runtime.handlers.ContainerStatus = (stream) => begin(stream).end(garbage);
      expect(await resultOf(open('ContainerStatus').end(garbage))).to.deep.include({ status: '0', body: garbage });
      expect(runtime.calls[0].body).to.eql(garbage);
    });

    it('carries 16 MiB each way', async () => {
      const fields = { 15: Buffer.alloc(16 * MIB - 5, 'x') };
      runtime.handlers.ListContainers = reply(fields);
      const { body, status } = await call('ListContainers', fields);
      expect([status, body.length, body.equals(message(fields)), body.equals(runtime.calls[0].body)]).to.eql([
        '0',
        16 * MIB + 5,
        true,
        true,
      ]);
    });

    it('refuses a larger message by its prefix alone', async () => {
      const prefix = Buffer.from([0, 1, 0, 0, 1]);
      runtime.handlers.ListImages = (stream) => begin(stream).write(prefix);
      await call('ListImages');
      await resultOf(open('Version').end(prefix));
      expect(ended.map(({ outcome }) => outcome.code)).to.eql(['ResourceExhausted', 'ResourceExhausted']);
    });

    it('refuses a request that is cut short', async () => {
      expect(await resultOf(open('StopContainer').end(message({ 1: 'id' }).subarray(0, 6)))).to.include({ status: '13' });
      expect(reached()).to.be.empty;
    });

    it('streams events as they come, and cancels the stream when the kubelet does', async () => {
      runtime.handlers.GetContainerEvents = (stream) => begin(stream);
      const watch = open('GetContainerEvents').end(message());
      const [{ stream }] = await once(runtime, 'call');
      for (const id of ['first', 'second']) {
        stream.write(message({ 1: id }));
        expect(await once(watch, 'data')).to.eql([message({ 1: id })]);
      }
      watch.close(NGHTTP2_CANCEL);
      await once(stream, 'close');
      expect([stream.rstCode, last().outcome.code]).to.eql([NGHTTP2_CANCEL, 'Canceled']);
    });

    it('delivers all of a stream that outruns the kubelet', async () => {
      const body = Buffer.concat(Array.from({ length: 200 }, (_, index) => message({ 1: Buffer.alloc(10_000, index) })));
      runtime.handlers.GetContainerEvents = (stream) => begin(stream).end(body);
      const result = await call('GetContainerEvents');
      expect([result.status, result.body.equals(body)]).to.eql(['0', true]);
    });

    it('announces only the calls that change something', async () => {
      for (const method of ['Status', 'RuntimeConfig', 'ListImages', 'StartContainer', 'RemoveImage']) await call(method);
      expect(begun.map(({ method }) => method)).to.eql(['StartContainer', 'RemoveImage']);
      expect(ended).to.have.length(5);
    });
  });

  describe('attribution', () => {
    const container = { pod: podNamed('a'), sandboxId: 'sandbox-a', container: 'main', containerId: 'container-a' };

    it('follows a pod from its creation', async () => {
      await startPod('a');
      expect(begun[0]).to.eql({ id: 1, method: 'RunPodSandbox', pod: podNamed('a'), config: {} });
      expect(ended[0].call).to.eql({ id: 1, method: 'RunPodSandbox', pod: podNamed('a'), sandboxId: 'sandbox-a' });
      expect(ended[1].call).to.eql({ id: 2, method: 'CreateContainer', image: 'app:1', ...container });
      await call('StopContainer', { 1: 'container-a', 2: 30 });
      expect(last().call).to.deep.include({ ...container, timeoutSeconds: 30 });
      runtime.handlers.ExecSync = reply({ 3: 7 });
      await call('ExecSync', { 1: 'container-a', 2: ['sleep', '1'], 3: 5 });
      expect(last().call).to.deep.include({ ...container, command: ['sleep', '1'], timeoutSeconds: 5 });
      expect(last().outcome).to.eql({ code: 'OK', exitCode: 7 });
      await call('PullImage', { 1: { 1: 'app:2' }, 3: { 1: metadataOf('a') } });
      expect(last().call).to.deep.include({ image: 'app:2', pod: podNamed('a') });
    });

    it('learns from lists, and attributes a filtered one', async () => {
      runtime.handlers.ListPodSandbox = reply({ 1: { 1: 'sandbox-b', 2: metadataOf('b') } });
      runtime.handlers.ListContainers = reply({ 1: { 1: 'container-a', 2: 'sandbox-a', 3: { 1: 'main' }, 8: labelsOf('a') } });
      await call('ListPodSandbox');
      await call('ListContainers');
      await call('RemoveContainer', { 1: 'container-a' });
      expect(last().call).to.deep.include(container);
      await call('StopPodSandbox', { 1: 'sandbox-b' });
      await call('ListPodSandbox', { 1: { 3: { 1: 'io.kubernetes.pod.uid', 2: 'uid-b' } } });
      await call('ListContainers', { 1: { 4: { 1: 'io.kubernetes.pod.uid', 2: 'uid-a' } } });
      await call('ListContainers', { 1: { 3: 'sandbox-b' } });
      expect(ended.map(({ call }) => call.pod?.name)).to.eql([undefined, undefined, 'a', 'b', 'b', 'a', 'b']);
    });

    it('learns from statuses, and reports their state', async () => {
      runtime.handlers.PodSandboxStatus = reply({ 1: { 1: 's', 2: metadataOf('a') } });
      await call('PodSandboxStatus', { 1: 's' });
      expect([last().call.pod, last().outcome]).to.eql([podNamed('a'), { code: 'OK', state: 'SANDBOX_READY' }]);
      runtime.handlers.ContainerStatus = reply({ 1: { 1: 'c', 2: { 1: 'main' }, 3: 1, 12: labelsOf('b') } });
      await call('ContainerStatus', { 1: 'c' });
      expect(last().outcome).to.eql({ code: 'OK', state: 'CONTAINER_RUNNING' });
      runtime.handlers.ContainerStatus = reply({ 1: { 1: 'c', 3: 2, 7: 137 } });
      await call('ContainerStatus', { 1: 'c' });
      expect(last().outcome).to.eql({ code: 'OK', state: 'CONTAINER_EXITED', exitCode: 137 });
      runtime.handlers.ContainerStatus = fail(5, 'gone');
      await call('ContainerStatus', { 1: 'c' });
      expect(last().call).to.deep.include({ pod: podNamed('b'), container: 'main' });
    });
  });

  describe('rules', () => {
    it('fail only the method, pod and container that they name', async () => {
      await startPod('a');
      await startPod('b');
      proxy.addRule({ id: 'sidecar', methods: ['ContainerStatus'], container: 'sidecar', action: FAIL });
      proxy.addRule({ id: 'a', methods: ['ContainerStatus'], pod: 'a', container: 'main', action: FAIL });
      expect(await call('ContainerStatus', { 1: 'container-b' })).to.include({ status: '0' });
      expect(await call('StopContainer', { 1: 'container-a' })).to.include({ status: '0' });
      const { headers } = await call('ContainerStatus', { 1: 'container-a' });
      expect({ ...headers }).to.include({ 'grpc-status': '5', 'grpc-message': 'no%20such%20thing%3A%20%C3%A9' });
      expect([begun.at(-1).rule, last().outcome]).to.eql(['a', { code: 'NotFound', error: FAIL.message }]);
      expect(reached().slice(4)).to.eql(['ContainerStatus', 'StopContainer']);
    });

    it('apply oldest first, as many times as they say, until removed', async () => {
      proxy.addRule({ id: 'old', methods: ['Status'], times: 2, action: FAIL });
      proxy.addRule({ id: 'new', methods: ['Status'], action: FAIL });
      expect(() => proxy.addRule({ id: 'new', methods: [], action: HOLD })).to.throw('already has a rule "new"');
      for (let count = 0; count < 3; count++) await call('Status');
      proxy.removeRule('new');
      await call('Status');
      expect(ended.map(({ call }) => call.rule)).to.eql(['old', 'old', 'new', undefined]);
    });

    for (const action of [HOLD, { type: 'delay', ms: 3_600_000 }]) {
      it(`${action.type} a call while others pass, and release it with what is left of its deadline`, async () => {
        proxy.addRule({ id: 'r', methods: ['Status'], action });
        const held = call('Status', {}, { 'grpc-timeout': '2M' });
        await once(events, 'begin');
        await call('Version');
        expect(reached()).to.eql(['Version']);
        proxy.removeRule('r');
        expect(await held).to.include({ status: '0' });
        expect(Number(/^(\d+)m$/.exec(runtime.calls[1].headers['grpc-timeout'])[1])).to.be.within(1, 120_000);
      });
    }

    it('hang a call while others pass, and then time it out without the runtime seeing it', async () => {
      proxy.addRule({ id: 'r', methods: ['Status'], action: { type: 'hang', message: 'too slow' } });
      const hung = call('Status');
      await once(events, 'begin');
      await call('Version');
      expect(ended).to.have.length(1);
      proxy.removeRule('r');
      expect(await hung).to.include({ status: '4' });
      expect(last().outcome).to.eql({ code: 'DeadlineExceeded', error: 'too slow' });
      await call('Status');
      expect(reached()).to.eql(['Version', 'Status']);
    });

    it('let a delayed call go on by itself, unless its deadline has passed', async () => {
      proxy.addRule({ id: 'r', methods: ['Status'], action: { type: 'delay', ms: 5 } });
      expect(await call('Status')).to.include({ status: '0' });
      expect(await call('Status', {}, { 'grpc-timeout': '1u' })).to.include({ status: '4' });
      expect(reached()).to.eql(['Status']);
    });

    it('may be removed from within onBegin', async () => {
      proxy.addRule({ id: 'r', methods: ['Status'], action: HOLD });
      events.on('begin', () => proxy.removeRule('r'));
      expect(await call('Status')).to.include({ status: '0' });
    });

    const hangUps = { 'cancels it': (stream) => stream.close(NGHTTP2_CANCEL), dies: () => kubeletSocket.destroy() };
    for (const [name, hangUp] of Object.entries(hangUps)) {
      it(`keep a held call from the runtime if the kubelet ${name}`, async () => {
        proxy.addRule({ id: 'r', methods: ['StopContainer'], action: HOLD });
        const stream = open('StopContainer').end(message());
        await once(events, 'begin');
        hangUp(stream);
        await once(events, 'end');
        expect(last().outcome.code).to.equal('Canceled');
        proxy.removeRule('r');
        kubelet.destroy();
        connect();
        await call('Version');
        expect(reached()).to.eql(['Version']);
      });
    }

    it('leave no call open when the proxy closes', async () => {
      proxy.addRule({ id: 'r', methods: ['Status'], action: HOLD });
      const held = call('Status');
      await once(events, 'begin');
      await proxy.close();
      expect([last().outcome.code, (await held).status, fs.existsSync(`${folder}/proxy`)]).to.eql(['Canceled', undefined, false]);
    });
  });

  describe('when the runtime goes', () => {
    it('answers Unavailable until it is back', async () => {
      runtime.handlers.StopContainer = () => {};
      const inFlight = call('StopContainer');
      await once(runtime, 'call');
      await runtime.stop();
      expect([(await inFlight).status, (await call('Version')).status]).to.eql(['14', '14']);
      await runtime.start(`${folder}/runtime`);
      expect(await call('Version')).to.include({ status: '0' });
    });

    it('never hands on half a message', async () => {
      const whole = message({ 1: 'whole' });
      runtime.handlers.GetContainerEvents = (stream) => begin(stream).write(Buffer.concat([whole, whole.subarray(0, 7)]));
      const stream = open('GetContainerEvents').end(message());
      const result = resultOf(stream);
      await once(stream, 'data');
      await runtime.stop();
      expect(await result).to.deep.include({ status: '14', body: whole });
    });

    it('finishes old calls after a GOAWAY, and makes new ones on a new connection', async () => {
      runtime.handlers.StopContainer = () => {};
      const old = call('StopContainer');
      const [{ stream }] = await once(runtime, 'call');
      stream.session.goaway(NGHTTP2_NO_ERROR, stream.id);
      expect(await call('Version')).to.include({ status: '0' });
      expect(runtime.sessions.size).to.equal(2);
      reply()(stream);
      expect(await old).to.include({ status: '0' });
    });

    it('repeats a refused call once', async () => {
      runtime.handlers.Version = (stream) => stream.close(NGHTTP2_REFUSED_STREAM);
      expect(await call('Version')).to.include({ status: '14' });
      expect(reached()).to.eql(['Version', 'Version']);
    });
  });

  it('serves on after kubelets that die at any point of their calls', async () => {
    runtime.handlers.ListContainers = reply({ 15: Buffer.alloc(100_000) });
    for (let turns = 0; turns < 40; turns++) {
      const calls = Array.from({ length: 8 }, () => call('ListContainers'));
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      kubeletSocket.destroy();
      await Promise.all(calls);
      connect();
    }
    expect(await call('Version')).to.include({ status: '0' });
    expect(['OK', 'Canceled']).to.include.members([...new Set(ended.map(({ outcome }) => outcome.code))]);
  });
});
