// gRPC's wire format over HTTP/2, as far as it takes to relay a call without decoding it.
import type { IncomingHttpHeaders } from 'node:http2';
import querystring from 'node:querystring';
import type { CriOutcome } from '../../recording/cri.ts';

/** The most that a kubelet accepts, and containerd's default too. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
/** Node's default of 10 MB a connection is less than one large message. */
export const SESSION_MEMORY_MB = 256;

/** A flag for compression and a 32-bit length. */
const PREFIX_BYTES = 5;

/** In the order of their numbers, and spelled as in the kubelet's log. */
const CODES = [
  'OK',
  'Canceled',
  'Unknown',
  'InvalidArgument',
  'DeadlineExceeded',
  'NotFound',
  'AlreadyExists',
  'PermissionDenied',
  'ResourceExhausted',
  'FailedPrecondition',
  'Aborted',
  'OutOfRange',
  'Unimplemented',
  'Internal',
  'Unavailable',
  'DataLoss',
  'Unauthenticated',
] as const;
export type Code = (typeof CODES)[number];

export const GRPC_REPLY = { ':status': 200, 'content-type': 'application/grpc' };

export function requestHeaders(path: string): IncomingHttpHeaders {
  return { ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers' };
}

export function trailersOf(code: Code, message: string): IncomingHttpHeaders {
  return { 'grpc-status': String(CODES.indexOf(code)), 'grpc-message': encodeURIComponent(Buffer.from(message).toString()) };
}

export function outcomeOf(trailers: IncomingHttpHeaders): CriOutcome {
  const code = CODES[Number(trailers['grpc-status'])] ?? 'Unknown';
  // Unlike decodeURIComponent, this does not throw on a stray percent sign.
  return code === 'OK' ? { code } : { code, error: querystring.unescape(String(trailers['grpc-message'] ?? '')) };
}

export function frame(payload: Uint8Array): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(payload.length, 1);
  return Buffer.concat([prefix, payload]);
}

export function payloadOf(message: Buffer): Buffer {
  if (message[0] !== 0) throw new Error('the message is missing or compressed');
  return message.subarray(PREFIX_BYTES);
}

/** Cuts a stream into whole messages, each with its prefix. */
export class MessageReader {
  #chunks: Buffer[] = [];
  #length = 0;
  #needed = PREFIX_BYTES;

  /** Throws as soon as a prefix announces more than the limit. */
  read(chunk: Buffer): Buffer[] {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    if (this.#length < this.#needed) return [];

    const messages: Buffer[] = [];
    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    for (;;) {
      const size = rest.length < PREFIX_BYTES ? 0 : rest.readUInt32BE(1);
      if (size > MAX_MESSAGE_BYTES) throw new RangeError(`received message larger than max (${size} vs. ${MAX_MESSAGE_BYTES})`);
      this.#needed = PREFIX_BYTES + size;
      if (rest.length < this.#needed) break;
      messages.push(rest.subarray(0, this.#needed));
      rest = rest.subarray(this.#needed);
    }
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.#length = rest.length;
    return messages;
  }
}

const UNIT_MS: Record<string, number> = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };

/** A `grpc-timeout` header's value, which may have eight digits at most. */
export function formatTimeout(ms: number): string {
  return ms < 1e8 - 1 ? `${Math.max(1, Math.ceil(ms))}m` : `${Math.min(Math.ceil(ms / 1000), 1e8 - 1)}S`;
}

export function timeoutMsOf(headers: IncomingHttpHeaders): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,8})(.)$/.exec(String(headers['grpc-timeout'])) ?? [];
  const unitMs = UNIT_MS[unit];
  return unitMs === undefined ? undefined : Number(amount) * unitMs;
}
