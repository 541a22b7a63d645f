import { expect } from 'chai';
import { chooseSpecs } from '../../../lib/cli/choose-specs.ts';
import { commaList, shard } from '../../../lib/cli/flags.ts';
import { rejection, scratch } from '../../fixtures/support.ts';
import { saveRun } from '../report/save-run.ts';
import { result, run } from '../verdict/examples.ts';

const ids = ({ specs }) => specs.map(({ id }) => id).sort();

describe('choosing specs', () => {
  const { path } = scratch();
  const verdicts = {
    'slow-deletion': 'fail',
    'pause-image-gc': 'inconclusive',
    'static-pod-readd': 'known',
    'prune-during-termination': 'pass',
  };
  const saved = () => saveRun(path('earlier'), run(Object.entries(verdicts).map(([spec, verdict]) => result(verdict, { spec }))));

  it('reruns what failed or was inconclusive, and accepts no skip of it', async () => {
    const choice = await chooseSpecs('run', [], { rerunFailed: await saved() });
    expect(ids(choice)).to.eql(['pause-image-gc', 'slow-deletion']);
    expect(choice.required).to.have.members(ids(choice));
  });

  it('reruns known failures under --strict, and heeds --skip', async () => {
    const choice = await chooseSpecs('run', [], { rerunFailed: await saved(), strict: true, skip: ['slow-deletion'] });
    expect(ids(choice)).to.eql(['pause-image-gc', 'static-pod-readd']);
  });

  it('refuses a folder with no results, or with those of the other command', async () => {
    expect((await rejection(chooseSpecs('run', [], { rerunFailed: path() }))).message).to.include(
      'results.json: it does not exist',
    );
    expect((await rejection(chooseSpecs('prove', [], { rerunFailed: await saved() }))).message).to.include(
      'results of podproof run',
    );
  });

  it('gives each shard its part of the specs, and requires only those', async () => {
    const shards = await Promise.all([1, 2].map((index) => chooseSpecs('run', ['core'], { shard: { index, count: 2 } })));
    expect(shards.flatMap(ids)).to.have.members(ids(await chooseSpecs('run', ['core'], {})));
    for (const each of shards) {
      expect(each.required).to.have.members(ids(each));
      expect(each.shard.plan).to.eql(shards.map(ids));
    }
  });
});

describe('values of flags', () => {
  it('reads a shard as I/N', () => {
    expect(shard('2/3')).to.eql({ index: 2, count: 3 });
    for (const text of ['0/3', '4/3', '1', '1/0', '1/2/3', '-1/2', '1.5/2', '']) expect(() => shard(text), text).to.throw('I/N');
  });

  it('reads a list with spaces, a last comma and repeats', () => {
    expect(commaList('1.30, v1.31.4,1.30,', ['1.29'])).to.eql(['1.29', '1.30', 'v1.31.4']);
    expect(() => commaList(' , ')).to.throw('one or more');
  });
});
