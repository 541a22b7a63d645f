import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { loadCatalogue } from '../../../lib/spec/catalogue/catalogue.ts';

const BIN = fileURLToPath(new URL('../../../bin/podproof.js', import.meta.url));

const REFUSALS = [
  ['run slow-deleton', 'no spec or tag "slow-deleton". Did you mean slow-deletion?'],
  ['run --runtime cri-o', 'The runtime "cri-o" is unknown. Give containerd@VERSION'],
  ['run --kubelet ./missing', 'missing does not exist'],
  ['run --kubelet ./plain', 'plain is not executable. Run chmod +x'],
  ['frobnicate', "unknown command 'frobnicate'"],
  ['run --bogus', "unknown option '--bogus'"],
  ['run --jobs 0', 'a whole number from 1 to 256'],
  ['run --shard 3/2', 'Give I/N, with I from 1 to N'],
  ['run --fail-on regression --reference none', 'Name one with --reference'],
  ['bisect core --from 1.20.1 --to 1.20.3', '"core" is a tag'],
  ['latency --pods 111', 'a whole number from 1 to 110'],
  ['latency --budget deletion.p95=10s', 'as in deletion.p99=10s'],
  ['latency --pods 2 --concurrency 3', 'is more than the 2 pods'],
  ['prove --jobs 1e3', 'a whole number from 1 to 256'],
];

describe('the command line', () => {
  let folder;
  const runs = new Map();

  // Each takes a second or two to load, so they run side by side.
  before(() => {
    folder = mkdtempSync(join(tmpdir(), 'podproof-cli-'));
    writeFileSync(join(folder, 'plain'), '');
    const env = { PODPROOF_MIRROR: 'http://127.0.0.1:9', PODPROOF_CACHE: join(folder, 'cache') };
    const limit = pLimit(availableParallelism());
    for (const line of ['list --json', 'run --git-bisect --bogus', ...REFUSALS.map(([line]) => line)]) {
      runs.set(
        line,
        limit(() => execa(process.execPath, [BIN, ...line.split(' ')], { cwd: folder, env, reject: false, stdin: 'ignore' })),
      );
    }
  });

  after(async () => {
    await Promise.all(runs.values());
    rmSync(folder, { recursive: true });
  });

  it('lists the catalogue as JSON, from any folder', async () => {
    const { exitCode, stdout, stderr } = await runs.get('list --json');
    expect({ exitCode, stderr }).to.deep.equal({ exitCode: 0, stderr: '' });
    const listed = JSON.parse(stdout);
    const specs = await loadCatalogue();
    expect(listed).to.have.length(specs.length);
    specs.forEach(({ id, title, tags, upstream, proof: { affected, fixed } }, index) => {
      expect(listed[index]).to.deep.include({ id, title, tags, upstream });
      expect(listed[index].proof).to.deep.include({ affected, fixed });
    });
  });

  it('stops git bisect at bad usage, which exit 2 would pass for a bad commit', async () => {
    expect((await runs.get('run --git-bisect --bogus')).exitCode).to.equal(128);
  });

  for (const [line, words] of REFUSALS) {
    it(`refuses \`${line}\` with one message and exit 2, and writes nothing`, async () => {
      const { exitCode, stdout, stderr } = await runs.get(line);
      expect({ exitCode, stdout }).to.deep.equal({ exitCode: 2, stdout: '' });
      expect(stderr)
        .to.include(words)
        .and.match(/^(podproof|error): .*(\nAdd --help to see the usage\.)?$/);
      expect(readdirSync(folder)).to.deep.equal(['plain']);
    });
  }
});
