import { expect } from 'chai';
import { UsageError } from '../../../lib/errors.ts';
import { withProbe } from '../../../lib/providers/kind/probe.ts';
import { rejection, standInEngine } from './stand-ins.ts';

const REMOVAL = ['rm', '--force', '--volumes', 'c0ffee'];

const engineThatFails = (failing?: string) =>
  standInEngine(([verb, ...rest]) => {
    if (verb === failing) throw new Error(`docker ${verb}: no such file`);
    return verb === 'create' ? 'c0ffee' : rest.join(' ');
  });

describe('probing a node image', () => {
  it('works in a labelled container with no network, and removes it', async () => {
    const engine = engineThatFails();
    expect(await withProbe(engine, 'mine:1', (probe) => probe.run(['uname']))).to.equal('c0ffee uname');
    expect(engine.calls[0]).to.include.members(['--network=none', `io.podproof.pid=${process.pid}`, 'mine:1']);
    expect(engine.calls.at(-1)).to.eql(REMOVAL);
  });

  for (const verb of ['start', 'exec']) {
    it(`calls an image in which docker ${verb} fails no node image, and removes the container`, async () => {
      const engine = engineThatFails(verb);
      const message = await rejection(
        withProbe(engine, 'alpine:3', () => expect.fail('the work began')),
        UsageError,
      );
      expect(message).to.include('alpine:3 is no kind node image').and.include(`docker ${verb}: no such file`);
      expect(engine.calls.at(-1)).to.eql(REMOVAL);
    });
  }

  it("passes the work's own failure on, and removes the container", async () => {
    const engine = engineThatFails();
    expect(await rejection(withProbe(engine, 'mine:1', () => Promise.reject(new Error('disk full'))))).to.equal('disk full');
    expect(engine.calls.at(-1)).to.eql(REMOVAL);
  });
});
