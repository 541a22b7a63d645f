import { type ChildProcess, fork } from 'node:child_process';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';
import { type Answer, type Numbered, type Question, troubleAnswer } from './messages.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * mocha's handle on the engine, which starts with the first spec. It has a process of its own, so that a spec can neither end
 * mocha nor write into a reporter's output, and so that the clusters are removed even if mocha is killed.
 */
export class EngineProcess {
  private running?: { child: ChildProcess; ended: Promise<void> };
  private readonly waiting = new Map<number, { question: Question; resolve: (answer: Answer) => void }>();
  private asked = 0;
  private endingBy?: NodeJS.Signals;

  play(file: string): Promise<Answer> {
    return this.ask({ kind: 'play', file });
  }

  /** Removes the clusters, and answers for the run as a whole. */
  async finish(): Promise<Answer> {
    if (!this.running) return { state: 'passed' };
    const { child, ended } = this.running;
    const answer = await this.ask({ kind: 'finish' });
    if (child.connected) child.disconnect();
    await ended;
    return answer;
  }

  private ask(question: Question): Promise<Answer> {
    const { child } = (this.running ??= this.start());
    const number = ++this.asked;
    // A question that cannot be sent is answered when the process has ended.
    child.send({ number, content: question } satisfies Numbered<Question>, () => {});
    return new Promise((resolve) => this.waiting.set(number, { question, resolve }));
  }

  private start(): { child: ChildProcess; ended: Promise<void> } {
    const main = fileURLToPath(new URL('../../cli/mocha/engine-main.js', import.meta.url));
    // Pipes in place of the terminal also keep the engine from redrawing lines between the reporter's.
    const child = fork(main, { execArgv: [], stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
    for (const output of [child.stdout, child.stderr]) output?.on('data', (chunk: Buffer) => process.stderr.write(chunk));
    child.on('message', ({ number, content }: Numbered<Answer>) => this.answer(number, content));

    // The engine takes a closed channel for an interruption. A signal of ours might count as a second Ctrl-C, which ends it at once.
    const onSignal = (signal: NodeJS.Signals): void => {
      this.endingBy ??= signal;
      if (child.connected) child.disconnect();
    };
    for (const signal of SIGNALS) process.on(signal, onSignal);

    const ended = new Promise<string>((resolve) => {
      child.once('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
      child.on('error', (error) => resolve(`failed (${error.message})`));
    }).then((how) => {
      for (const signal of SIGNALS) process.off(signal, onSignal);
      this.onEnd(how);
    });
    return { child, ended };
  }

  private onEnd(how: string): void {
    if (this.endingBy) process.exit(128 + constants.signals[this.endingBy]);
    this.running = undefined;
    const message = `podproof's process ${how} before it gave a verdict. Run podproof clean to remove what it left.`;
    for (const [number, { question }] of this.waiting)
      this.answer(number, troubleAnswer(message, question.kind === 'play' ? question.file : undefined));
  }

  private answer(number: number, answer: Answer): void {
    // mocha would go on to the next test.
    if (this.endingBy) return;
    this.waiting.get(number)?.resolve(answer);
    this.waiting.delete(number);
  }
}
