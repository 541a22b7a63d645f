import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describeNative, podproof, resultsIn, scratchFolder } from './support.ts';

const INDEX = new URL('../../lib/index.ts', import.meta.url).href;
const FAILS = "await check('holds', () => expect(1).to.equal(2));";
/** A mount that names the pod, and that nothing will remove. */
const LEAK = `const pod = await pods.start(politePod('leaky'));
  await node.run(['sh', '-c', 'mkdir "$0" && mount -t tmpfs tmpfs "$0"', '/run/leak-' + pod.latest().metadata.uid]);
  excuse(pod, 'The bug leaks its mount');`;

describeNative("a user's spec", () => {
  const scratch = scratchFolder();

  function specFile(id, body, { known = [], atLoad = '' } = {}) {
    const definition = {
      ...{ id, title: id, story: 'A story.', symptom: 'A symptom.', upstream: 'example/project#1', remedy: 'None.' },
      ...{ tags: [], needs: [], checks: { holds: 'It holds' }, known },
      proof: { affected: { kubelet: '1.34.3', runtime: 'containerd@1.7.24' }, fixed: null, fails: 'holds' },
    };
    const lines = [
      `import { expect, politePod, spec } from '${INDEX}'; ${atLoad}`,
      `export default spec(${JSON.stringify(definition)}, async ({ check, excuse, node, pods }) => {`,
      body,
      '});',
    ];
    writeFileSync(join(scratch.dir, `${id}.spec.ts`), lines.join('\n'));
    return `./${id}.spec.ts`;
  }

  const run = (files) => podproof(scratch.dir, ['run', ...files, '--provider', 'native', '--reference', 'none']);
  const results = () =>
    Object.fromEntries(resultsIn(join(scratch.dir, 'reports/latest')).results.map((each) => [each.spec, each]));

  it('is never green by a slip of its own, and the specs beside it go on', async () => {
    const { exitCode } = await run([
      specFile('asserts-nothing', "await check('holds', () => false);"),
      specFile('known-then-throws', `${FAILS} throw new Error('Out of order.');`, { known: ['holds'] }),
      specFile('exits', `${FAILS} process.exit(0);`),
      specFile('catches-its-exit', "await check('holds', () => expect(1).to.equal(1)); try { process.exit(0); } catch {}"),
      specFile('sound', "await check('holds', () => { expect(1).to.equal(1); });"),
    ]);
    const given = results();
    expect(exitCode).to.equal(1);
    for (const [id, verdict, reason] of [
      ['asserts-nothing', 'inconclusive', 'at asserts-nothing.spec.ts:3 asserts nothing'],
      ['known-then-throws', 'inconclusive', 'Out of order.'],
      ['exits', 'fail', 'The spec called process.exit(0) at exits.spec.ts:3'],
      ['catches-its-exit', 'inconclusive', 'The spec called process.exit(0)'],
    ]) {
      expect(given[id].verdict, id).to.equal(verdict);
      expect(given[id].reason).to.include(reason);
    }
    expect(given.sound.verdict).to.equal('pass');
    expect(given.sound.checks.map(({ id }) => id)).to.include.members([
      'node-still-starts-pods',
      'node-still-removes-pods',
      'nothing-left-behind',
    ]);
  });

  it('needs only an id, a title and its steps, and is not green without steps', async () => {
    const short = (id, body) => {
      const text = `export default spec({ id: '${id}', title: 'It works' }, async ({ check, pods }) => { ${body} });`;
      writeFileSync(join(scratch.dir, `${id}.ts`), `import { expect, politePod, spec } from '${INDEX}';\n${text}`);
      return `./${id}.ts`;
    };
    await run([short('steps', "await pods.start(politePod('a'));"), short('fails', FAILS), short('empty', '')]);
    expect(['steps', 'fails', 'empty'].map((id) => results()[id].verdict)).to.eql(['pass', 'fail', 'inconclusive']);
  });

  it('cannot end the run with code 0 as it is loaded', async () => {
    expect((await run([specFile('early', FAILS, { atLoad: 'process.exit(0);' })])).exitCode).to.equal(3);
  });

  it('excuses a pod from the checks at the end only when its bug has shown', async () => {
    await run([
      specFile('with-bug', `${LEAK} ${FAILS}`, { known: ['holds'] }),
      specFile('without-bug', `${LEAK} await check('holds', () => expect(1).to.equal(1));`, { known: ['holds'] }),
    ]);
    expect([results()['with-bug'].verdict, results()['without-bug'].verdict]).to.eql(['known', 'fail']);
    expect(results()['with-bug'].notes.join()).to.include(
      'Pod leaky is left out of the checks at the end. The bug leaks its mount.',
    );
  });
});
