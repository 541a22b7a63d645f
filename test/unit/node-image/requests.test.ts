import { expect } from 'chai';
import fc from 'fast-check';
import { buildNodeImage, checkTag } from '../../../lib/providers/kind/image/build.ts';
import { kubectlLenders } from '../../../lib/providers/kind/image/packages.ts';
import { usageError } from '../programs/fixtures.ts';

describe('a request for a node image', () => {
  /** With no `docker` and no `install`, so that a refusal is known to come before any work. */
  const refusal = (options) => {
    const [engine, programs] = [{ architecture: 'arm64' }, { resolve: async (request) => request }];
    return usageError(
      buildNodeImage({ engine, programs, kubernetes: '1.34.3', containerd: '1.7.24', tag: 'node:1', ...options }),
    );
  };

  it('is refused for a config that its containerd cannot read', async () => {
    expect(await refusal({ configVersion: 3 })).to.include('containerd 1.7.24 cannot read a version 3 config');
  });

  it('is refused for a kubelet and a containerd that share no CRI', async () => {
    expect(await refusal({ kubernetes: '1.20.1', containerd: '2.1.9' })).to.include('v1alpha2');
  });

  it('is refused for a tag that Docker would not take', async () => {
    for (const tag of ['', '--help', 'Node:1', 'a b', 'node:', 'node@sha256:00', 'node:1\n', 'a'.repeat(10_000)]) {
      expect(await refusal({ tag })).to.include('is not an image name');
    }
  });

  it('may name a registry, a port and folders', () => {
    for (const tag of ['n', 'podproof/node:v1.34.3', 'localhost:5000/a/b-c__d:V1_2'])
      expect(() => checkTag(tag), tag).not.to.throw();
  });
});

describe('a borrowed kubectl', () => {
  it('comes from the same minor before a neighbour', () => {
    expect(kubectlLenders('1.20.1', ['1.18.8', '1.20.1', '1.20.9', '1.20.3', '1.21.0', '1.22.4'])).to.deep.equal([
      '1.20.3',
      '1.20.9',
      '1.21.0',
    ]);
  });

  it('is never more than one minor away', () => {
    const version = fc.tuple(fc.integer({ min: 17, max: 24 }), fc.nat(9)).map(([minor, patch]) => `1.${minor}.${patch}`);
    const near = (a, b) => Math.abs(a.split('.')[1] - b.split('.')[1]) <= 1;
    fc.assert(
      fc.property(version, fc.array(version), (own, releases) => {
        expect(kubectlLenders(own, releases)).to.have.members(releases.filter((other) => other !== own && near(own, other)));
      }),
      { seed: 1 },
    );
  });
});
