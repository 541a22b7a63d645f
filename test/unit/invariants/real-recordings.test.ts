import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { historyOf } from '../../../lib/recording/history/history.ts';
import { INVARIANT_IDS, violationsIn } from '../../../lib/judge/invariants/invariants.ts';
import { readRecording } from '../../../lib/recording/file.ts';

async function brokenIn(name: string) {
  const file = fileURLToPath(new URL(`../../fixtures/recordings/invariants/${name}.jsonl`, import.meta.url));
  return [...new Set(violationsIn(historyOf(await readRecording(file))).map(({ invariant }) => invariant))];
}

describe('on recordings of real nodes', () => {
  it("a controller's pod may be stopped before the watch shows its deletion", async () => {
    expect(await brokenIn('late-watch')).to.eql([]);
  });

  for (const id of INVARIANT_IDS) {
    it(`${id} tells the broken one from the sound one`, async () => {
      expect([await brokenIn(`${id}.broken`), await brokenIn(`${id}.sound`)]).to.eql([[id], []]);
    });
  }
});
