import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { guideExample } from '../../fixtures/guide.ts';
import { scratch } from '../../fixtures/support.ts';

const BIN = fileURLToPath(new URL('../../../bin/podproof.js', import.meta.url));

describe("a user's own spec", () => {
  const { file, path } = scratch();
  // The flag is refused only once the specs have loaded, so no cluster starts.
  const load = async (text) => {
    file('my bug.ts', text);
    const { exitCode, stderr } = await execa(process.execPath, [BIN, 'run', 'my bug.ts', '--runtime', 'loaded'], {
      cwd: path(),
      reject: false,
    });
    expect(exitCode).to.equal(2);
    return stderr;
  };

  it('loads in a CommonJS project that has neither podproof nor chai, with a BOM, CRLF and a helper file', async () => {
    file('package.json', '{}');
    file('helper.ts', "export { expect } from 'chai';\nexport { RELIST } from 'podproof';");
    expect(
      await load(`\ufeffimport { RELIST as R } from './helper.ts';\nvoid R;\n${guideExample()}`.replaceAll('\n', '\r\n')),
    ).to.include('The runtime "loaded"');
  });

  for (const [flaw, from, to, words] of [
    ['a syntax error', 'async (', 'async ((', /my bug.ts cannot be loaded[^]*my bug.ts:\d+/],
    ['no default export', 'export default', 'void', /has no spec/],
    ['an id that is no name', "'my-bug'", "'../up'", /lower-case letters[^]*at id/],
    ["the catalogue's id", "'my-bug'", "'slow-deletion'", /is taken by the catalogue/],
    ['a misspelt field', 'tags: [],', 'tags: [], apionly: true,', /Unrecognized key: "apionly"/],
    ['a field of the wrong type', 'tags: [],', "tags: [], apiOnly: 'false',", /expected boolean[^]*apiOnly/],
    ['a proof of no check', "fails: 'phase", "fails: 'faze", /one of its checks/],
  ] as const) {
    it(`is refused with ${flaw}`, async () => void expect(await load(guideExample().replace(from, to))).to.match(words));
  }
});
