import nodeAssert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { assert, expect } from 'chai';
import { Inconclusive } from '../../../lib/errors.ts';
import { podGone } from '../../../lib/recording/moments/pod-moments.ts';
import { checkerAt, DEADLINE, HOUR } from '../../fixtures/checker.ts';
import { gone, load } from '../../fixtures/entries.ts';
import { rejection } from '../../fixtures/support.ts';

const HERE = /test\/unit\/spec\/assertions\.test\.ts:\d+/;

/** Pod a went in time, and pod b is still there. */
const afterDeadline = () => checkerAt(20_000, gone(1000, 'a'), load(20_000, 1));
const goes = (name, deadline = DEADLINE) => expect(podGone(name, 0)).to.happenWithin(deadline);

async function resultOf(assertions, seen?) {
  const { checker } = afterDeadline();
  const held = await checker.check('kept', assertions, seen);
  expect(held).to.equal(checker.results[0].verdict === 'pass');
  return checker.results[0];
}

function swallow(action) {
  try {
    action();
  } catch {
    // As a careless spec would.
  }
}

describe('what a check asserts', () => {
  let unhandled: unknown[];
  const note = (reason) => unhandled.push(reason);
  beforeEach(() => {
    unhandled = [];
    process.on('unhandledRejection', note);
  });
  afterEach(async () => {
    await nextTurn();
    process.off('unhandledRejection', note);
    expect(unhandled).to.deep.equal([]);
  });

  const MISTAKES = [
    [() => false, 'asserts nothing'],
    [() => true, 'asserts nothing'],
    [() => {}, 'asserts nothing'],
    [async () => nextTurn(), 'asserts nothing'],
    [() => expect(1), 'asserts nothing'],
    [() => expect(1).to.equal, 'asserts nothing'],
    [() => ({ verdict: 'pass', seen: 'all is well' }), 'asserts nothing'],
    [() => expect([1]).to.be.an('array').that.includes, 'never called'],
    [() => expect(1).to.exist && false, 'returns false'],
    [true, 'needs a function'],
  ];
  for (const [mistake, problem] of MISTAKES) {
    it(`is an error that names the line, for ${mistake}`, async () => {
      const { checker } = checkerAt(0);
      expect((await rejection(checker.check('kept', mistake))).message)
        .to.match(HERE)
        .and.include(problem);
      expect(checker.results).to.deep.equal([]);
    });
  }

  it('gives the very line of the call', async () => {
    const { checker } = checkerAt(0);
    await checker.check('kept', () => expect('this line').to.exist);
    const { location } = checker.results[0];
    expect(location).to.match(new RegExp(`^${HERE.source}$`));
    expect(readFileSync(new URL(import.meta.url), 'utf8').split('\n')[location.split(':')[1] - 1]).to.include("'this line'");
  });

  it('passes assertions that hold and are not returned, in any style', async () => {
    expect(await resultOf(() => void expect(1, 'runs').to.equal(1))).to.include({ verdict: 'pass', seen: 'runs: 1' });
    expect((await resultOf(() => assert.equal(1, 1))).verdict).to.equal('pass');
    expect((await resultOf(() => expect({ a: 1, b: 2 }).not.to.include({ a: 1, b: 3 }))).verdict).to.equal('pass');
  });

  it("does not count another check's assertions", async () => {
    const { checker } = checkerAt(0);
    const empty = rejection(checker.check('kept', () => nextTurn()));
    await checker.check('deleted', () => expect(1).to.equal(1));
    expect((await empty).message).to.include('asserts nothing');
  });

  it("fails on node:assert's error, and on expect.fail", async () => {
    const { verdict, seen } = await resultOf(() => nodeAssert.equal(1, 2));
    expect(verdict).to.equal('fail');
    expect(seen).to.include('1 !== 2').and.not.include('\n');
    expect(await resultOf(() => expect.fail('It ran twice'))).to.include({ verdict: 'fail', seen: 'It ran twice' });
  });

  it('fails on a violation that the check caught, whatever holds after it', async () => {
    const result = await resultOf(() => {
      swallow(() => expect(1).to.equal(2));
      expect(1).to.equal(1);
    });
    expect(result).to.include({ verdict: 'fail', seen: 'expected 1 to equal 2' });
  });

  it('waits for a deadline that was neither returned nor awaited', async () => {
    const { checker, recording } = checkerAt(0);
    const held = checker.check('deleted', () => void goes('a', HOUR));
    await nextTurn();
    await nextTurn();
    expect(checker.results).to.deep.equal([]);
    recording.add(gone(1000, 'a'));
    expect(await held).to.equal(true);
  });

  it('fails if any one of several assertions does', async () => {
    const inTurn = async () => {
      await goes('a');
      await goes('b');
    };
    const mixes = [
      () => (void goes('b'), goes('a')),
      () => (void goes('b'), expect(1).to.equal(1)),
      () => (void goes('a'), expect(1).to.equal(2)),
      () => goes('b').catch(() => {}),
      () => ['a', 'b'].forEach(async (name) => await goes(name)),
      () => void inTurn(),
    ];
    for (const mix of mixes) expect((await resultOf(mix)).verdict, String(mix)).to.equal('fail');
  });

  it('keeps a violation that came before an error', async () => {
    const { checker } = afterDeadline();
    expect(await rejection(checker.check('deleted', () => goes('b').then(() => undefined.pod)))).to.be.instanceOf(TypeError);
    expect(checker.results[0].verdict).to.equal('fail');
  });

  it('judges nothing when the cluster is lost during a dropped deadline', async () => {
    const { checker, recording } = checkerAt(0);
    const held = checker.check('deleted', () => void goes('a', HOUR));
    recording.end(new Inconclusive('etcd died'));
    expect((await rejection(held)).message).to.equal('etcd died');
    expect(checker.results).to.deep.equal([]);
  });

  describe('settled', () => {
    it('waits for a check that the spec did not, and for one that it leads to', async () => {
      const { checker, recording } = checkerAt(0);
      void checker.check('deleted', () => goes('a', HOUR)).then(() => checker.check('kept', () => goes('a', HOUR)));
      setImmediate(() => recording.add(gone(1000, 'a')));
      await checker.settled();
      expect(checker.unrun).to.deep.equal([]);
    });

    it('throws the error of one that ended long before', async () => {
      const { checker } = checkerAt(0);
      void checker.check('kept', () => false);
      await nextTurn();
      expect((await rejection(checker.settled())).message).to.include('asserts nothing');
    });

    it('throws if a check asserted after it had ended', async () => {
      for (const late of [() => goes('b'), () => expect(1).to.equal(1)]) {
        const { checker } = afterDeadline();
        let dropped;
        await checker.check('kept', () => {
          dropped = nextTurn().then(late);
          expect(1).to.equal(1);
        });
        await dropped;
        expect((await rejection(checker.settled())).message).to.include('after it had ended');
      }
    });
  });

  describe("in the spec's own words", () => {
    const [holds, fails] = [() => expect(1).to.equal(1), () => expect(1).to.equal(2)];

    it('uses one text for either outcome, and ends it with one full stop', async () => {
      for (const assertion of [holds, fails])
        expect((await resultOf(assertion, 'It ran once.')).message).to.equal('Expected: The image is kept. Seen: It ran once.');
    });

    it('picks the text for the outcome, and joins a list of sentences', async () => {
      const seen = { pass: 'All stayed', fail: ['Pod a left.', 'Pod b left'] };
      expect((await resultOf(holds, seen)).seen).to.equal('All stayed');
      expect((await resultOf(fails, seen)).seen).to.equal('Pod a left. Pod b left');
    });

    it('calls a function once the assertions are made', async () => {
      let runs = 0;
      const counted = () => expect(++runs).to.equal(2);
      expect((await resultOf(counted, () => `Runs: ${runs}`)).seen).to.equal('Runs: 1');
    });

    it("falls back on chai's where there are none for the outcome", async () => {
      for (const seen of ['', { pass: 'All stayed' }, { pass: 'All stayed', fail: [] }])
        expect((await resultOf(fails, seen)).seen).to.equal('expected 1 to equal 2');
    });

    it("keeps a deadline's account after them", async () => {
      expect((await resultOf(() => goes('b'), 'The hook hung')).seen).to.match(/^The hook hung\. .*9 s/);
    });
  });
});
