import { expect } from 'chai';
import { fileGone, nothingMountedIn } from '../../../lib/recording/moments/node-moments.ts';
import { firstEntry, timedFrom, timeOf } from '../../../lib/recording/moments/moment.ts';
import { inventory } from '../../fixtures/entries.ts';

describe("moments on the node's files", () => {
  it('take a file for gone only by a look at that path since they began', () => {
    const look = (t, path, found?) => ({ t, kind: 'file', path, found });
    const looks = [look(1, '/a'), look(6, '/b'), look(7, '/a', { mode: 0, size: 0 })];
    expect([timeOf(fileGone('/a', 5), looks), timeOf(fileGone('/a', 5), [...looks, look(8, '/a')])]).to.eql([undefined, 8]);
  });

  it('see a mount on a folder or within it, and not one beside it', () => {
    const unmountedAt = (path) => timeOf(nothingMountedIn('/pods/a', 0), [inventory(1, { mounts: [path] })]);
    expect(['/pods/a', '/pods/a/volume', '/pods/ab'].map(unmountedAt)).to.eql([undefined, undefined, 1]);
  });
});

describe('a moment that is timed from later on', () => {
  const moment = timedFrom(
    10,
    firstEntry('it is there', 0, (entry) => entry.kind === 'file' && entry.path === '/a'),
  );
  const look = (t: number, path: string) => ({ t, kind: 'file' as const, path });

  it('has come if its entry bears an earlier time, and arrives afterwards', () => {
    expect(timeOf(moment, [look(12, '/b'), look(8, '/a')])).to.equal(10);
  });

  it('otherwise comes when it does', () => {
    expect([timeOf(moment, [look(12, '/b')]), timeOf(moment, [look(12, '/b'), look(15, '/a')])]).to.eql([undefined, 15]);
  });
});
