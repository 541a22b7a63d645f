// Under --parallel, mocha's main process holds the one engine, and the workers reach it through a socket. So they share its
// clusters, and something outlives them to remove those and to see the run as a whole.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EngineProcess } from './engine-process.ts';
import type { Answer } from './messages.ts';

/** The limit on a socket's path is 104 bytes on a Mac. */
const MAX_TMPDIR_BYTES = 70;

/** Named after the main process, so that a mocha which some test starts does not take the socket for its own. */
const variableOf = (pid: number): string => `MOCHA_PODPROOF_SOCKET_${pid}`;

/** Defined in a worker whose main process shares an engine. */
export function sharedEngineSocket(): string | undefined {
  return process.env.MOCHA_WORKER_ID === undefined ? undefined : process.env[variableOf(process.ppid)];
}

export async function askSharedEngine(path: string, file: string): Promise<Answer> {
  return JSON.parse(await readToEnd(connect(path).end(file))) as Answer;
}

/** Gives the function that ends it. No engine starts until a worker asks. */
export async function shareEngine(): Promise<() => Promise<Answer>> {
  // Whoever can reach the socket can have a file run, and only its owner can enter this folder.
  const dir = mkdtempSync(join(Buffer.byteLength(tmpdir()) > MAX_TMPDIR_BYTES ? '/tmp' : tmpdir(), 'mocha-podproof-'));
  const removeDir = (): void => rmSync(dir, { recursive: true, force: true });
  // On Ctrl-C mocha ends itself by the signal, with no `exit` event.
  process.once('exit', removeDir).once('SIGINT', removeDir);

  const engine = new EngineProcess();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    readToEnd(socket)
      .then(async (file) => socket.end(JSON.stringify(await engine.play(file))))
      .catch(() => socket.destroy());
  });
  const path = join(dir, 'socket');
  await once(server.listen(path).unref(), 'listening');
  process.env[variableOf(process.pid)] = path;

  return () => {
    process.off('SIGINT', removeDir);
    server.close();
    return engine.finish();
  };
}

/** Unlike the stream consumers of Node.js, this leaves the socket open for the answer. */
function readToEnd(socket: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = '';
    socket.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
    socket.on('end', () => resolve(text)).on('error', reject);
  });
}
