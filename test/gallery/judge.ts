import { mkdtempSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'chai';
import type { SpecResult } from '../../lib/judge/results.ts';
import { podproof, resultsIn, scratchFolder } from '../cluster/support.ts';
import { serviceWith, writeBrokenAgent } from './broken-agent.ts';
import { type Case, KNOWN_FAILURE } from './cases.ts';
import { type Defect, LOG_PREFIX } from './wrapper/settings.ts';

interface Outcome {
  exitCode?: number;
  result: SpecResult;
  /** The log of the service that was wrapped. */
  log: string;
  /** The wrapper's own lines in that log. */
  wrapperSaid: string[];
  /** For the message of a failed assertion, since the run's folder is removed. */
  account: string;
}

/** What the wrapped service's log holds once the defect has struck. */
const EVIDENCE: Record<Defect, RegExp> = {
  freezes: /the kernel shows the kubelet as stopped/,
  'crashes once': /the program died of SIGKILL/,
  // The kubelet's own complaint, about the very port that the wrapper closed.
  'loses the API server': /port (\d+) no longer leads to the API server[^]*127\.0\.0\.1:\1: connect: connection refused/,
  'ignores stops': /ignored StopContainer of pod/,
  'leaks addresses': /leaked address [\d.]+ of pod left/,
  'leaks mounts': /leaked mount \S+ of pod left/,
  'leaks cgroups': /leaked cgroup \S+ of pod left/,
};

export function titleOf({ spec, defect, when }: Case): string {
  return `a ${serviceWith(defect)} that ${defect} ${when.words}, in ${basename(spec, '.spec.ts')}`;
}

/** Under /run, because a node mounts a filesystem of its own there, and must still find the wrapper. */
export const wrapperFolder = () => scratchFolder('/run');

async function play(parent: string, gallery: Case, switchedOff: boolean): Promise<Outcome> {
  const { spec, defect, when } = gallery;
  const dir = mkdtempSync(join(parent, 'case-'));
  const agent = await writeBrokenAgent(dir, { defect, trigger: when.trigger, switchedOff });
  const { exitCode, all } = await podproof(dir, ['run', spec, '--provider', 'native', '--reference', 'none', ...agent]);
  expect(exitCode, `${titleOf(gallery)}\n${all}\n`).to.be.oneOf([0, 1, 3]);

  const reports = join(dir, 'reports/latest');
  const [result]: [SpecResult] = resultsIn(reports).results;
  const logFile = result.rounds[0]?.logs.find((path) => basename(path) === `${serviceWith(defect)}.log`);
  const log = logFile ? readFileSync(join(reports, logFile), 'utf8') : '';
  const wrapperSaid = log.match(new RegExp(`(?<=${LOG_PREFIX}).*`, 'g')) ?? [];
  return { exitCode, result, log, wrapperSaid, account: [titleOf(gallery), all, ...wrapperSaid.slice(0, 10), ''].join('\n') };
}

export async function expectCaught(dir: string, gallery: Case): Promise<void> {
  const { defect, fails, passes = [] } = gallery;
  const { exitCode, result, log, account } = await play(dir, gallery, false);
  expect(EVIDENCE[defect].test(log), `${account}whether the defect struck`).to.be.true;

  if (!fails) {
    expect([exitCode, result.verdict], account).to.deep.equal([3, 'inconclusive']);
    expect(result.reason, account).to.include('did not come up').and.include('connection refused');
    return;
  }
  expect([exitCode, result.verdict], account).to.deep.equal([1, 'fail']);
  // No release cures what the wrapper does. A spec of the gallery's own has no bug to blame.
  expect([result.upstream, result.remedy], `${account}its advice`).to.deep.equal(['', '']);
  expect(account).not.to.match(/\b(up|down)grade\b/i);
  const checks = new Map(result.checks.map((check) => [check.id, check]));
  for (const [id, words] of Object.entries(fails)) {
    expect(checks.get(id)?.verdict, `${account}${id}`).to.equal('fail');
    expect(checks.get(id)?.seen, `${account}${id}`).to.match(words);
  }
  for (const id of passes) expect(checks.get(id)?.verdict, `${account}${id}`).to.equal('pass');
  // A frozen kubelet has not exited, and to say that it did would send its owner the wrong way.
  if (defect !== 'crashes once') expect(checks.get('kubelet-stays-up')?.verdict, `${account}kubelet-stays-up`).to.equal('pass');
}

/** Shows that it is the defect that podproof catches, and not the wrapper. */
export async function expectHarmless(dir: string, gallery: Case): Promise<void> {
  const { exitCode, result, wrapperSaid, account } = await play(dir, gallery, true);
  expect([exitCode, result.verdict], account).to.deep.equal([0, gallery.spec === KNOWN_FAILURE ? 'known' : 'pass']);
  expect(wrapperSaid, account).not.to.be.empty;
  for (const line of wrapperSaid) expect(line, account).to.match(/^triggered by /);
}
