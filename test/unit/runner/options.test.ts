import { expect } from 'chai';
import fc from 'fast-check';
import { split } from 'shlex';
import { agentFrom, commandLine, referenceFrom } from '../../../lib/cli/options.ts';
import { scratch, SEEDED } from '../../fixtures/support.ts';

describe('agent options', () => {
  const { file } = scratch();

  it('lets a flag override just its own part of a profile', () => {
    const agent = file('agent.yaml', 'kubelet: { version: 1.30 }\nruntime: { version: 1.6.20 }');
    expect(agentFrom({ agent, kubelet: '1.31' })).to.deep.equal({
      kubelet: { version: '1.31' },
      runtime: { name: 'containerd', version: '1.6.20' },
    });
  });

  it('takes the default, none, a version or a profile for the reference', () => {
    const references = [undefined, 'none', 'v1.30.3', file('old.yaml', 'runtime: { name: docker }')];
    expect(references.map((reference) => referenceFrom({ reference }))).to.deep.equal([
      {},
      undefined,
      { kubelet: { version: '1.30.3' } },
      { runtime: { name: 'docker' } },
    ]);
  });

  it('keeps any path one word in the command that reproduces a spec', () => {
    const property = fc.property(fc.string(), (kubelet) => {
      const words = split(commandLine(['run', 'example'], 'native', { kubelet }));
      expect(words).to.deep.equal(['podproof', 'run', 'example', '--provider', 'native', '--kubelet', kubelet]);
    });
    fc.assert(property, SEEDED);
  });
});
