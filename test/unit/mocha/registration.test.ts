import { basename } from 'node:path';
import { expect } from 'chai';
import { loadCatalogue } from '../../../lib/spec/catalogue/catalogue.ts';
import { CHECKOUT, mocha, PARALLEL, SERIAL, specText } from '../../fixtures/mocha.ts';
import { scratch } from '../../fixtures/support.ts';

describe('a spec under mocha', () => {
  const { file, path } = scratch();
  const report = async (cwd: string, args: string[], env = {}) => {
    const { stdout, exitCode, all } = await mocha(cwd, args, { env });
    expect(stdout, all).to.match(/^\{/);
    return { ...JSON.parse(stdout), exitCode };
  };
  const listed = async (cwd: string, args: string[]) =>
    (await report(cwd, ['--dry-run', ...args])).tests
      .map(({ fullTitle, file }) => [fullTitle.split(' ')[0], basename(file)])
      .sort();

  it("is one test with its own file, for each of the catalogue's", async () => {
    const expected = (await loadCatalogue()).map(({ id }) => [id, `${id}.spec.ts`]).sort();
    expect(await listed(CHECKOUT, ['suites/**/*.spec.ts'])).to.eql(expected);
  });

  it('is picked by --grep, by its id or by a tag', async () => {
    const files = [file('a.ts', specText('first')), file('b.ts', specText('second', { fields: { tags: ['core'] } }))];
    expect(await listed(path(), [...SERIAL, ...files, '--grep', 'first'])).to.eql([['first', 'a.ts']]);
    expect(await listed(path(), [...SERIAL, ...files, '--grep', '@core'])).to.eql([['second', 'b.ts']]);
  });

  it('gives no pass when --grep picks nothing', async () => {
    file('a.ts', specText('first'));
    for (const mode of [SERIAL, PARALLEL]) {
      const { exitCode, stderr } = await mocha(path(), [...mode, 'a.ts', '--grep', 'frist']);
      expect(exitCode, stderr).to.equal(3);
      expect(stderr).to.include('Nothing was judged: no test ran');
    }
  });

  it('is no test where a test imports it, or makes one', async () => {
    file('a.ts', specText('imported'));
    const own = specText('made').replace('export default', 'const made =');
    file('b.ts', `import imported from './a.ts';\n${own}\nit('uses', () => void [imported, made]);`);
    expect(await listed(path(), [...SERIAL, 'b.ts'])).to.eql([['uses', 'b.ts']]);
  });

  it('is a test although an earlier file of the same worker has imported it', async () => {
    const ids = ['a', 'b', 'c'];
    for (const id of ids) file(`${id}.ts`, `${id === 'c' ? '' : "import './c.ts';"}\n${specText(id)}`);
    expect(await listed(path(), [...PARALLEL, 'a.ts', 'b.ts', 'c.ts'])).to.eql(ids.map((id) => [id, `${id}.ts`]));
  });

  it('fails, before any cluster starts, on what podproof run refuses and on a misspelt variable', async () => {
    const flawed = [
      [specText('a').replace('export default', 'void'), /has no spec/],
      [specText('b', { fields: { apionly: true } }), /Unrecognized key: "apionly"/],
      [specText('slow-deletion'), /is taken by the catalogue/],
      [specText('twin'), /no variable PODPROOF_KUBLET. Did you mean PODPROOF_KUBELET\?/],
      [specText('twin'), /is taken by 3.ts/],
    ] as const;
    const files = flawed.map(([text], index) => file(`${index}.ts`, text));
    const { failures, exitCode } = await report(path(), [...SERIAL, ...files], { PODPROOF_KUBLET: '1.30.3' });
    expect(exitCode).to.equal(flawed.length);
    flawed.forEach(([, words], index) => expect(failures[index].err.message).to.match(words));
  });

  it("fails if it ends the engine's process with code 0, and prints nothing into the report", async () => {
    // Only the engine's process has a channel to its parent.
    file('a.ts', `${specText('quits')}\nif (process.send) { console.log('noise'); process.exit(0); }`);
    const { failures, exitCode } = await report(path(), [...SERIAL, 'a.ts']);
    expect(exitCode).to.equal(1);
    expect(failures[0].err.stack).to.include('a.ts:1:1');
    expect(failures[0].err.message).to.match(/exited with code 0|process\.exit/);
  });
});
