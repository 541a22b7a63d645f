import { expect } from 'chai';
import fc from 'fast-check';
import hpack from 'hpack.js';
import { AuthorityRewriter } from '../../../lib/node/cri/authority-front.ts';
import { formatTimeout, frame, MessageReader, outcomeOf, timeoutMsOf, trailersOf } from '../../../lib/node/cri/grpc.ts';

const PREFACE = Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');
const [DATA, HEADERS, CONTINUATION] = [0, 1, 9];
const [END_STREAM, END_HEADERS, PADDED, PRIORITY] = [1, 4, 8, 32];
const EMPTY = Buffer.alloc(0);

const bytes = (constraints) => fc.uint8Array(constraints).map((array) => Buffer.from(array));
const cuts = fc.array(fc.nat(), { maxLength: 30 });

function cut(buffer, points) {
  const edges = [0, ...points.map((point) => point % (buffer.length + 1)).sort((a, b) => a - b), buffer.length];
  return edges.slice(1).map((end, index) => buffer.subarray(edges[index], end));
}

function drain(stream) {
  const items = [];
  for (let item; (item = stream.read());) items.push(item);
  return items;
}

function h2Frame(type, flags, streamId, payload) {
  const head = Buffer.from([0, 0, 0, type, flags, 0, 0, 0, 0]);
  head.writeUIntBE(payload.length, 0, 3);
  head.writeUInt32BE(streamId, 5);
  return Buffer.concat([head, payload]);
}

/** Reads a connection as a server would: header blocks decoded, other frames as they are. */
function parse(wire) {
  expect(wire.subarray(0, 24)).to.eql(PREFACE);
  const decompressor = hpack.decompressor.create({ table: { maxSize: 4096 } });
  const seen = [];
  for (let at = 24; at < wire.length;) {
    const whole = wire.subarray(at, (at += 9 + wire.readUIntBE(at, 3)));
    const [type, flags] = [whole[3], whole[4]];
    expect(whole.length - 9).to.be.at.most(16_384);
    const start = type === HEADERS && flags & PRIORITY ? 14 : 9;
    if (type === HEADERS)
      seen.push({ streamId: whole.readUInt32BE(5), flags: flags & ~END_HEADERS, priority: whole.subarray(9, start) });
    if (type !== HEADERS && type !== CONTINUATION) {
      seen.push(whole);
      continue;
    }
    if (whole.length > start) decompressor.write(whole.subarray(start));
    if (!(flags & END_HEADERS)) continue;
    decompressor.execute();
    seen.at(-1).headers = drain(decompressor).map(({ name, value }) => ({ name, value }));
  }
  return seen;
}

describe('AuthorityRewriter', () => {
  const header = fc.record({
    name: fc.constantFrom(':authority', ':path', 'te', 'grpc-timeout', 'x-other'),
    value: fc.oneof(
      fc.constantFrom('/run/cri.sock', 'trailers', 'a'.repeat(127), 'e'.repeat(255)),
      fc.string({ maxLength: 300 }),
    ),
  });
  const request = fc.record({
    headers: fc.array(header, { maxLength: 8 }),
    long: fc.nat(9).map((roll) => roll === 0),
    tableSize: fc.option(fc.constantFrom(0, 100, 4096)),
    padding: fc.option(fc.nat(255)),
    priority: fc.oneof(fc.constant(EMPTY), bytes({ minLength: 5, maxLength: 5 })),
    endStream: fc.boolean(),
    fragments: fc.array(fc.nat(), { maxLength: 3 }),
    data: bytes({ maxLength: 50 }),
  });

  it('changes the authority and nothing else, however the client frames and the socket cuts it', () => {
    fc.assert(
      fc.property(fc.array(request, { maxLength: 6 }), cuts, (requests, points) => {
        const compressor = (hpack as any).compressor.create({ table: { maxSize: 4096 } });
        const [wire, expected] = [[PREFACE], []];
        requests.forEach(({ headers, long, tableSize, padding, priority, endStream, fragments, data }, index) => {
          const streamId = 2 * index + 1;
          // This fits one frame in Huffman's code, and needs two without.
          if (long) headers = [...headers, { name: 'x-long', value: 'e'.repeat(17_000) }];
          if (tableSize !== null) compressor.updateTableSize(tableSize);
          compressor.write(headers);
          const flags = (endStream ? END_STREAM : 0) | (priority.length > 0 ? PRIORITY : 0);
          cut(Buffer.concat(drain(compressor)), fragments).forEach((part, number) => {
            const last = number === fragments.length ? END_HEADERS : 0;
            if (number > 0) wire.push(h2Frame(CONTINUATION, last, streamId, part));
            else if (padding === null) wire.push(h2Frame(HEADERS, flags | last, streamId, Buffer.concat([priority, part])));
            else {
              const padded = Buffer.concat([Buffer.of(padding), priority, part, Buffer.alloc(padding)]);
              wire.push(h2Frame(HEADERS, flags | last | PADDED, streamId, padded));
            }
          });
          wire.push(h2Frame(DATA, 0, streamId, data));
          const rewritten = headers.map(({ name, value }) => ({ name, value: name === ':authority' ? 'localhost' : value }));
          expected.push({ streamId, flags, priority, headers: rewritten }, wire.at(-1));
        });
        const rewriter = new AuthorityRewriter();
        expect(parse(Buffer.concat(cut(Buffer.concat(wire), points).map((chunk) => rewriter.rewrite(chunk))))).to.eql(expected);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  const unfinished = h2Frame(HEADERS, 0, 1, EMPTY);
  // One entry of 4,000 bytes goes into the table, and is then named a hundred times at a byte each.
  const repeated = Buffer.concat([Buffer.of(0x40, 1, 0x78, 0x7f, 0xa1, 0x1e), Buffer.alloc(4000, 'v'), Buffer.alloc(100, 0xbe)]);
  const broken = {
    'over the limit of 16384': [h2Frame(DATA, 0, 1, Buffer.alloc(16_385)).subarray(0, 9)],
    'was interrupted': [unfinished, h2Frame(CONTINUATION, END_HEADERS, 3, EMPTY)],
    'shorter than its padding': [h2Frame(HEADERS, PADDED | END_HEADERS, 1, Buffer.of(9, 0x82))],
    'block is over the limit': [unfinished, ...Array(8000).fill(h2Frame(CONTINUATION, 0, 1, EMPTY))],
    'unpacks to over the limit': [h2Frame(HEADERS, END_HEADERS, 1, repeated)],
    'Indexed field OOB': [h2Frame(HEADERS, END_HEADERS, 1, Buffer.of(0xbe))],
  };
  for (const [error, frames] of Object.entries(broken)) {
    it(`refuses a broken client: ${error}`, () => {
      expect(() => new AuthorityRewriter().rewrite(Buffer.concat([PREFACE, ...frames]))).to.throw(error);
    });
  }
});

describe("gRPC's wire format", () => {
  it('finds the same messages however the stream is cut', () => {
    fc.assert(
      fc.property(fc.array(bytes({ maxLength: 40 }).map(frame)), cuts, (messages, points) => {
        const reader = new MessageReader();
        expect(cut(Buffer.concat(messages), points).flatMap((chunk) => reader.read(chunk))).to.eql(messages);
      }),
      { seed: 1 },
    );
  });

  it('carries any text in a status', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (error) => {
        expect(outcomeOf(trailersOf('NotFound', error))).to.eql({ code: 'NotFound', error });
      }),
      { seed: 1 },
    );
  });

  it('writes a timeout that reads back, never shorter', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 1e10 }), (ms) => {
        expect(timeoutMsOf({ 'grpc-timeout': formatTimeout(ms) })).to.be.within(ms, ms * 1.0001);
      }),
      { seed: 1 },
    );
  });
});
