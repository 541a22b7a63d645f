import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { range } from 'd3-array';
import { NodeLimit } from '../../../lib/runner/node-limit.ts';

describe("the limit on a search's nodes", () => {
  let stop, load, nodeLimit, ends;

  /** Asks for six nodes of four at most, on two cores. */
  function ask(slowdown) {
    [stop, load, ends] = [new AbortController(), { slowdown, readings: 0 }, []];
    nodeLimit = new NodeLimit(
      { least: 2, most: 4, bearable: 2, spacingMs: 0, slowdown: () => (load.readings++, load.slowdown) },
      stop.signal,
    );
    range(6).forEach(() => void nodeLimit.inTurn(() => new Promise((end) => ends.push(end))));
  }
  async function until(holds) {
    while (!holds()) await sleep(1);
  }
  afterEach(() => stop.abort());

  it('stops at its limit on an idle machine, and lets the next in when one ends', async () => {
    ask(1);
    await until(() => ends.length >= 4);
    await sleep(20);
    expect([nodeLimit.running, nodeLimit.hasRoom]).to.eql([4, false]);
    ends[0]();
    await until(() => ends.length === 5);
    expect(nodeLimit.running).to.equal(4);
  });

  it('starts one for each core on a busy machine, and more when the load falls', async () => {
    ask(5);
    await until(() => load.readings > 5);
    expect([nodeLimit.running, nodeLimit.hasRoom]).to.eql([2, false]);
    load.slowdown = 1;
    await until(() => nodeLimit.running === 4);
  });

  it('keeps none waiting for the load once the search is interrupted', async () => {
    ask(5);
    await until(() => load.readings > 5);
    expect(nodeLimit.running).to.equal(2);
    stop.abort();
    await until(() => nodeLimit.running === 4);
  });
});
