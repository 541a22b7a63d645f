import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import { loadCodec } from '../../../lib/node/cri/codec.ts';

export const codec = loadCodec(fs.readFileSync(new URL('../../../lib/node/cri/cri.proto', import.meta.url), 'utf8'));

function varint(value) {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}

/** Encodes protobuf by field number, so that the tests do not lean on the .proto that they check. An array repeats a field. */
export function proto(fields) {
  return Buffer.concat(
    Object.entries(fields).flatMap(([number, values]) =>
      [values].flat().flatMap((value: any) => {
        if (typeof value === 'number') return [Buffer.from([...varint(Number(number) << 3), ...varint(value)])];
        const bytes = typeof value === 'string' || Buffer.isBuffer(value) ? Buffer.from(value) : proto(value);
        return [Buffer.from([...varint((Number(number) << 3) | 2), ...varint(bytes.length)]), bytes];
      }),
    ),
  );
}

export function message(fields = {}) {
  const payload = proto(fields);
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(payload.length, 1);
  return Buffer.concat([prefix, payload]);
}

export const podNamed = (name) => ({ name, uid: `uid-${name}`, namespace: 'ns' });
export const metadataOf = (name) => ({ 1: name, 2: `uid-${name}`, 3: 'ns' });
export const labelsOf = (name) =>
  Object.entries(podNamed(name)).map(([key, value]) => ({ 1: `io.kubernetes.pod.${key}`, 2: value }));

const GRPC = { ':status': 200, 'content-type': 'application/grpc' };

export function begin(stream, headers = {}, trailers = {}) {
  stream.respond({ ...GRPC, ...headers }, { waitForTrailers: true, sendDate: false });
  return stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0', ...trailers }));
}

export const reply =
  (fields = {}) =>
  (stream) =>
    begin(stream).end(message(fields));
export const fail = (status, text) => (stream) => {
  stream.respond({ ...GRPC, 'grpc-status': String(status), 'grpc-message': text }, { endStream: true });
};

/** Answers each method by its handler, or else with an empty message. Emits `call` once it has a whole request. */
export class FakeRuntime extends EventEmitter {
  calls = [];
  handlers = {};
  sessions = new Set<http2.ServerHttp2Session>();
  apis = ['v1', 'v1alpha2'];
  server;

  async start(socket) {
    this.server = http2.createServer({ maxSessionMemory: 256 });
    this.server.on('session', (session) => this.sessions.add(session));
    this.server.on('stream', (stream, headers) => {
      const chunks = [];
      stream
        .on('error', () => {})
        .on('data', (chunk) => chunks.push(chunk))
        .on('end', () => {
          if (stream.closed || stream.destroyed) return;
          const [, api, method] = /^\/runtime\.(\w+)\.\w+\/(\w+)$/.exec(headers[':path']);
          const call = { method, headers, body: Buffer.concat(chunks), stream };
          this.calls.push(call);
          (this.apis.includes(api) ? (this.handlers[method] ?? reply()) : fail(12, `unknown service runtime.${api}`))(stream);
          this.emit('call', call);
        });
    });
    await once(this.server.listen(socket), 'listening');
    return this;
  }

  async stop() {
    for (const session of this.sessions) session.destroy();
    this.sessions.clear();
    await new Promise((resolve) => this.server.close(resolve));
  }
}
