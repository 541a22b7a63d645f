import { expect } from 'chai';
import fc from 'fast-check';
import { flagsOfKubelet, incompatibility, minorOf, nearestRelease, versionOfExecutable } from '../../../lib/agent/versions.ts';
import { UsageError } from '../../../lib/errors.ts';
import { eventually, isRunning, scratch, SEEDED } from '../../fixtures/support.ts';

describe('incompatibility', () => {
  for (const [works, breaks, words] of [
    [['1.23.17', 'docker', '20.10.24'], ['1.24.0', 'docker', '20.10.24'], 'dockershim left in 1.24'],
    [['1.25.3', 'containerd', '1.4.13'], ['1.26.0', 'containerd', '1.4.13'], 'speaks only CRI v1,'],
    [['1.34', 'containerd', '1.6'], ['1.34', 'containerd', '1.5.18'], 'containerd 1.6 or later'],
    [['1.23.0', 'containerd', '2.1.4'], ['1.22.4', 'containerd', '2.1.4'], 'speaks only CRI v1alpha2'],
    [['1.17.2', 'containerd', '1.7.24'], ['1.17.2', 'containerd', '2.0.0-rc.1'], 'containerd 1.7 or older'],
  ]) {
    it(`allows ${works.join(' ')}, and refuses ${breaks.join(' ')}`, () => {
      const obstacle = ([kubelet, name, version]) => incompatibility(kubelet, { name, version });
      expect(obstacle(works)).to.equal(undefined);
      expect(obstacle(breaks)).to.include(words);
    });
  }
});

describe('nearestRelease', () => {
  const RELEASES = ['1.25.3', '1.29.4', '1.29.10', '1.31.4', '1.34.3'];

  it('takes the release itself, else the newest of its minor, else of the nearest minor, the later first', () => {
    const nearest = ['1.29.4', '1.29.5', '1.26.0', '1.30.3', '1.36.0'].map((version) => nearestRelease(version, RELEASES));
    expect(nearest).to.deep.equal(['1.29.4', '1.29.10', '1.25.3', '1.31.4', '1.34.3']);
  });

  it('refuses when there is none', () => {
    expect(() => nearestRelease('1.30.3', [])).to.throw(UsageError, 'kubelet 1.30.3');
  });

  it('leaves no nearer minor, whatever the order of the list', () => {
    const version = fc.tuple(fc.integer({ min: 17, max: 36 }), fc.nat(12)).map(([minor, patch]) => `1.${minor}.${patch}`);
    const property = fc.property(version, fc.array(version, { minLength: 1 }), (wanted, releases) => {
      const distance = (release) => Math.abs(minorOf(release) - minorOf(wanted));
      const nearest = nearestRelease(wanted, releases);
      expect(releases).to.include(nearest);
      expect(distance(nearest)).to.equal(Math.min(...releases.map(distance)));
      expect(nearestRelease(wanted, releases.toReversed())).to.equal(nearest);
    });
    fc.assert(property, SEEDED);
  });
});

describe('flagsOfKubelet', () => {
  const { script } = scratch();

  it('reads the flags of a help text, and none that its prose mentions', async () => {
    const help = '      --kubeconfig string   Unlike --container-runtime.\n  -v, --v Level   Verbosity';
    expect(await flagsOfKubelet(script('program', `echo '${help}'`))).to.deep.equal(['kubeconfig', 'v']);
  });

  it('gives none for a wrapper’s own help', async () => {
    expect(await flagsOfKubelet(script('program', "echo '  --wrapped PATH'"))).to.equal(undefined);
  });
});

describe('versionOfExecutable', () => {
  const { path, script, read } = scratch();

  for (const [answer, version] of [
    ['Kubernetes v1.30.3', '1.30.3'],
    ['Kubernetes v1.29.4-eks-1a2b3c', '1.29.4'],
    ['containerd github.com/containerd/containerd 1.6.20~ds1 1.6.20~ds1-1+b1', '1.6.20'],
    ['proxying to 127.0.0.1 and 10.0.0.12: Kubernetes v1.31.4.', '1.31.4'],
    ['Kubernetes v0.0.0-master+abc', undefined],
    ['unknown flag', undefined],
  ]) {
    it(`reads ${version} from "${answer}"`, async () => {
      expect(await versionOfExecutable(script('program', `test "$*" = --version && echo '${answer}'`))).to.equal(version);
    });
  }

  it('gives none for a program that cannot be started', async () => {
    expect(await versionOfExecutable(path('missing'))).to.equal(undefined);
  });

  it('gives up on a wrapper that never answers, and ends its child too', async () => {
    const wrapper = script('wrapper', 'sleep 300 &', `echo $! > '${path('pid')}'`, 'wait');
    expect(await versionOfExecutable(wrapper, 300)).to.equal(undefined);
    // On a crowded machine the wrapper may have been ended before it had a child.
    await eventually(() => read('pid') === '' || !isRunning(Number(read('pid'))));
  });
});
