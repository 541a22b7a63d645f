import Table from 'cli-table3';
import { groups } from 'd3-array';
import { PLAIN_TABLE } from '../../lib/report/formats/terminal.ts';
import { failedIds } from '../../lib/judge/result-queries.ts';
import type { SpecResult } from '../../lib/judge/results.ts';
import type { Spec } from '../../lib/spec/spec.ts';

const MOST_INCONCLUSIVE_WHEN_IDLE = 0.01;

export interface Counted {
  spec: string;
  load: 'idle' | 'busy';
  outcome: 'right' | 'wrong' | 'inconclusive' | 'skipped';
}

/** On the reference a spec must fail just the checks that it declares as known. So a pass can be wrong too. */
export function judgeVerdict(
  { known = [] }: Pick<Spec, 'known'>,
  { spec, verdict, checks }: SpecResult,
  load: Counted['load'],
): Counted {
  if (verdict === 'inconclusive' || verdict === 'skipped') return { spec, load, outcome: verdict };
  const isRight = verdict !== 'fail' && known.every((id) => failedIds(checks).includes(id));
  return { spec, load, outcome: isRight ? 'right' : 'wrong' };
}

/** `met` is false if a verdict was wrong, if 1% or more were inconclusive on the idle machine, or if there were none. */
export function soakReport(all: Counted[]): { text: string; met: boolean } {
  const played = all.filter(({ outcome }) => outcome !== 'skipped');
  const share = (verdicts: Counted[], wanted: Counted['outcome'], load?: Counted['load']) => {
    const among = verdicts.filter((each) => each.load === (load ?? each.load));
    const count = among.filter(({ outcome }) => outcome === wanted).length;
    const rate = count / (among.length || 1);
    return { rate, text: `${count} of ${among.length} (${(100 * rate).toFixed(1)}%)` };
  };
  const table = new Table({ ...PLAIN_TABLE, head: ['SPEC', 'WRONG', 'INCONCLUSIVE, IDLE', 'INCONCLUSIVE, BUSY'] });
  for (const [name, verdicts] of [...groups(played, ({ spec }) => spec), ['All', played] as const]) {
    const shares = [share(verdicts, 'wrong'), share(verdicts, 'inconclusive', 'idle'), share(verdicts, 'inconclusive', 'busy')];
    table.push([name, ...shares.map(({ text }) => text)]);
  }
  const met = share(played, 'wrong').rate === 0 && share(played, 'inconclusive', 'idle').rate < MOST_INCONCLUSIVE_WHEN_IDLE;
  return { text: table.toString(), met: met && played.length > 0 };
}
