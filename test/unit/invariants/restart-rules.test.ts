import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { historyOf } from '../../../lib/recording/history/history.ts';
import { violationsIn } from '../../../lib/judge/invariants/invariants.ts';
import { readRecording } from '../../../lib/recording/file.ts';

const entries = await readRecording(fileURLToPath(new URL('../../fixtures/recordings/restart-rules.jsonl', import.meta.url)));
const brokenIn = (recorded) => [
  ...new Set(violationsIn(historyOf(recorded)).map(({ invariant, pod }) => `${pod}: ${invariant}`)),
];

describe("a container's own restart policy and rules", () => {
  it('break no invariant on a kubelet that keeps them', () => {
    expect(brokenIn(entries)).to.eql([]);
  });

  it('excuse nothing in a pod that lacks them', () => {
    const lacking = JSON.parse(JSON.stringify(entries), (key, value) =>
      value?.command && value.name !== 'side' ? { ...value, restartPolicy: undefined, restartPolicyRules: undefined } : value,
    );
    expect(brokenIn(lacking)).to.have.members([
      'by-rule: one-instance',
      'own-policy: one-instance',
      'init-retried: one-instance',
      'starts-over: one-instance',
      'starts-over: healthy-pods-undisturbed',
      'stays-ended: converges',
      'finishes: converges',
      'init-fails: converges',
    ]);
  });
});
