import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { departedPods } from '../../../lib/judge/invariants/leftovers.ts';
import { readRecording } from '../../../lib/recording/file.ts';
import { entriesOf } from '../../../lib/recording/recording.ts';
import { Repeater } from '../../bench/repeated-run.ts';

const FIXTURE = fileURLToPath(new URL('../../fixtures/recordings/slow-deletion.fixed.jsonl', import.meta.url));

describe("the benchmark's repeated recording", () => {
  it('has ten times the pods, each with a name, ids and calls of its own', async () => {
    const entries = await readRecording(FIXTURE);
    const repeater = new Repeater(entries, 2026);
    const copies = Array.from({ length: 10 }, (_, copy) => repeater.recording(copy));
    const counts = (some) => [
      new Set(departedPods(some).map(({ name }) => name)).size,
      new Set(departedPods(some).flatMap(({ ids }) => [...ids])).size,
      new Set(entriesOf(some, 'cri-begin').map(({ call }) => call.id)).size,
    ];

    expect(copies[0]).to.deep.equal(entries);
    expect(counts(entries)).not.to.include(0);
    expect(counts(copies.flat())).to.deep.equal(counts(entries).map((count) => count * 10));
    expect(copies[9][0].t).to.be.above(copies[8].at(-1).t);
  });

  it("moves the times in both kinds of log, and renames a pod's whole name only", () => {
    const repeater = new Repeater([{ t: 29_500, kind: 'pod', event: 'ADDED', pod: { metadata: { name: 'web-1' } } }], 2026);
    const log = 'I0131 23:59:03.487425 pod="ns/web-1" web-10\ntime="2026-01-31T23:59:21.555485477Z" web-1_ns\n';

    expect(repeater.text(log, 2)).to.equal(
      'I0201 00:00:03.487425 pod="ns/web-1-copy2" web-10\ntime="2026-02-01T00:00:21.555485477Z" web-1-copy2_ns\n',
    );
  });
});
