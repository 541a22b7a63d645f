import { basename, resolve } from 'node:path';
import type { Context, Suite, Test } from 'mocha';
import type { Spec } from '../spec.ts';
import { EngineProcess } from './engine-process.ts';
import type { Answer, Failure } from './messages.ts';
import { askSharedEngine, sharedEngineSocket } from './shared-engine.ts';

type Play = (file: string) => Promise<Answer>;

/** No spec takes this long when all is well, and mocha marks a test in red from its default of 75 ms. */
const SLOW_MS = 10 * 60_000;

const players = new WeakMap<Suite, Play>();

/** `spec` only names the test. It may be malformed: the engine loads the file itself, and checks it as `podproof run` does. */
export function addSpecTest(
  root: Suite,
  testClass: typeof Test,
  file: string,
  { id, title, tags, case: ofSuite }: Partial<Spec>,
): void {
  const play = players.get(root) ?? playerFor(root);
  players.set(root, play);

  const suite = (root.constructor as typeof Suite).create(root, typeof id === 'string' && id ? id : basename(file));
  suite.file = file;
  const words = [typeof title === 'string' ? title : 'is a spec', ...(Array.isArray(tags) ? tags : []).map((tag) => `@${tag}`)];
  const test = new testClass(words.join(' '), async function (this: Context) {
    settle(this, await play(`${resolve(file)}${ofSuite ? `#${id}` : ''}`));
  });
  // A spec has deadlines of its own, and a failure is never retried into a pass.
  suite.timeout(0).retries(0).slow(SLOW_MS).addTest(Object.assign(test, { file }));
}

function playerFor(root: Suite): Play {
  const socket = sharedEngineSocket();
  if (socket !== undefined) return (file) => askSharedEngine(socket, file);

  const engine = new EngineProcess();
  root.afterAll('podproof', async function (this: Context) {
    this.timeout(0);
    settle(this, await engine.finish());
  });
  return (file) => engine.play(file);
}

function settle(context: Context, answer: Answer): void {
  if (answer.state === 'failed') throw errorOf(answer.failure);
  if (answer.state === 'pending') context.skip();
}

function errorOf({ frames, ...fields }: Failure): Error {
  const stack = [`${fields.name}: ${fields.message}`, ...frames.map((frame) => `    at ${frame}`)].join('\n');
  // Expected and seen are two sentences, whose diff tells nothing.
  return Object.assign(new Error(fields.message), fields, { stack, showDiff: false });
}
