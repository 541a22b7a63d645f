import http2, { type ClientHttp2Session, type ClientHttp2Stream, type IncomingHttpHeaders } from 'node:http2';
import net from 'node:net';
import { messageOf } from '../../errors.ts';
import { MAX_MESSAGE_BYTES, MessageReader, SESSION_MEMORY_MB, trailersOf } from './grpc.ts';

const { NGHTTP2_CANCEL, NGHTTP2_FLAG_END_STREAM, NGHTTP2_REFUSED_STREAM } = http2.constants;

export interface Receiver {
  /** Not called for a reply that is a status and nothing else. */
  onHeaders?(headers: IncomingHttpHeaders): void;
  /** Gets whole messages only, so that a runtime that dies in the middle of one leaves a clean error. */
  onMessage(message: Buffer): void;
  /** Called once, unless the call is cancelled first. A lost connection is `Unavailable`. */
  onEnd(trailers: IncomingHttpHeaders): void;
}

export interface Exchange {
  pause(): void;
  resume(): void;
  cancel(): void;
}

/** Carries gRPC calls as bytes to a Unix socket. It connects when a call needs it, and so outlives restarts of the server. */
export class Channel {
  readonly #socket: string;
  /** After a GOAWAY, an old session finishes its calls beside the current one. */
  readonly #sessions = new Set<ClientHttp2Session>();
  #current: ClientHttp2Session | undefined;
  #closed = false;

  constructor(socket: string) {
    this.#socket = socket;
  }

  call(headers: IncomingHttpHeaders, body: Buffer, receiver: Receiver): Exchange {
    let stream: ClientHttp2Stream | undefined;
    let over = false;
    const cancel = (): void => {
      over = true;
      // A paused stream would never finish closing.
      stream?.resume().close(NGHTTP2_CANCEL);
    };
    const end = (trailers: IncomingHttpHeaders): void => {
      if (over) return;
      over = true;
      receiver.onEnd(trailers);
    };
    const unavailable = (reason: string): void => end(trailersOf('Unavailable', `${this.#socket}: ${reason}`));

    const attempt = (mayRepeat: boolean): void => {
      let request: ClientHttp2Stream;
      try {
        request = stream = this.#session().request(headers);
      } catch (error) {
        return queueMicrotask(() => unavailable(messageOf(error)));
      }
      const reader = new MessageReader();
      let trailers: IncomingHttpHeaders | undefined;
      let reason = 'the connection was lost before the reply ended';
      request.on('response', (reply, flags) => {
        if (flags & NGHTTP2_FLAG_END_STREAM) trailers = reply;
        else if (!over) receiver.onHeaders?.(reply);
      });
      request.on('data', (chunk: Buffer) => {
        if (over) return;
        let messages: Buffer[];
        try {
          messages = reader.read(chunk);
        } catch (error) {
          end(trailersOf('ResourceExhausted', messageOf(error)));
          return cancel();
        }
        for (const message of messages) receiver.onMessage(message);
      });
      request.on('trailers', (received: IncomingHttpHeaders) => (trailers = received));
      request.on('error', (error: Error) => (reason = messageOf(error.cause ?? error)));
      request.on('close', () => {
        // A call that crossed a GOAWAY is refused, which promises that the server did not act on it.
        if (!over && mayRepeat && request.rstCode === NGHTTP2_REFUSED_STREAM) attempt(false);
        else if (trailers && request.readableLength === 0) end(trailers);
        else unavailable(reason);
      });
      request.end(body);
    };

    attempt(true);
    return { pause: () => stream?.pause(), resume: () => stream?.resume(), cancel };
  }

  close(): void {
    this.#closed = true;
    for (const session of this.#sessions) session.destroy();
  }

  #session(): ClientHttp2Session {
    if (this.#closed) throw new Error('the connection was closed on this side');
    if (this.#current && !this.#current.closed && !this.#current.destroyed) return this.#current;

    const session = http2.connect('http://localhost', {
      createConnection: () => net.connect(this.#socket),
      maxSessionMemory: SESSION_MEMORY_MB,
      // Wide windows spare a long List reply a round trip for every 64 KiB.
      settings: { initialWindowSize: MAX_MESSAGE_BYTES },
    });
    session.on('connect', () => session.destroyed || session.setLocalWindowSize(MAX_MESSAGE_BYTES));
    // Each of its calls gets the same error, and reports it.
    session.on('error', () => {});
    session.on('close', () => this.#sessions.delete(session));
    this.#sessions.add(session);
    return (this.#current = session);
  }
}
