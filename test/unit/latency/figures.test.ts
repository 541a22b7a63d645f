import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { latencyRound } from '../../../lib/runner/latency/spec.ts';
import { figuresOf, withFigures } from '../../../lib/runner/latency/rounds.ts';
import { gatherEvidence } from '../../../lib/report/evidence/gather.ts';
import { latencyCsv, latencyTable } from '../../../lib/report/formats/latency.ts';
import { Markup } from '../../../lib/report/html/markup.ts';
import { htmlReport } from '../../../lib/report/html/page.ts';
import { runSchema } from '../../../lib/judge/results.ts';
import { judgeLatency } from '../../../lib/judge/verdict/latency.ts';
import { outcome } from '../../fixtures/rounds.ts';
import { FOLDERS, readJson } from '../released/readings.ts';

// A real run: two pods in each of two rounds on each side. Only the agent's first recording has its pods' events.
const DIR = join(FOLDERS, 'latency');
const SAVED = readJson(DIR, 'results.json');
const PERCENTS = { p50: 50, p90: 90, p99: 99, max: 100 };
const ROWS = ['start', 'deletion'].flatMap((measure) => ['agent', 'reference'].map((side) => [measure, side]));

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const inSeconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

/** Judges the saved times again, and gives every format. The deletion that took `stuck` ms never ended. */
async function formats({ stuck = undefined, firstRoundOnly = false } = {}) {
  const [{ rounds, checks }] = SAVED.results;
  const { samples } = readJson(DIR, 'latency.json');
  const roundsOf = (side) =>
    rounds
      .filter((round) => round.side === side)
      .map((round, index) => {
        const own = samples.filter((sample) => sample.side === side && sample.round === index + 1);
        const timed = (measure) =>
          own.map((sample) => {
            const atLeast = measure === 'deletion' && sample.deletionMs === stuck;
            return { pod: sample.pod, since: 0, load: [], ms: sample[`${measure}Ms`], atLeast };
          });
        const timings = { start: timed('start'), deletion: timed('deletion') };
        return { ...outcome('pass'), round, checks: checks.slice(0, 2), number: index + 1, timings };
      });
  const played: any = { use: { kind: 'other', trusted: true }, agent: roundsOf('agent'), reference: roundsOf('reference') };
  if (firstRoundOnly) Object.assign(played, { use: { kind: 'none' }, agent: played.agent.slice(0, 1), reference: [] });
  const { spec } = latencyRound({ workload: 'polite', pods: 2, concurrency: 2 });
  const budgets: any = [{ measure: 'deletion', percentile: 'p50', ms: 5000 }];
  const result = withFigures(judgeLatency(spec, 'podproof latency', played, budgets), played);
  const json: any = figuresOf(result, played, 'polite');

  // As `podproof report` would find it.
  const run: any = runSchema.parse(JSON.parse(JSON.stringify({ ...SAVED, results: [result] })));
  const evidence = await gatherEvidence(run, (path) => join(DIR, path));
  const page = htmlReport(run, () => true, { evidence, script: new Markup('') });
  const csv: any[] = parse(latencyCsv(json.samples), { columns: true });
  return {
    json,
    page,
    result: run.results[0],
    terminal: latencyTable(json)
      .split('\n')
      .slice(1)
      .map((line) => line.trim().split(/ {2,}/)),
    table: captures(page, /<tr>(<td data-column="Measure">.*?)<\/tr>/g).map((row) =>
      captures(row.toLowerCase(), /<div>(.*?)<\/div>/g),
    ),
    figures: captures(page, /<script type="application\/json">(.*?)<\/script>/g).map((text) => JSON.parse(text)),
    /** From the CSV alone, by nearest rank. */
    percentile: (measure, side, percent) => {
      const times = csv.filter((row) => row.side === side).map((row) => Number(row[`${measure}Ms`]));
      return times.sort((a, b) => a - b)[Math.ceil((times.length * percent) / 100) - 1];
    },
    csv,
  };
}

describe('the figures of podproof latency', () => {
  it('are the same in the CSV, both JSON files, the terminal and the page', async () => {
    const { json, result, terminal, table, page, percentile } = await formats();
    const expected = ROWS.map(([measure, side]) => {
      const texts = Object.entries(PERCENTS).map(([name, percent]) => {
        const ms = percentile(measure, side, percent);
        expect(json.percentiles[side][measure][name].ms).to.equal(ms);
        return inSeconds(ms);
      });
      expect(page).to.include(
        `${side}&#39;s ${measure} times: p50 ${texts[0]}, p90 ${texts[1]}, p99 ${texts[2]}, max ${texts[3]}`,
      );
      return [measure, side, ...texts, '4'];
    });
    expect(result.percentiles).to.eql(json.percentiles);
    expect(terminal).to.eql(expected);
    expect(table).to.eql(expected);
  });

  it("are those of the page's checks and timeline", async () => {
    const { page, figures, percentile } = await formats();
    const median = inSeconds(percentile('deletion', 'agent', 50));
    expect(page).to.include(
      `of round 2 was running ${inSeconds(percentile('start', 'agent', 100))} after it was created. That was the longest of 4`,
    );
    expect(page).to.include(`of round 1 was gone ${inSeconds(percentile('deletion', 'agent', 100))}`);
    expect(page).to.include(`<div>${median}, of 4</div>`);
    const { sides } = figures.find(({ kind }) => kind === 'timeline');
    expect(sides.map(({ title }) => /\(.*\)$/.exec(title)[0])).to.eql(['(round 1)', '(round 1)']);
  });

  it('are those of the bars, which the page draws from the recording', async () => {
    const { page, figures, csv, percentile } = await formats({ firstRoundOnly: true });
    expect(captures(page, /median of ([\d.]+ ?m?s)/g)).to.eql([inSeconds(percentile('deletion', 'agent', 50))]);
    const { bars } = figures.find(({ kind }) => kind === 'phases');
    const drawn = bars.map(({ side, pod, ms, total }) => [side.toLowerCase(), pod, ms.reduce((a, b) => a + b, 0), total]);
    expect(drawn).to.have.deep.members(csv.map(({ side, pod, deletionMs }) => [side, pod, +deletionMs, inSeconds(deletionMs)]));
  });

  it('say everywhere that a stuck pod took longer than it was watched', async () => {
    const { terminal, table } = await formats({ stuck: 1116 });
    expect(terminal[2]).to.eql(['deletion', 'agent', '0.65 s', ...Array(3).fill('over 1.12 s'), '4']);
    expect(table).to.eql(terminal);
  });

  it('give the plot its medians', () => {
    const ms = [100, 200, 300, 900, 1000, 1100];
    const time = { ms: 300, atLeast: true };
    const deletion = { p50: time, p90: time, p99: time, max: time, n: 6, unfinished: 4 };
    const mediansOf = (more) => {
      const result = { ...SAVED.results[0], samples: { deletionMs: ms }, referenceSamples: undefined, ...more };
      return captures(htmlReport({ ...SAVED, results: [result] }), /"median":(\{.*?\})/g).map((text) => JSON.parse(text));
    };
    expect(mediansOf({ percentiles: { agent: { deletion }, reference: {} } })).to.eql([{ ms: 300, text: 'over 0.30 s' }]);
    expect(mediansOf({})).to.eql([{ ms: 300, text: '0.30 s' }]);
  });
});
