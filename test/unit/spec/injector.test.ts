import { expect } from 'chai';
import { Inconclusive } from '../../../lib/errors.ts';
import { Injector } from '../../../lib/spec/injector.ts';
import { roundVerdict } from '../../../lib/judge/verdict/round.ts';
import { Recording } from '../../../lib/recording/recording.ts';
import { exampleSpec, outcome } from '../../fixtures/rounds.ts';
import { rejection } from '../../fixtures/support.ts';

describe('Injector', () => {
  let recording, done;
  beforeEach(() => void ([recording, done] = [new Recording(), []]));

  const injector = (...switchedOff) => new Injector({ recording }, switchedOff);
  const stages = () => recording.entries.map(({ stage }) => stage);
  const fault = (target, overrides = {}) => ({
    kind: 'prune-image',
    target,
    apply: async () => void done.push(`apply ${target}`),
    evidence: async () => (done.includes(`apply ${target}`) ? `${target} is gone` : undefined),
    undo: async () => void done.push(`undo ${target}`),
    ...overrides,
  });

  it('records each stage of a fault, and reports its evidence', async () => {
    const faults = injector();
    const undoneAt = await (await faults.inject(fault('a'))).undo();
    expect(stages()).to.deep.equal(['applied', 'landed', 'undone']);
    expect(undoneAt).to.equal(recording.entries[2].t);
    expect(faults.reports).to.deep.equal([{ name: 'prune-image: a', landed: true, evidence: 'a is gone' }]);
  });

  it('records an armed fault, with its kind and its pod, only from when it lands', async () => {
    const faults = injector();
    const [reached, unreached] = [await faults.arm(fault('a', { pod: 'web' })), await faults.arm(fault('b'))];
    await faults.allLanded();
    expect([stages(), faults.reports]).to.eql([[], []]);
    await reached.landed();
    await Promise.all([reached.undo(), unreached.undo()]);
    expect(stages()).to.eql(['applied', 'landed', 'undone']);
    expect(recording.entries[0]).to.include({ fault: 'prune-image', pod: 'web' });
    expect(done).to.include('undo b');
  });

  it('is inconclusive without evidence, even for a fault that the spec never waited for', async () => {
    const faults = injector();
    await faults.apply(fault('a', { evidence: async () => undefined }));
    const error = await rejection(faults.allLanded());
    expect(error).to.be.instanceOf(Inconclusive).with.property('message', 'The fault did not land: prune-image: a.');
    expect(stages()).to.deep.equal(['applied']);
  });

  it('neither applies nor undoes a fault that is switched off, and the round is inconclusive', async () => {
    const faults = injector('prune-image');
    const error = await rejection(faults.inject(fault('a')));
    await faults.undoAll();
    expect(error).to.be.instanceOf(Inconclusive);
    expect(error.message).to.include('as it was switched off');
    expect([done, stages()]).to.deep.equal([[], []]);
    expect(roundVerdict(exampleSpec(), outcome('pass', [], { faults: faults.reports }))).to.equal('inconclusive');
  });

  it('switches off only the kinds named', async () => {
    await injector('hold-cri').inject(fault('a'));
    expect(done).to.deep.equal(['apply a']);
  });

  it('reports a fault that could not be applied as not landed', async () => {
    const faults = injector();
    const error = await rejection(faults.inject(fault('a', { apply: () => Promise.reject(new Error('no such image')) })));
    expect(error.message).to.equal('no such image');
    expect(faults.reports).to.deep.equal([{ name: 'prune-image: a', landed: false }]);
  });

  it('looks for evidence once, from the time when the fault was applied', async () => {
    const asked = [];
    const faults = injector();
    await faults.inject(fault('a', { evidence: async (_scene, since) => `look ${asked.push(since)}` }));
    await faults.allLanded();
    expect(asked).to.deep.equal([recording.entries[0].t]);
  });

  it('undoes in reverse order, each fault once', async () => {
    const faults = injector();
    await faults.inject(fault('a'));
    const second = await faults.inject(fault('b'));
    await faults.inject(fault('c'));
    await second.undo();
    await faults.undoAll();
    await faults.undoAll();
    expect(done.slice(3)).to.deep.equal(['undo b', 'undo c', 'undo a']);
  });

  it('goes on undoing past errors, and throws the first', async () => {
    const faults = injector();
    await faults.inject(fault('a'));
    for (const name of ['b', 'c'])
      await faults.inject(fault(name, { undo: () => Promise.reject(new Error(`${name} is stuck`)) }));
    expect((await rejection(faults.undoAll())).message).to.equal('c is stuck');
    expect(done).to.include('undo a');
  });
});
