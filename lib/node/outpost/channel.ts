import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { deserialize, serialize } from 'node:v8';
import type { ChannelOptions } from 'birpc';

/** Carries calls as lines of base64, so that buffers and errors cross a pipe or `docker exec` whole. */
export function lineChannel(input: Readable, output: Writable, onEmptyLine = (): void => {}): ChannelOptions {
  return {
    post: (line: string) => output.writable && output.write(`${line}\n`),
    on: (receive) => void createInterface({ input }).on('line', (line) => (line ? receive(line) : onEmptyLine())),
    serialize: (message: unknown) => serialize(message).toString('base64'),
    deserialize: (line: string) => deserialize(Buffer.from(line, 'base64')) as unknown,
  };
}
