import { expect } from 'chai';
import { markdownSummary } from '../../../lib/report/formats/summary.ts';
import { verdictTable } from '../../../lib/report/formats/terminal.ts';
import { notJudged } from '../../../lib/report/remarks.ts';
import { agent, result, run } from '../verdict/examples.ts';

const configuration = {
  confirmed: 3,
  notInEffect: ['kubelet.maxPod'],
  overridden: [
    { setting: 'kubelet.authentication', reason: 'It joins', routine: true },
    { setting: 'kubelet --config-dir', reason: 'It is missing', missing: ['/etc/d'] },
    { setting: 'kubelet.failSwapOn', reason: 'It is the machine' },
    { setting: 'containerd.plugins.io.containerd.grpc.v1.cri.disable_apparmor', reason: 'It is the machine' },
  ],
};

describe('what was not judged', () => {
  const judged = {
    ...run([result('pass'), { ...result('skipped'), spec: 'sidecar' }]),
    agent: { ...agent(), configuration, notes: ['No patches ran.'] },
  };

  it('is each note, missing file, ignored setting, override that bears on behaviour, and skipped spec', () => {
    const lines = notJudged(judged);
    expect(lines.map((line) => line.split(': ').at(-1))).to.eql([
      'No patches ran.',
      '/etc/d',
      'kubelet.maxPod',
      "kubelet.failSwapOn, containerd's disable_apparmor",
      'sidecar',
    ]);
    expect(verdictTable(judged, { colour: false }).split('\n').slice(-7, -2)).to.eql(lines.map((line) => `  - ${line}`));
    expect(markdownSummary([judged])).to.include(lines.join('\n'));
  });

  it('is nothing for an agent that ran as it was given', () => {
    expect(verdictTable(run([result('pass')]), { colour: false })).not.to.include('Not judged');
  });
});

describe("the terminal's last lines", () => {
  it('give the reason of a node that cannot start once, and one line for several known bugs', () => {
    const unplayed = (spec) => ({ ...result('inconclusive'), spec, checks: [], faults: [], reason: 'It has no such flag.' });
    const known = (spec) => ({ ...result('known'), spec });
    const text = verdictTable(run([unplayed('a'), unplayed('b'), known('c'), known('d')]), { colour: false });
    expect(text.match(/It has no such flag/g)).to.have.length(1);
    expect(text).to.include("2 specs show bugs that upstream's releases have too").and.not.include('expected');
  });
});
