import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import { ClusterPool } from '../../../lib/providers/cluster-pool.ts';
import { rejection, SEEDED } from '../../fixtures/support.ts';

function poolOf(nodesEach, spared = 1) {
  const pool = new ClusterPool(nodesEach, spared);
  const [made, removed] = [[], []];
  const take = (key) =>
    pool.take(key, async () => {
      const name = `${key}${made.length}`;
      made.push(name);
      return { name, remove: () => nextTurn().then(() => void removed.push(name)) };
    });
  const use = async (...keys) => {
    for (const slot of await Promise.all(keys.map(take))) await slot.release(true);
  };
  return { pool, take, use, made, removed };
}

describe('the pool of clusters', () => {
  it('fills one cluster before it makes another, also for rounds that ask at once', async () => {
    const slots = await Promise.all(['a', 'a', 'b', 'a'].map(poolOf(2).take));
    expect(slots.map(({ cluster, index }) => `${cluster.name}/${index}`)).to.eql(['a0/0', 'a0/1', 'b1/0', 'a2/0']);
  });

  it('spares the last one used when it makes room', async () => {
    const { take, use, removed } = poolOf(1);
    await use('a', 'b', 'c');
    await take('d');
    expect(removed).to.eql(['a0', 'b1']);
    expect(await take('c')).to.nested.include({ 'cluster.name': 'c2', reused: true });
  });

  it('gives out no more of a cluster that has failed, and removes it after its last round', async () => {
    const { take, removed } = poolOf(3);
    const [first, second] = await Promise.all([take('a'), take('a')]);
    await first.release(false);
    expect([(await take('a')).cluster.name, removed]).to.eql(['a1', []]);
    await second.release(true);
    expect(removed).to.eql(['a0']);
  });

  it('removes each once on closing, and none that is in use', async () => {
    const { pool, take, use, removed } = poolOf(1);
    await use('a', 'b', 'c');
    await take('b');
    await Promise.all([pool.close(), pool.close()]);
    expect(removed).to.eql(['a0', 'c2']);
  });

  it('finishes the other removals before it reports one that failed', async () => {
    const { pool, take, use, removed } = poolOf(1);
    const slot = await take('a');
    await use('b');
    slot.cluster.remove = () => Promise.reject(new Error('busy'));
    await slot.release(true);
    expect(await rejection(pool.close())).to.include({ message: 'busy' });
    expect(removed).to.eql(['b1']);
  });

  it('never gives one place to two rounds, and in the end has removed each cluster once', async () => {
    const step = fc.record({ key: fc.constantFrom('a', 'b', undefined), which: fc.nat(), sound: fc.boolean() });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 30 }), async (steps) => {
      const { pool, take, made, removed } = poolOf(2);
      const held = [];
      for (const { key, which, sound } of steps) {
        if (key) held.push(await take(key));
        else await held.splice(which % (held.length || 1), 1)[0]?.release(sound);
        expect(new Set(held.map(({ cluster, index }) => cluster.name + index)).size).to.equal(held.length);
        expect(held.filter(({ cluster }) => removed.includes(cluster.name))).to.eql([]);
      }
      for (const slot of held) await slot.release(true);
      await pool.close();
      expect(removed).to.have.members(made);
    });
    await fc.assert(property, SEEDED);
  });
});
