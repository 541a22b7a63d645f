// As much of the D-Bus system bus and of logind as the kubelet's shutdown manager uses.
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { PassThrough, type Writable } from 'node:stream';
import type { EntryOf } from '../../recording/entry.ts';

const [REPLY, SIGNAL] = [2, 4];
const FIELDS = { path: 1, interface: 2, member: 3, replySerial: 5, signature: 8 };
/** Above any shutdownGracePeriod, so that the kubelet does not try to reconfigure logind. */
const INHIBIT_DELAY_MICROSECONDS = 3_600_000_000n;
/** Node cannot pass a file descriptor. The kubelet closes the number that it gets, so it must be none of its own. */
const NO_DESCRIPTOR = 2 ** 30;

const SYSTEMD_SOCKET = '/run/systemd/private';

const padded = (bytes: Buffer): Buffer => Buffer.concat([bytes], Math.ceil(bytes.length / 8) * 8);
const uint32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const text = (value: string): Buffer => Buffer.concat([uint32(value.length), Buffer.from(`${value}\0`)]);
const signature = (value: string): Buffer => Buffer.from([value.length, ...Buffer.from(value), 0]);
const field = (code: number, type: string, value: Buffer): Buffer => Buffer.concat([Buffer.of(code), signature(type), value]);

function message(type: number, fields: Buffer[], bodyType: string, body: Buffer): Buffer {
  const all = Buffer.concat([...fields.map(padded), field(FIELDS.signature, 'g', signature(bodyType))]);
  return Buffer.concat([Buffer.from([0x6c, type, 0, 1]), uint32(body.length), uint32(1), uint32(all.length), padded(all), body]);
}

/** The type and the body of the reply to a call. */
function answerTo(call: Buffer, shuttingDown: boolean): [type: string, body: Buffer] {
  const names = (word: string): boolean => call.includes(text(word));
  if (names('Hello')) return ['s', text(':1.1')];
  if (names('Inhibit')) return ['u', uint32(NO_DESCRIPTOR)];
  if (names('PreparingForShutdown')) return ['v', Buffer.concat([signature('b'), Buffer.of(0), uint32(Number(shuttingDown))])];
  if (!names('InhibitDelayMaxUSec')) return ['', Buffer.of()];
  return ['v', Buffer.concat([padded(signature('t')), Buffer.from(BigUint64Array.of(INHIBIT_DELAY_MICROSECONDS).buffer)])];
}

const PREPARE_FOR_SHUTDOWN = [
  field(FIELDS.path, 'o', text('/org/freedesktop/login1')),
  field(FIELDS.interface, 's', text('org.freedesktop.login1.Manager')),
  field(FIELDS.member, 's', text('PrepareForShutdown')),
];

export interface Logind {
  /** Tells each kubelet that listens that a shutdown begins, or is called off. */
  announce(shuttingDown: boolean): void;
  close(): void;
}

/** `onStage` is called when a kubelet has asked to hear of a shutdown, and when it is told of one. */
export async function startLogind(
  socket: string,
  onStage: (stage: EntryOf<'logind'>['stage']) => void,
  systemdSocket = SYSTEMD_SOCKET,
): Promise<Logind> {
  const listeners = new Set<Socket>();
  let announced = false;
  const server = createServer((client) => {
    client.on('error', () => {}).on('close', () => listeners.delete(client));
    let calls = 0;
    let systemd: Writable | undefined;
    readCalls(client, (serial, call) => {
      // The kubelet's cgroup driver looks for systemd on this bus too. A connection's first call after Hello says whom it wants.
      if (++calls === 2 && call.includes('org.freedesktop.systemd1')) systemd = relayToSystemd(client, systemdSocket);
      if (systemd) return void systemd.write(call);
      client.write(message(REPLY, [field(FIELDS.replySerial, 'u', uint32(serial))], ...answerTo(call, announced)));
      if (!call.includes(text('AddMatch'))) return;
      listeners.add(client);
      onStage('listening');
    });
  });
  await once(server.listen(socket), 'listening');
  return {
    announce(shuttingDown) {
      announced = shuttingDown;
      for (const client of listeners) client.write(message(SIGNAL, PREPARE_FOR_SHUTDOWN, 'b', uint32(Number(shuttingDown))));
      if (shuttingDown && listeners.size > 0) onStage('announced');
    },
    close: () => void server.close(),
  };
}

/** systemd speaks the same protocol on a socket of its own, with no bus. Gives the stream for the client's calls. */
function relayToSystemd(client: Socket, path: string): Writable {
  const calls = new PassThrough();
  const systemd = connect(path);
  systemd.on('error', () => {}).on('close', () => client.destroy());
  client.on('close', () => systemd.destroy());
  systemd.write(`\0AUTH EXTERNAL ${Buffer.from(String(process.getuid!())).toString('hex')}\r\nBEGIN\r\n`);
  // Its first answer is the login's, and it sends no other before it is called.
  systemd.once('data', () => calls.pipe(systemd).pipe(client));
  return calls;
}

/** Only root can open the socket, so any login will do. From 1.36 a kubelet offers only EXTERNAL. */
function loginAnswer(line: string): string {
  if (line.startsWith('AUTH EXTERNAL')) return `OK ${'0'.repeat(32)}`;
  return line.includes('AUTH') ? 'REJECTED EXTERNAL' : 'ERROR';
}

function readCalls(client: Socket, onCall: (serial: number, call: Buffer) => void): void {
  let unread = Buffer.of();
  let loggedIn = false;
  client.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    for (let end; !loggedIn && (end = unread.indexOf('\r\n')) >= 0; unread = unread.subarray(end + 2)) {
      const line = unread.toString('latin1', 0, end);
      if (line === 'BEGIN') loggedIn = true;
      else client.write(`${loginAnswer(line)}\r\n`);
    }
    while (loggedIn && unread.length >= 16) {
      const headerEnd = 16 + Math.ceil(unread.readUInt32LE(12) / 8) * 8;
      const end = headerEnd + unread.readUInt32LE(4);
      if (unread.length < end) return;
      onCall(unread.readUInt32LE(8), unread.subarray(0, end));
      unread = unread.subarray(end);
    }
  });
}
