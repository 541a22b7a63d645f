import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import { followServerLogs, servedIn } from '../../../lib/node/outpost/server-logs.ts';

const line = (rest: string, at = Date.now() / 1000) => `2027-01-01T00:00:00Z stderr F podproof-served ${at - 0.25} ${at} ${rest}`;

describe("the logs of podproof's servers", () => {
  it('gives a request with its own time', () => {
    expect(servedIn(line('httpGet 80 failed /cgi-bin/ask?live', 1000))).to.eql({
      served: { protocol: 'httpGet', port: 80, stage: 'failed', path: '/cgi-bin/ask?live', tookMs: 250 },
      epochMs: 1_000_000,
    });
  });

  it('takes no other line for a request', () => {
    fc.assert(
      fc.property(fc.string(), (text) => servedIn(text) === undefined && servedIn(`podproof-served ${text}`) === undefined),
      { seed: 1 },
    );
  });

  it('follows a log that comes late and is written in parts, until its container is removed', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'served-'));
    const [serverLog, seen] = [join(dir, '0.log'), [] as string[]];
    const hear = followServerLogs((entry) => entry.kind === 'served' && seen.push(entry.stage));
    hear({ id: 1, method: 'CreateContainer', containerId: 'c', serverLog });
    await sleep(300);
    const second = `${line('tcpSocket 80 passed')}\n`;
    appendFileSync(serverLog, `${line('tcpSocket 80 listening')}\n${second.slice(0, 50)}`);
    while (seen.length < 1) await sleep(20);
    appendFileSync(serverLog, second.slice(50));
    rmSync(dir, { recursive: true });
    hear({ id: 2, method: 'RemoveContainer', containerId: 'c' });
    while (seen.length < 2) await sleep(20);
    expect(seen).to.eql(['listening', 'passed']);
  });
});
