import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import fc from 'fast-check';
import { splitDeletions } from '../../../lib/recording/phases.ts';
import type { Entry } from '../../../lib/recording/entry.ts';
import { readRecording } from '../../../lib/recording/file.ts';
import { cri, gone, load, mirrorOf, onNode, pod } from '../../fixtures/entries.ts';
import { SEEDED } from '../../fixtures/support.ts';

const request = (t, verb: any = 'delete', name = 'a'): Entry => ({ t, kind: 'request', verb, pod: name });
const begin = (t, method): Entry => ({ t, kind: 'cri-begin', call: { id: 1, method, pod: onNode('a') } });
const killing = (t): Entry => ({ t, kind: 'event', object: 'a', reason: 'Killing', message: '' });
const shows = (t, state, metadata = {}) =>
  pod(t, 'a', 'Running', { metadata, status: { containerStatuses: [{ name: 'app', state } as any] } });
const stopped = (t, containerId = 'one') => cri(t, 'StopContainer', 'a', { containerId });
const phasesOf = (...entries: Entry[]) => splitDeletions(entries).map(({ phases }) => phases);
const STOPS = [request(1000), begin(1100, 'StopContainer'), stopped(1400), cri(1600, 'StopPodSandbox', 'a')];

describe('splitDeletions', () => {
  it('gives each phase the time from the milestone before it', () => {
    expect(splitDeletions([...STOPS, shows(1700, { running: {} }), shows(2000, { terminated: {} }), gone(2500, 'a')])).to.eql([
      { pod: 'a', gone: true, phases: { reaction: 100, containers: 300, sandbox: 200, status: 400, removal: 500 } },
    ]);
  });

  it('counts a preStop hook and the last container as stopping, and not a second stop of the same one', () => {
    const entries = [request(0), killing(10), begin(3000, 'StopContainer'), stopped(3100), stopped(4000, 'two'), stopped(4500)];
    expect(phasesOf(...entries, gone(5000, 'a'))).to.eql([{ reaction: 10, containers: 3990, removal: 1000 }]);
  });

  it('calls it garbage collection only if the sandbox was removed long after its stop, and before the pod went', () => {
    const removed = (t) => cri(t, 'RemovePodSandbox', 'a');
    expect(phasesOf(...STOPS, removed(41_600), gone(42_000, 'a'))[0]).to.include({ collection: 40_000, removal: 400 });
    expect(phasesOf(...STOPS, removed(2600), gone(42_000, 'a'))[0]).to.not.have.property('collection');
    expect(phasesOf(...STOPS, gone(3000, 'a'), removed(41_600))[0]).to.not.have.property('collection');
    expect(phasesOf(...STOPS, removed(41_600), shows(41_700, {}), gone(42_000, 'a'))[0]).to.include({ collection: 40_000 });
  });

  it('leaves a pod that never went in the phase that it was stuck in', () => {
    expect(splitDeletions([...STOPS.slice(0, 3), load(31_400, 1)])).to.eql([
      { pod: 'a', gone: false, phases: { reaction: 100, containers: 300, sandbox: 30_000 } },
    ]);
    expect(phasesOf(request(0), killing(100), load(9100, 1)), 'with no CRI calls').to.eql([{ reaction: 100, status: 9000 }]);
  });

  it("times a controller's deletion from the API, and a mirror pod's not at all", () => {
    const deletionTimestamp = new Date(0);
    expect(phasesOf(shows(100, { running: {} }, { deletionTimestamp }), gone(600, 'a'))).to.eql([{ removal: 500 }]);
    expect(phasesOf(shows(100, {}, { deletionTimestamp, ...mirrorOf('a', 'm').metadata }), gone(600, 'a'))).to.eql([]);
  });

  it('leaves out a manifest that was put back, and the clean-up after the last check', () => {
    const check = (t, id): Entry => ({ t, kind: 'check', id, verdict: 'pass' });
    expect(phasesOf(request(0), request(500, 'create'), gone(900, 'a'))).to.eql([]);
    expect(phasesOf(check(5, 'runs'), request(10), gone(900, 'a'), check(1000, 'nothing-left-behind'))).to.eql([]);
  });

  it('has phases that are never negative and add up to the whole, in whatever order things came', () => {
    const steps = [
      killing,
      stopped,
      (t) => shows(t, {}),
      ...['StopPodSandbox', 'RemovePodSandbox'].map((m) => (t) => cri(t, m, 'a')),
    ];
    const between = fc.array(fc.tuple(fc.constantFrom(...steps), fc.integer({ min: -500, max: 70_000 })));
    const property = fc.property(between, fc.nat(60_000), (taken, goneAt) => {
      const times = Object.values(phasesOf(request(0), ...taken.map(([step, t]) => step(t)), gone(goneAt, 'a'))[0]);
      expect(Math.min(...times)).to.be.at.least(0);
      expect(times.reduce((sum, ms) => sum + ms)).to.equal(goneAt);
    });
    fc.assert(property, SEEDED);
  });

  it('finds that 1.20.1 stopped its containers at once and then waited for the collector, and that 1.20.3 did not', async () => {
    const recorded = async (side) =>
      splitDeletions(
        await readRecording(fileURLToPath(new URL(`../../fixtures/runs/slow-deletion/${side}/recording.jsonl`, import.meta.url))),
      );
    const [affected, fixed] = [await recorded('affected'), await recorded('fixed')];
    expect([affected.length, fixed.length]).to.eql([10, 10]);
    for (const { phases } of affected) {
      expect(phases.containers).to.be.below(3000);
      expect(phases.collection).to.be.above(30_000);
    }
    for (const { phases } of fixed) expect(phases).to.not.have.property('collection');
  });
});
