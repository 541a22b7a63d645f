import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { BUGS, bugOf } from '../../../lib/bugs/catalogue.ts';
import { basisOf, runsOf as runsInWords, runtimeIn, standingOf } from '../../../lib/bugs/releases.ts';
import { loadCatalogue } from '../../../lib/spec/catalogue/catalogue.ts';
import { podSpecSchema } from '../../../lib/spec/manifests/pod-schema.ts';
import { bugsIndex, runsOf } from '../../tools/bugs-index.ts';

const grid = JSON.parse(readFileSync('docs/grid.json', 'utf8'));

/** Cells that say otherwise than the bug's ranges. The catalogue's page explains each. */
const EXCEPTIONS = [
  // The spec replays only one way into the bug.
  'reboot-leaks-csi-folder 1.25.3 containerd@1.7.24',
  'failed-pod-stays-ready 1.23.6 containerd@1.7.24',
  // It passes for another reason.
  'restart-loses-last-run 1.20.1 containerd@1.7.24',
];

describe('what is known of each bug', () => {
  it('is what npm run docs writes', async () => {
    expect(readFileSync('suites/bugs.json', 'utf8') === bugsIndex(await loadCatalogue(), grid)).to.equal(true);
  });

  it('has ranges that agree with every release on which its spec has run', async () => {
    const against = (await loadCatalogue()).flatMap((spec) =>
      runsOf(spec, grid)
        .filter(({ runtime }) => !runtime.startsWith('cri-o'))
        .filter(
          ({ kubelet, runtime, showed }) =>
            standingOf(bugOf(spec.id), { kubelet, ...runtimeIn(runtime) }) === (showed ? 'lacks' : 'has'),
        )
        .map(({ kubelet, runtime }) => `${spec.id} ${kubelet} ${runtime}`),
    );
    expect([...new Set(against)]).to.have.members(EXCEPTIONS);
  });

  it('has only manifests that are pods', () => {
    const shown = BUGS.filter(({ show }) => show);
    expect(shown).to.have.length.above(20);
    for (const { id, show } of shown) expect(podSpecSchema.safeParse(parse(show.manifest).spec).error, id).to.equal(undefined);
  });

  it('tells a release that was run from one that was not', () => {
    const bug = bugOf('init-stuck-created');
    const bases = ['1.30.3', '1.30.1', '1.31.0', '1.28.3'].map((kubelet) => basisOf(bug, { kubelet }));
    expect(bases).to.eql(['run', 'between runs', 'read upstream', 'assumed']);
    expect(runsInWords(bug)).to.match(
      /^It showed on kubelet 1\.29\.4 to 1\.30\.3, and not on 1\.17\.2 to 1\.25\.3, 1\.31\.4 to /,
    );
  });

  it('knows backports, minor versions and other runtimes', () => {
    const of = (id, versions) => standingOf(bugOf(id), versions);
    const kubelets = ['1.29.8', '1.29.9', '1.30.0', '1.30', '1.28', '1.32'];
    expect(kubelets.map((kubelet) => of('init-stuck-created', { kubelet }))).to.eql([
      'has',
      'lacks',
      'has',
      'unknown',
      'has',
      'lacks',
    ]);
    const runtimes = [{ containerd: '1.6.20' }, { containerd: '*' }, {}, { 'cri-o': '1.30.0' }];
    expect(runtimes.map((runtime) => of('pause-image-gc', { kubelet: '1.29.4', ...runtime }))).to.eql([
      'has',
      'unknown',
      'unknown',
      'lacks',
    ]);
  });
});
