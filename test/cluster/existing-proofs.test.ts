import { join } from 'node:path';
import { expect } from 'chai';
import { loadCatalogue } from '../../lib/spec/catalogue/catalogue.ts';
import { failedIds } from '../../lib/judge/result-queries.ts';
import { startLiveCluster } from './live-cluster.ts';
import { describeNative, resultsIn, scratchFolder } from './support.ts';

const specs = (await loadCatalogue()).filter(({ apiOnly }) => apiOnly);
/** `prove` has no release that fixes these. Where an older one lacks the bug, it shows that the spec can pass. */
const BEFORE_THE_BUG = { 'poststart-blocks-deletion': { kubelet: '1.21.2', runtime: 'containerd@1.6.20' } };

describeNative('the specs that run on an existing cluster @nightly', () => {
  const scratch = scratchFolder();

  async function resultOn(release, id) {
    const cluster = await startLiveCluster(release);
    try {
      const { exitCode, all } = await (await cluster.runAs('bound', scratch.dir, [id])).run;
      expect(exitCode, all).to.be.oneOf([0, 1]);
      expect((await cluster.core.listPodForAllNamespaces()).items, 'the pods that are left').to.eql([]);
      return { all, ...resultsIn(join(scratch.dir, 'out')).results[0] };
    } finally {
      await cluster.stop();
    }
  }

  for (const { id, proof, checks: own } of specs) {
    it(`${id} finds its bug through the API alone, and leaves the node working`, async () => {
      const { checks, blame, all } = await resultOn(proof.affected, id);
      expect(failedIds(checks), all).to.include(proof.fails);
      expect(Object.keys(own), all).to.include.members(failedIds(checks));
      expect(blame.cause, all).to.equal('bug');
    });

    const sound = proof.fixed ?? BEFORE_THE_BUG[id];
    if (sound)
      it(`${id} passes on ${sound.kubelet}`, async () => {
        const { verdict, all } = await resultOn(sound, id);
        expect(verdict, all).to.equal('pass');
      });
  }
});
