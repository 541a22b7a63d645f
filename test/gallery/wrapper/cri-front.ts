import { once } from 'node:events';
import { rmSync } from 'node:fs';
import http2, { type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import net from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Attribution } from '../../../lib/node/cri/attribution.ts';
import { withValidAuthority } from '../../../lib/node/cri/authority-front.ts';
import { Channel, type Receiver } from '../../../lib/node/cri/channel.ts';
import type { Codec } from '../../../lib/node/cri/codec.ts';
import { frame, payloadOf, trailersOf } from '../../../lib/node/cri/grpc.ts';
import type { CriCall } from '../../../lib/recording/cri.ts';

const GRPC_REPLY = { ':status': 200, 'content-type': 'application/grpc' };

export interface CriFrontOptions {
  codec: Codec;
  listen: string;
  upstream: string;
  /** The call waits for this, so a defect never loses a race with it. On `pretend` it gets OK, and goes no further. */
  onCall(call: CriCall): Promise<'forward' | 'pretend'>;
}

/** Relays CRI calls. podproof's own proxy does not serve here: it can fail or hold a call, but never fakes a success. */
export async function startCriFront({ codec, listen, upstream, onCall }: CriFrontOptions): Promise<void> {
  const attribution = new Attribution(codec);
  const runtime = new Channel(upstream);
  let lastId = 0;

  async function relay(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, request: Buffer): Promise<void> {
    const method = headers[':path']!.split('/').pop()!;
    const call = { id: ++lastId, method, ...attribution.readRequest(method, payloadOf(request)) };
    const reply = replyOn(stream, (message) => attribution.readReply(call, payloadOf(message)));
    if ((await onCall(call)) === 'forward') return void stream.on('close', runtime.call(headers, request, reply).cancel);
    reply.onHeaders(GRPC_REPLY);
    reply.onMessage(frame(codec.encode('Empty', {})));
    reply.onEnd(trailersOf('OK', ''));
  }

  const server = http2.createServer().on('stream', async (stream, headers) => {
    // A caller that hangs up, or is killed, needs no answer.
    stream.on('error', () => {});
    const request = await buffer(stream.iterator({ destroyOnReturn: false })).catch(() => undefined);
    if (request?.length) await relay(stream, headers, request);
  });
  rmSync(listen, { force: true });
  await once(net.createServer((socket) => server.emit('connection', withValidAuthority(socket))).listen(listen), 'listening');
}

function replyOn(stream: ServerHttp2Stream, read: (message: Buffer) => void): Required<Receiver> {
  const isOpen = (): boolean => !stream.closed && !stream.destroyed;
  return {
    onHeaders(headers) {
      if (isOpen()) stream.respond(headers, { waitForTrailers: true });
    },
    onMessage(message) {
      read(message);
      if (isOpen()) stream.write(message);
    },
    onEnd(trailers) {
      if (!isOpen()) return;
      if (stream.headersSent) stream.once('wantTrailers', () => stream.sendTrailers(trailers)).end();
      else stream.respond({ ...GRPC_REPLY, ...trailers }, { endStream: true });
    },
  };
}
