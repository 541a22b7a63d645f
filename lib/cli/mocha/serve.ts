// The engine's end of the channel to mocha.
import { Engine } from './engine.ts';
import type { Answer, Numbered, Question } from '../../spec/mocha/messages.ts';

const engine = new Engine();
let ending = false;

function end(): void {
  ending = true;
  void engine.finish().then(() => process.exit());
}

/** mocha is done, interrupted or dead. The runner stops its rounds on a signal, and takes a second one for an order to exit at once. */
function onDisconnect(): void {
  if (ending) return;
  process.emit('SIGTERM', 'SIGTERM');
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, end);
// Once mocha is dead, nobody reads these.
for (const output of [process.stdout, process.stderr]) output.on('error', () => {});

process.on('message', ({ number, content: question }: Numbered<Question>) => {
  const reply = (content: Answer): unknown => process.send?.({ number, content } satisfies Numbered<Answer>, () => {});
  if (question.kind === 'play') return void engine.play(question.file).then(reply);
  void engine.finish().then((answer) => {
    ending = true;
    // What a spec left running must not keep this process, and so mocha, alive.
    process.once('disconnect', () => process.exit());
    if (!process.connected) process.exit();
    reply(answer);
  });
});
process.on('disconnect', onDisconnect);
if (!process.connected) onDisconnect();
