import { expect } from 'chai';
import { range } from 'd3-array';
import { gatherEvidence } from '../../../lib/report/evidence/gather.ts';

describe("a page's evidence", () => {
  it('comes from every result that went wrong, and from only 200 of the others, the known ones first', async () => {
    const verdicts = [...range(300).map(() => 'pass'), 'known', 'inconclusive', 'fail'];
    const results: any[] = verdicts.map((verdict) => ({ verdict, rounds: [{ side: 'agent', verdict, recording: verdict }] }));
    const asked = [];
    await gatherEvidence({ results }, (path) => void asked.push(path));
    expect(asked).to.eql([...range(199).map(() => 'pass'), 'known', 'inconclusive', 'fail']);
  });
});
