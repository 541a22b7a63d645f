import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { linesAround, MAX_LINE_LENGTH, MAX_LINES } from '../../../lib/report/evidence/log-lines.ts';
import { parseLine } from '../../../lib/report/evidence/log-format.ts';
import { mostTelling } from '../../../lib/report/html/log-pane.ts';
import { dropBefore } from '../../../lib/runner/logs.ts';
import { scratch, SEEDED } from '../../fixtures/support.ts';
import { oddText } from './odd-text.ts';

const EPOCH = Date.parse('2025-03-04T05:06:00Z');
const UID = '9fc4576d-663f-4d1b-af86-6cabeceed3ee';

function klog(letter, epochMs, text) {
  const [, month, day, time] = /-(..)-(..)T(.*)Z/.exec(new Date(epochMs).toISOString());
  return `${letter}${month}${day} ${time}456     155 ${text}`;
}

describe('log lines', () => {
  const { file } = scratch();
  const around = (lines, query = {}) =>
    linesAround(file('log', lines.join('\n')), 'kubelet', {
      epochMs: EPOCH,
      from: 0,
      to: 60_000,
      ids: new Map([[UID, 'web']]),
      focus: ['web'],
      ...query,
    });

  it("reads klog's time in the year nearest to the run", () => {
    const time = fc.integer({ min: Date.parse('2020-01-01'), max: Date.parse('2040-01-01') });
    const property = fc.property(time, fc.integer({ min: -5e9, max: 5e9 }), oddText, (at, offset, text) => {
      expect(parseLine(klog('W', at, text), at + offset)).to.eql({ epochMs: at, level: 'warning', text });
    });
    fc.assert(property, SEEDED);
  });

  it("reads containerd's lines and the kubelet's JSON", () => {
    expect(parseLine('time="2025-03-04T06:06:00.001234567+01:00" level=error msg="x"', 0)).to.eql({
      epochMs: EPOCH + 1,
      level: 'error',
      text: 'msg="x"',
    });
    expect(parseLine(`{"ts":${EPOCH}.5,"msg":"x","v":4}`, 0)).to.include({ epochMs: EPOCH + 0.5, level: 'info' });
    expect(parseLine(`{"ts":${EPOCH},"msg":"x","err":"y"}`, 0)).to.include({ level: 'error' });
  });

  it("keeps the errors, warnings and the pods' own lines of that time, and folds repeats", async () => {
    const { lines } = await around([
      klog('E', EPOCH - 2, 'too early'),
      klog('E', EPOCH - 1, 'failed'),
      klog('I', EPOCH + 1, 'about another pod'),
      ...[1000, 2000, 9000].map((t) => klog('I', EPOCH + t, `pod "web_ns(${UID})" waits, try ${t}`)),
      klog('E', EPOCH + 9500, 'failed'),
      klog('E', EPOCH + 60_001, 'too late'),
    ]);
    expect(lines.map(({ t, level, count, lastT }) => [t, level, count, lastT])).to.eql([
      [9500, 'error', 1, undefined],
      [1000, 'info', 3, 9000],
    ]);
    expect(lines.map(({ usual }) => usual)).to.eql([true, false]);
  });

  it('keeps the head of a panic, and every error if the recording has no time of day', async () => {
    const stack = [...'abcdefghijklmnopqrst'];
    const { lines } = await around([klog('I', EPOCH + 5, 'before'), 'panic: nil map', ...stack]);
    expect(lines.map(({ text }) => text)).to.eql(['panic: nil map', ...stack.slice(0, 7)]);
    expect(lines[0]).to.include({ t: 5, level: 'fatal' });
    expect((await around([klog('E', 0, 'long ago')], { epochMs: undefined })).lines).to.have.length(1);
  });

  it('puts last words first, then what was repeated most for long, and then new errors', () => {
    const line = (text, level, count = 1, lastT = 0, usual = false) => ({
      source: 'kubelet',
      t: 0,
      text,
      level,
      count,
      lastT,
      usual,
    });
    const lines = [
      line('usual', 'error', 1, 0, true),
      line('once', 'error'),
      line('at both ends', 'info', 2, 60_000),
      line('stuck', 'info', 7, 40_000),
      line('burst', 'info', 50, 1000),
      line('dying', 'fatal'),
    ];
    expect(mostTelling(lines).map(({ text }) => text)).to.eql(['dying', 'stuck', 'at both ends', 'once']);
  });

  it("leads with the bug's own line, also from before the wait, and then with the errors about its pod", async () => {
    const noise = [...'abcdefghi'].map((word) => klog('E', EPOCH, `start-up ${word}`));
    const log = [klog('E', EPOCH - 9000, 'the cause'), ...noise, klog('E', EPOCH + 5, `pod ${UID} failed`)];
    const { lines } = await around(log, { weightOf: (text) => Number(text === 'the cause') });
    expect(
      mostTelling(lines)
        .slice(0, 2)
        .map(({ number, pods }) => [number, pods]),
    ).to.eql([
      [1, []],
      [11, ['web']],
    ]);
  });

  it("are cut to a shared round's own time, unless none is of that time", async () => {
    const lines = [klog('I', EPOCH - 1, 'before'), 'its rest', klog('I', EPOCH, 'né')];
    const log = file('log', lines.join('\n'));
    await dropBefore(log, EPOCH + 1);
    expect(readFileSync(log, 'utf8')).to.equal(lines.join('\n'));
    await dropBefore(log, EPOCH);
    expect(readFileSync(log, 'utf8')).to.equal(lines[2]);
  });

  it('cuts long lines and long logs, and counts what it left out', async () => {
    const distinct = Array.from({ length: MAX_LINES + 5 }, (_, index) => `${'x'.repeat(index)} ${'y'.repeat(5000)} cause`);
    const { lines, leftOut } = await around(distinct.map((text) => klog('E', EPOCH, text)));
    expect([lines.length, leftOut]).to.eql([MAX_LINES, 5]);
    expect(lines[0].text)
      .to.have.length.below(MAX_LINE_LENGTH + 10)
      .and.match(/cause$/);
  });
});
