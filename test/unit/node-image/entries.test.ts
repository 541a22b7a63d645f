import { Readable } from 'node:stream';
import { expect } from 'chai';
import fc from 'fast-check';
import { mergeIntoUsr } from '../../../lib/providers/kind/image/debian-root.ts';
import { contentOf, file, folder, link, pack, unpack } from '../../../lib/providers/kind/image/entries.ts';
import { all, failure } from './fixtures.ts';

describe("a node image's archives", () => {
  it('give back what was packed, long names included', async () => {
    const name = fc
      .array(fc.stringMatching(/^[a-z][a-z0-9 é-]{0,60}$/), { minLength: 1, maxLength: 6 })
      .map((parts) => parts.join('/'));
    const entry = fc.oneof(
      fc
        .tuple(name, fc.uint8Array({ maxLength: 2000 }), fc.nat(0o7777))
        .map(([path, bytes, mode]) => file(path, Buffer.from(bytes), mode || 1)),
      name.map(folder),
      fc.tuple(name, name).map(([path, target]) => link(path, target)),
    );
    const essence = ({ name, type, mode, linkname, content }) => [
      name,
      type,
      mode,
      linkname ?? '',
      content?.toString('hex') ?? '',
    ];
    await fc.assert(
      fc.asyncProperty(fc.array(entry), async (entries) => {
        expect((await all(unpack(pack(entries)))).map(essence)).to.deep.equal(entries.map(essence as any));
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("lose the ./ of Debian's names and hard links", async () => {
    const entries = await all(unpack(pack([folder('./bin/'), { name: './bin/gunzip', type: 'link', linkname: './bin/gzip' }])));
    expect(entries.map(({ name }) => name)).to.deep.equal(['bin', 'bin/gunzip']);
    expect(entries[1].linkname).to.equal('bin/gzip');
  });

  it('fail when a file cannot be read, and do not just end early', async () => {
    async function* broken() {
      yield file('first', 'text');
      throw new Error('no second');
    }
    expect((await failure(contentOf(pack(broken())))).message).to.equal('no second');
  });

  it('fail when they were cut short', async () => {
    const whole = await contentOf(pack([file('big', Buffer.alloc(5000))]));
    expect((await failure(all(unpack(Readable.from([whole.subarray(0, 3000)]))))).message).to.match(/end of data/);
  });
});

describe("merging Debian's files into /usr", () => {
  it('moves the four folders and no others', () => {
    const names = ['bin/sh', 'sbin', 'lib64/ld.so', 'lib/systemd/systemd', 'libexec/x', 'var/lib/x', 'usr/bin/env'];
    expect(names.map((name) => mergeIntoUsr(file(name, ''))!.name)).to.deep.equal([
      'usr/bin/sh',
      'usr/sbin',
      'usr/lib64/ld.so',
      'usr/lib/systemd/systemd',
      'libexec/x',
      'var/lib/x',
      'usr/bin/env',
    ]);
  });

  it("moves a hard link's target too", () => {
    expect(mergeIntoUsr({ name: 'bin/gunzip', type: 'link', linkname: 'bin/gzip' })).to.include({ linkname: 'usr/bin/gzip' });
  });

  it('drops a link that would point at itself', () => {
    expect(mergeIntoUsr(link('usr/bin/ip', '/bin/ip'))).to.equal(undefined);
    expect(mergeIntoUsr(link('bin/ip', '../usr/bin/ip'))).to.equal(undefined);
    expect(mergeIntoUsr(link('sbin/ip', '/bin/ip'))).to.include({ name: 'usr/sbin/ip', linkname: '/bin/ip' });
  });
});
