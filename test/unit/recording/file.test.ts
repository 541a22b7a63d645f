import { expect } from 'chai';
import fc from 'fast-check';
import { UsageError } from '../../../lib/errors.ts';
import { readRecording, streamRecording } from '../../../lib/recording/file.ts';
import { Recording } from '../../../lib/recording/recording.ts';
import { ready } from '../../fixtures/entries.ts';
import { rejection, scratch, SEEDED } from '../../fixtures/support.ts';

const HEADER = '{"format":"podproof-recording","version":1}';
const LINE = JSON.stringify(ready(1));

describe('recording files', () => {
  const { path, file } = scratch();

  it('gives back what was recorded, whatever its text', async () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('a\nb', '\r\n', '\u2028', '\ud800', '"}\n{'));
    const property = fc.asyncProperty(fc.array(text), async (messages) => {
      const recording = new Recording();
      const finish = streamRecording(recording, path('recording.jsonl'));
      for (const message of messages) recording.add({ kind: 'event', object: 'web', reason: 'Failed', message });
      await finish();
      expect(await readRecording(path('recording.jsonl'))).to.deep.equal(recording.entries);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 30 });
  });

  it('writes nothing once it is finished', async () => {
    const recording = new Recording();
    await streamRecording(recording, path('recording.jsonl'))();
    recording.add(ready(1));
    expect(await readRecording(path('recording.jsonl'))).to.deep.equal([]);
    expect(recording.signal.aborted).to.equal(false);
  });

  it('ends the recording if the file cannot be written', async () => {
    const recording = new Recording();
    const error = await rejection(streamRecording(recording, path('missing/recording.jsonl'))());
    expect(error.message).to.include('ENOENT');
    expect(recording.signal.reason).to.equal(error);
  });

  it('drops the half line that a killed run leaves', async () => {
    expect(await readRecording(file('cut', `${HEADER}\n${LINE}\n${LINE.slice(0, 20)}`))).to.deep.equal([ready(1)]);
  });

  it('reads a file that gained a BOM and CRLF', async () => {
    expect(await readRecording(file('windows', `\ufeff${HEADER}\r\n${LINE}\r\n`))).to.deep.equal([ready(1)]);
  });

  it('refuses an empty file, another format and another version', async () => {
    for (const content of ['', `${LINE}\n`, `${HEADER.replace('1', '2')}\n`]) {
      const error = await rejection(readRecording(file('other', content)));
      expect(error)
        .to.be.instanceOf(UsageError)
        .with.property('message', `${path('other')} is not a recording of version 1.`);
    }
  });

  it('names the file and the line that is damaged', async () => {
    const error = await rejection(readRecording(file('damaged', `${HEADER}\n${LINE}\n{"t":\n${LINE}\n`)));
    expect(error).to.be.instanceOf(UsageError);
    expect(error.message).to.include(path('damaged')).and.include('line 3');
  });
});
