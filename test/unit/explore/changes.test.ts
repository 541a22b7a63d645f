import { expect } from 'chai';
import { ChangeSearch } from '../../../lib/runner/search/changes.ts';
import { scenarioName } from '../../../lib/spec/scenarios/scenario.ts';

const SCENARIOS = [[], ['init'], ['never']].map((shape) => ({ shape, script: [], faults: [] }));

/** `phaseOf` stands for the agent in its nth playing. The reference's pods always run. Undefined is a pod that did not settle. */
function searchOf(phaseOf) {
  const asked = [];
  const nodes = {
    async play(scenarios, { on, isSaved }) {
      if (!on) asked.push(scenarios.length);
      const accounts = scenarios.flatMap((scenario, index) => {
        const phase = on ? 'Running' : phaseOf(scenario, asked.length);
        return phase ? { key: scenarioName(scenario), name: `p${index}`, facts: { status: { phase } }, times: {} } : [];
      });
      return { accounts, round: { recording: isSaved ? 'saved' : undefined } };
    },
  };
  const found = { changes: [], compared: { pods: 0, outOf: 0, varied: [], unsure: [] } };
  return { asked, found, search: new ChangeSearch(nodes, {}, found, []) };
}

describe('a search for changes', () => {
  const ofInit = (phaseAt) => searchOf(({ shape }, nth) => (shape.includes('init') ? phaseAt(nth) : 'Running'));

  it('reports a difference that comes every time, with its recordings, and follows it up once', async () => {
    const { search, found, asked } = ofInit(() => 'Pending');
    for (let batch = 0; batch < 2; batch++) await search.play(SCENARIOS, () => {});
    expect(found.changes).to.have.length(1);
    expect(found.changes[0]).to.deep.include({ field: 'status.phase', pods: ['"init"'] });
    expect(found.changes[0].example.agent.recording).to.equal('saved');
    expect(asked).to.eql([3, 1, 1, 1, 1, 3]);
  });

  it('dismisses one that varies, and still follows up another value of that field', async () => {
    const { search, found } = ofInit((nth) => ['Pending', 'Running'][nth - 1] ?? 'Failed');
    await search.play(SCENARIOS, () => {});
    expect([found.changes, found.compared.varied]).to.eql([[], ['status.phase']]);
    await search.play(SCENARIOS, () => {});
    expect(found.changes.map(({ agent }) => agent).join()).to.include('Failed');
  });

  it('is unsure of one that could not be played again', async () => {
    const { search, found } = ofInit((nth) => (nth === 1 ? 'Pending' : undefined));
    await search.play(SCENARIOS, () => {});
    expect([found.changes, found.compared.unsure]).to.eql([[], ['status.phase']]);
  });
});
