import { getEventListeners } from 'node:events';
import { expect } from 'chai';
import { inventoryShows, nodeCondition } from '../../../lib/recording/moments/node-moments.ts';
import { Inconclusive } from '../../../lib/errors.ts';
import { MAX_ENTRIES, Recording } from '../../../lib/recording/recording.ts';
import { awaitMoment } from '../../../lib/node/testbed.ts';
import { inventory, load, ready } from '../../fixtures/entries.ts';
import { rejection } from '../../fixtures/support.ts';

const HOUR = 3_600_000;
const nodeReady = (since = 0) => nodeCondition('Ready', 'True', since);

describe('Recording', () => {
  let recording;
  beforeEach(() => void (recording = new Recording()));
  afterEach(() => recording.end(new Error('The test is over.')));

  it('stamps an entry with its own clock, unless it is given a time', () => {
    const before = recording.now();
    recording.add({ kind: 'start', service: 'etcd' });
    recording.add({ kind: 'start', service: 'kubelet' }, 77);
    expect(recording.entries[0].t).to.be.within(before, recording.now());
    expect(recording.entries[1]).to.deep.equal({ t: 77, kind: 'start', service: 'kubelet' });
  });

  it('tells a subscriber of each entry until it unsubscribes', () => {
    const heard = [];
    const unsubscribe = recording.subscribe(({ t }) => heard.push(t));
    recording.add(ready(1));
    unsubscribe();
    recording.add(ready(2));
    expect(heard).to.deep.equal([1]);
  });

  it('keeps the first reason for its end, and takes nothing after it', () => {
    recording.end(new Error('first'));
    recording.end(new Error('second'));
    recording.add(ready(1));
    expect(recording.signal.reason.message).to.equal('first');
    expect(recording.entries).to.deep.equal([]);
  });

  it('ends as inconclusive at its limit', () => {
    for (let count = 0; count <= MAX_ENTRIES; count++) recording.add({ kind: 'start', service: 'kubelet' }, count);
    expect(recording.entries.length).to.equal(MAX_ENTRIES);
    expect(recording.signal.reason).to.be.instanceOf(Inconclusive);
  });

  describe('until', () => {
    it('gives a moment that has come already', async () => {
      recording.add(ready(7));
      expect(await recording.until(nodeReady(), 0)).to.equal(7);
    });

    it('wakes every waiter with the time of the entry, and leaves no listener', async () => {
      const waits = [recording.until(nodeReady(), HOUR), recording.until(nodeReady(10), HOUR)];
      for (const entry of [ready(5, 'False'), load(6, 1), ready(12)]) recording.add(entry);
      expect(await Promise.all(waits)).to.deep.equal([12, 12]);
      expect(getEventListeners(recording.signal, 'abort')).to.deep.equal([]);
    });

    it('gives undefined once its patience is over', async () => {
      expect(await recording.until(nodeReady(), 5)).to.equal(undefined);
    });

    it("counts its patience from the moment's `since`, not from the call", async () => {
      expect(await recording.until(nodeReady(-HOUR), HOUR)).to.equal(undefined);
    });

    it('rejects with the reason for the end, whether it waited or came after', async () => {
      const reason = new Inconclusive('etcd died');
      const waiting = recording.until(nodeReady(), HOUR);
      recording.end(reason);
      expect(await rejection(waiting)).to.equal(reason);
      expect(await rejection(recording.until(nodeReady(), HOUR))).to.equal(reason);
    });
  });

  describe('awaitMoment', () => {
    const noMounts = () => inventoryShows('no mounts', recording.now(), ({ mounts }) => mounts.length === 0);

    it('takes inventories until one shows the moment', async () => {
      const coming = [inventory(0, { mounts: ['/a'] }), inventory(0)];
      const node = { runtime: { inventory: async () => coming.shift().inventory } };
      const at = await awaitMoment({ node, recording }, noMounts(), HOUR);
      expect(recording.entries).to.have.length(2);
      expect(at).to.equal(recording.entries[1].t);
    });

    it('passes on the error of a runtime that cannot be read', async () => {
      const node = { runtime: { inventory: () => Promise.reject(new Error('no socket')) } };
      expect((await rejection(awaitMoment({ node, recording }, noMounts(), HOUR))).message).to.equal('no socket');
    });
  });
});
