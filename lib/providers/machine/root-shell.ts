import { randomBytes } from 'node:crypto';
import { PassThrough, Writable } from 'node:stream';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { quote } from 'shlex';
import { UsageError } from '../../errors.ts';
import { scaled } from '../../time-scale.ts';
import { abandonOnceKilled } from '../abandon.ts';
import type { OutpostChild } from '../../node/outpost/connect.ts';

/** Also enough to type a passphrase. */
const STEP_LIMIT_MS = 120_000;
const EXIT_LIMIT_MS = 5000;
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;

/** Nothing more can be asked of the machine. */
export class ConnectionLost extends UsageError {}

/** One shell on a machine, for a whole run. It does one thing at a time: a script, an upload, or a program's conversation. */
export class RootShell {
  private readonly child;
  private readonly output: AsyncIterator<Buffer>;
  private readonly inTurn = pLimit(1);
  /** Ends each part of an answer. The conversations are in base64, which has no `<`. */
  private readonly mark = `<${randomBytes(12).toString('hex')}>`;
  private readonly printMark = `printf %s '${this.mark}'`;
  private unread: Buffer = Buffer.alloc(0);
  private timedOut = false;

  /** `command` gives a shell's standard input and output. */
  constructor(command: string[]) {
    // ssh must keep the terminal to ask for a passphrase, and must outlive Ctrl-C for the machine to be put back.
    const words = ['-c', 'trap "" INT; exec "$@"', 'podproof', ...command];
    this.child = abandonOnceKilled(execa('sh', words, { reject: false, cleanup: false, buffer: { stdout: false } }));
    this.child.stdin.on('error', () => {});
    const output = new PassThrough();
    this.child.stdout.on('data', (data) => output.write(data)).on('close', () => output.end());
    this.output = output[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
  }

  /** Runs lines in the shell itself, so that their functions and processes stay. Gives whether they succeeded. */
  define(lines: string): Promise<boolean> {
    return this.step(async () => {
      // What comes before the first mark is the greeting of a login script.
      this.send(`eval ${quote(lines)} < /dev/null; status=$?; ${this.printMark}; printf $status; ${this.printMark}`);
      await this.readPart();
      return (await this.readPart()).toString() === '0';
    });
  }

  /** Gives the script's output. It stops at the first command that fails, and that throws with what it printed. */
  run(script: string): Promise<Buffer> {
    return this.step(async () => {
      const running = `{ errors=$( (set -e; eval ${quote(script)}) 2>&1 >&3 < /dev/null); } 3>&1`;
      this.send(`${running}; status=$?; ${this.printMark}; printf '%s %s' $status "$errors"; ${this.printMark}`);
      const output = await this.readPart();
      const [, status, errors] = /^(\d+) (.*)$/s.exec((await this.readPart()).toString()) ?? [];
      if (status !== '0') throw new UsageError(`A step on the machine failed: ${errors?.slice(-1000) || `exit code ${status}`}`);
      return output;
    });
  }

  append(path: string, data: Buffer): Promise<void> {
    return this.step(async () => {
      // The shell reads ahead, so the bytes go only once it has read the line. It must never take the rest of them for commands.
      this.send(`${this.printMark}; head -c ${data.length} >> ${quote(path)} || exit; ${this.printMark}`);
      await this.readPart();
      this.child.stdin.write(data);
      await this.readPart();
    });
  }

  /** Hands the connection to a program that speaks in lines, and ends at an empty one. If it fails, the shell ends too. */
  converse(command: string): Promise<OutpostChild> {
    const { stdin: wire } = this.child;
    const stdout = new PassThrough();
    const stdin: Writable = new Writable({
      write: (line: Buffer, _encoding, done) => (wire.write(line), done()),
      final: (done) => (wire.write('\n'), done()),
    });
    return new Promise((resolve, reject) => {
      const talk = async (): Promise<void> => {
        this.send(`${this.printMark}; ${command} || exit; ${this.printMark}`);
        await this.withinLimit(() => this.readPart());
        resolve({ stdin, stdout, ended, kill: () => this.abandon() });
        await this.readUntilMark((data) => stdin.writable && stdout.write(data));
      };
      const ended: Promise<string> = this.inTurn(talk).then(
        () => "podproof's process on the machine ended.",
        (error: Error) => (reject(error), error.message),
      );
    });
  }

  async close(): Promise<void> {
    this.child.stdin.end();
    const impatience = setTimeout(() => this.child.kill('SIGKILL'), EXIT_LIMIT_MS);
    await this.child;
    clearTimeout(impatience);
  }

  private send(line: string): void {
    this.child.stdin.write(`${line}\n`);
  }

  private abandon(): void {
    this.timedOut = true;
    this.child.kill('SIGKILL');
  }

  private step<T>(work: () => Promise<T>): Promise<T> {
    return this.inTurn(() => this.withinLimit(work));
  }

  private async withinLimit<T>(work: () => Promise<T>): Promise<T> {
    const impatience = setTimeout(() => this.abandon(), scaled(STEP_LIMIT_MS));
    try {
      return await work();
    } finally {
      clearTimeout(impatience);
    }
  }

  private async readPart(): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    await this.readUntilMark((data) => {
      chunks.push(data);
      if ((bytes += data.length) <= MAX_ANSWER_BYTES) return;
      this.child.kill('SIGKILL');
      throw new ConnectionLost(`The machine's answer is over the limit of ${MAX_ANSWER_BYTES / 2 ** 20} MiB.`);
    });
    return Buffer.concat(chunks);
  }

  private async readUntilMark(take: (data: Buffer) => void): Promise<void> {
    for (;;) {
      const { unread, mark } = this;
      const at = unread.indexOf(mark);
      const opening = unread.indexOf('<', Math.max(0, unread.length - mark.length));
      const end = [at, opening, unread.length].find((index) => index >= 0)!;
      this.unread = unread.subarray(at >= 0 ? at + mark.length : end);
      take(unread.subarray(0, end));
      if (at >= 0) return;
      this.unread = Buffer.concat([this.unread, await this.nextChunk()]);
    }
  }

  private async nextChunk(): Promise<Buffer> {
    const next = await this.output.next();
    if (!next.done) return next.value;
    await this.close();
    const why = this.timedOut ? 'The machine stopped answering.' : 'The connection to the machine ended.';
    throw new ConnectionLost(`${why}\n${(await this.child).stderr.slice(-1000)}`.trim());
  }
}
