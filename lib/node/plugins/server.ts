import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import http2 from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { frame, GRPC_REPLY, payloadOf, trailersOf } from '../cri/grpc.ts';
import { messageOf } from '../../errors.ts';

/** By the names of the methods. Each gives the reply to a request, or throws. */
export type Handlers = Record<string, ((request: Buffer) => Uint8Array | Promise<Uint8Array>) | undefined>;

/** The one call whose reply is a stream. It stays open after its first message. */
const WATCH = 'ListAndWatch';

/** A gRPC server on a Unix socket, for the proxy to stand in front of. Gives the function that closes it. */
export async function serveGrpc(socket: string, handlers: Handlers): Promise<() => void> {
  const server = http2.createServer().on('stream', (stream, headers) => {
    const method = headers[':path']?.split('/').pop() ?? '';
    const refuse = (trailers: object): void => {
      if (!stream.destroyed) stream.respond({ ...GRPC_REPLY, ...trailers }, { endStream: true });
    };
    stream.on('error', () => {});
    const handler = handlers[method];
    if (!handler) return refuse(trailersOf('Unimplemented', `podproof's plugin has no ${method}`));
    // Reading to the end must leave the stream open for the reply.
    buffer(stream.iterator({ destroyOnReturn: false }))
      .then(async (request) => {
        const reply = frame(await handler(payloadOf(request)));
        stream.respond(GRPC_REPLY, { waitForTrailers: true });
        stream.on('wantTrailers', () => stream.sendTrailers(trailersOf('OK', '')));
        if (method === WATCH) stream.write(reply);
        else stream.end(reply);
      })
      .catch((error: unknown) => refuse(trailersOf('FailedPrecondition', messageOf(error))));
  });
  await rm(socket, { force: true });
  await once(server.listen(socket), 'listening');
  return () => void server.close();
}
