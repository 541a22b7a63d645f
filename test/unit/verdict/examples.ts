import type { AgentReport, Run, SpecResult } from '../../../lib/judge/results.ts';

export function agent(kubelet = '1.34.3'): AgentReport {
  return {
    label: `kubelet ${kubelet} on containerd 1.7.24`,
    kubelet: { name: 'kubelet', asked: kubelet, version: `v${kubelet}`, sha256: 'a1'.repeat(32) },
    runtime: { name: 'containerd', asked: '1.7', version: '1.7.24', sha256: 'b2'.repeat(32) },
    controlPlane: kubelet,
  };
}

/** A result of this verdict, with the check or the reason that goes with it. */
export function result(verdict: SpecResult['verdict'], overrides: Partial<SpecResult> = {}): SpecResult {
  const failed = verdict === 'fail' || verdict === 'known';
  const seen = failed ? 'deleted after 59.9 s' : 'deleted after 1.2 s';
  const check = { id: 'deleted-in-time', expected: 'deleted within 10 s', seen, message: `Expected within 10 s, but ${seen}.` };
  const judged = failed || verdict === 'pass';
  return {
    spec: `${verdict}-spec`,
    title: 'A pod is deleted soon after its containers stop',
    story: 'The kubelet left a stopped sandbox for its garbage collector. Each deletion then took up to a minute.',
    upstream: 'example/project#123',
    remedy: 'Upgrade the kubelet.',
    verdict,
    ...(judged ? {} : { reason: `Why it is ${verdict}.\nThe end of a log.` }),
    durationMs: 61_000,
    checks: judged ? [{ ...check, verdict: failed ? 'fail' : 'pass' }] : [],
    samples: {},
    settings: {},
    notes: [],
    faults: [],
    rounds: [],
    reproduce: `podproof run ${verdict}-spec`,
    ...overrides,
  };
}

/** One side of a proof, which holds if its verdict is the one that its role calls for. */
export function side(
  spec: string,
  role: 'affected' | 'fixed' | 'injected' | 'control',
  verdict: SpecResult['verdict'],
): SpecResult {
  const shouldFail = role === 'affected' || role === 'injected';
  const holds = verdict === 'skipped' ? undefined : verdict === (shouldFail ? 'fail' : 'pass');
  const expects = shouldFail ? 'fail deleted-in-time' : 'pass';
  return result(verdict, { spec, proof: { role, agent: agent(shouldFail ? '1.20.1' : '1.20.3'), expects, holds } });
}

export function run(results: SpecResult[], overrides: Partial<Run> = {}): Run {
  const proving = results.some(({ proof }) => proof);
  return {
    schemaVersion: 1,
    command: proving ? 'prove' : 'run',
    provider: 'native',
    agent: proving ? null : agent('1.20.1'),
    reference: proving ? null : agent(),
    startedAt: '2025-03-04T05:06:07.089Z',
    durationMs: 90_000,
    interrupted: false,
    results,
    ...overrides,
  };
}

export const everyVerdict = () =>
  (['pass', 'skipped', 'known', 'inconclusive', 'fail'] as const).map((verdict) => result(verdict));

/** A run with `text` in every field that holds free text. */
export function runFullOf(text: string, verdict: SpecResult['verdict'] = 'fail', proving = false): Run {
  const program = { name: text, asked: text, version: `${text}.`, sha256: text };
  const odd = { label: text, kubelet: program, runtime: program, controlPlane: text };
  const full = result(verdict, {
    ...{ spec: text, title: text, story: text, upstream: text, remedy: text, reason: text, reproduce: text, notes: [text] },
    checks: [{ id: text, verdict: 'fail', message: text, expected: text, seen: text }],
    samples: { [text]: [1] },
    referenceSamples: {},
    settings: { [text]: text },
    faults: [{ name: text, landed: true, evidence: text }],
    rounds: [{ side: 'agent', verdict, durationMs: 1, recording: text, logs: [text] }],
    proof: proving ? { role: 'fixed', agent: odd, expects: text, holds: false } : undefined,
  });
  return run([full], { provider: text, agent: odd, reference: odd });
}
