// Old kubelets send the socket's path as `:authority`. That is no valid host, and Node's HTTP/2 server resets the stream
// before any handler sees it. So the header is replaced in the bytes on their way to the server.
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import hpack, { type Header } from 'hpack.js';

// RFC 9113, sections 3.4, 4.1, 6.2 and 6.10. The sizes are the protocol's defaults, which the proxy's server keeps.
const PREFACE_BYTES = 24;
const FRAME_HEAD_BYTES = 9;
const MAX_FRAME_BYTES = 16_384;
const TABLE_BYTES = 4096;
const PRIORITY_BYTES = 5;
const [HEADERS, CONTINUATION] = [0x1, 0x9];
const [END_STREAM, END_HEADERS, PADDED, PRIORITY] = [0x1, 0x4, 0x8, 0x20];

/** What Node's server accepts. A kubelet's headers take a few hundred bytes. */
const MAX_HEADER_BYTES = 65_535;

/** A header block that may still be continued. */
interface Block {
  streamId: number;
  flags: number;
  priority: Buffer;
  fragments: Buffer[];
  wireBytes: number;
}

/** Rewrites one client's side of one connection. Every frame but HEADERS and CONTINUATION passes as it came. */
export class AuthorityRewriter {
  readonly #decompressor = hpack.decompressor.create({ table: { maxSize: TABLE_BYTES } });
  #pending: Buffer = Buffer.alloc(0);
  #prefaceSeen = false;
  #block: Block | undefined;

  /** Returns the bytes that are ready for the server. Throws if the client breaks the protocol. */
  rewrite(chunk: Buffer): Buffer {
    this.#pending = this.#pending.length > 0 ? Buffer.concat([this.#pending, chunk]) : chunk;
    const output: Buffer[] = [];
    if (!this.#prefaceSeen && this.#pending.length >= PREFACE_BYTES) {
      output.push(this.#take(PREFACE_BYTES));
      this.#prefaceSeen = true;
    }
    while (this.#prefaceSeen && this.#pending.length >= FRAME_HEAD_BYTES) {
      const length = this.#pending.readUIntBE(0, 3);
      if (length > MAX_FRAME_BYTES) throw new Error(`an HTTP/2 frame of ${length} bytes is over the limit of ${MAX_FRAME_BYTES}`);
      if (this.#pending.length < FRAME_HEAD_BYTES + length) break;
      output.push(...this.#rewriteFrame(this.#take(FRAME_HEAD_BYTES + length)));
    }
    return Buffer.concat(output);
  }

  #take(length: number): Buffer {
    const taken = this.#pending.subarray(0, length);
    this.#pending = this.#pending.subarray(length);
    return taken;
  }

  #rewriteFrame(frame: Buffer): Buffer[] {
    const [type, flags, streamId] = [frame.readUInt8(3), frame.readUInt8(4), frame.readUInt32BE(5)];
    const payload = frame.subarray(FRAME_HEAD_BYTES);
    if (this.#block) {
      if (type !== CONTINUATION || streamId !== this.#block.streamId) throw new Error('a header block was interrupted');
      this.#block.fragments.push(payload);
    } else if (type === HEADERS) {
      this.#block = openBlock(streamId, flags, payload);
    } else {
      return [frame];
    }

    const block = this.#block;
    block.wireBytes += frame.length;
    if (block.wireBytes > MAX_HEADER_BYTES) throw new Error(`a header block is over the limit of ${MAX_HEADER_BYTES} bytes`);
    if (!(flags & END_HEADERS)) return [];
    this.#block = undefined;
    return framesOf(block, this.#decompress(Buffer.concat(block.fragments)));
  }

  #decompress(bytes: Buffer): Header[] {
    if (bytes.length > 0) this.#decompressor.write(bytes);
    this.#decompressor.execute();
    const headers: Header[] = [];
    let size = 0;
    for (let header; (header = this.#decompressor.read());) {
      size += header.name.length + header.value.length;
      if (size > MAX_HEADER_BYTES) throw new Error(`a header block unpacks to over the limit of ${MAX_HEADER_BYTES} bytes`);
      headers.push(header.name === ':authority' ? { name: header.name, value: 'localhost' } : header);
    }
    return headers;
  }
}

function openBlock(streamId: number, flags: number, payload: Buffer): Block {
  const priorityStart = flags & PADDED ? 1 : 0;
  const start = priorityStart + (flags & PRIORITY ? PRIORITY_BYTES : 0);
  const end = payload.length - (flags & PADDED ? (payload[0] ?? 0) : 0);
  if (end < start) throw new Error('a HEADERS frame is shorter than its padding and priority');
  return {
    streamId,
    flags: flags & (END_STREAM | PRIORITY),
    priority: payload.subarray(priorityStart, start),
    fragments: [payload.subarray(start, end)],
    wireBytes: 0,
  };
}

/** Writes each header as a literal that is not indexed (RFC 7541, 6.2.2), so there is no second table to keep in step. */
function framesOf(block: Block, headers: Header[]): Buffer[] {
  const literals = headers.map(({ name, value }) => `\0${lengthOf(name)}${name}${lengthOf(value)}${value}`);
  const payload = Buffer.concat([block.priority, Buffer.from(literals.join(''), 'latin1')]);
  const frames: Buffer[] = [];
  for (let start = 0; start === 0 || start < payload.length; start += MAX_FRAME_BYTES) {
    const part = payload.subarray(start, start + MAX_FRAME_BYTES);
    const head = Buffer.alloc(FRAME_HEAD_BYTES);
    head.writeUIntBE(part.length, 0, 3);
    head.writeUInt8(start === 0 ? HEADERS : CONTINUATION, 3);
    head.writeUInt8((start === 0 ? block.flags : 0) | (start + part.length === payload.length ? END_HEADERS : 0), 4);
    head.writeUInt32BE(block.streamId, 5);
    frames.push(head, part);
  }
  return frames;
}

/** An HPACK integer with a 7-bit prefix (RFC 7541, 5.1). */
function lengthOf(text: string): string {
  if (text.length < 0x7f) return String.fromCharCode(text.length);
  const bytes = [0x7f];
  let rest = text.length - 0x7f;
  for (; rest >= 0x80; rest >>= 7) bytes.push((rest & 0x7f) | 0x80);
  return String.fromCharCode(...bytes, rest);
}

/** Wraps a client's socket in a stream that an HTTP/2 server can take as a connection. Either ends with the other. */
export function withValidAuthority(socket: Socket): Duplex {
  const rewriter = new AuthorityRewriter();
  const front = new Duplex({
    read: () => void socket.resume(),
    // Node's HTTP/2 writes each frame in pieces, and to send them one by one would wake the kubelet for each.
    // A failed write closes the socket, which ends the session. Node's HTTP/2 needs to hear of it no other way.
    writev: (pieces, done) => void socket.write(Buffer.concat(pieces.map(({ chunk }) => chunk as Buffer)), () => done()),
    final: (done) => void socket.end(() => done()),
    destroy(error, done) {
      socket.destroy();
      done(error);
    },
  });
  socket.on('data', (chunk) => {
    let rewritten: Buffer;
    try {
      rewritten = rewriter.rewrite(chunk);
    } catch {
      // HPACK's state is lost with the block, so the connection cannot go on.
      return void socket.destroy();
    }
    if (rewritten.length > 0 && !front.push(rewritten)) socket.pause();
  });
  // A killed kubelet resets its connection, and `close` follows.
  socket.on('error', () => {});
  socket.on('close', () => front.destroy());
  return front;
}
