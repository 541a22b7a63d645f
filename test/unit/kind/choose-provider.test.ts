import { expect } from 'chai';
import { chooseProvider } from '../../../lib/cli/choose-provider.ts';
import { UsageError } from '../../../lib/errors.ts';
import { DOCKER_INFO, rejection, standInMachine } from './stand-ins.ts';

describe('choosing a provider', () => {
  const { script } = standInMachine();
  const terminal = { signal: new AbortController().signal, progress: { onFetch() {}, update() {}, finish() {}, line() {} } };
  const engineAnswers = (info = {}) =>
    script('docker', `[ "$1" != info ] || echo '${JSON.stringify({ ...DOCKER_INFO, ...info })}'`);

  // A command that starts nothing asks no privilege for the native provider.
  async function choose(agents = [], asked = 'auto', needs = { startsNothing: true }) {
    const { provider, because } = await chooseProvider(terminal, { provider: asked }, { agents, ...needs });
    await provider.close();
    return `${provider.name}: ${because ?? ''}`;
  }

  it('takes kind where an engine answers, unless native is asked for', async () => {
    engineAnswers();
    expect([await choose(), await choose([], 'native')]).to.eql(['kind: ', 'native: ']);
  });

  it('says why not kind when the engine is missing, down or too small', async () => {
    expect(await choose()).to.match(/^native: .*no docker on the PATH/);
    script('docker', 'exit 1');
    expect(await choose()).to.match(/^native: No container engine answers/);
    engineAnswers({ MemTotal: 1024 ** 3 });
    expect(await choose()).to.match(/^native: .*1 GiB of memory/);
  });

  it('says why not kind when kind would refuse the engine', async () => {
    engineAnswers({ SecurityOptions: ['name=rootless'], CgroupVersion: '1' });
    expect(await choose()).to.match(/^native: kind runs on rootless Docker only with cgroup v2/);
  });

  it('says why not kind when the agent does not fit it', async () => {
    engineAnswers();
    expect(await choose([{ runtime: { name: 'docker' } }])).to.match(/^native: .*cannot run Docker/);
    expect(await choose([{ kubelet: { version: '1.18.20' } }])).to.match(/^native: kind cannot run kubelet 1\.18\.20/);
    expect(await choose([{ kubelet: { path: script('kubelet', 'exit 1') } }])).to.match(/^native: A wrapper script/);
  });

  it('does not fall back when kind or a node image was asked for', async () => {
    expect(await rejection(choose([], 'kind'), UsageError)).to.match(/^No container engine/);
    expect(await rejection(choose([{ nodeImage: 'mine:1' }]), UsageError)).to.match(/^No container engine/);
  });

  describe('for a user who is not root', () => {
    const { getuid } = process;
    beforeEach(() => void (process.getuid = () => 1000));
    afterEach(() => void (process.getuid = getuid));

    it('gives both reasons when neither can run', async () => {
      expect(await rejection(choose([], 'auto', {}), UsageError)).to.match(
        /\nkind: No container engine.*\nnative: The native provider needs/,
      );
    });

    it('stays with kind for a command that skips the agents it refuses', async () => {
      engineAnswers();
      expect(await choose([{ runtime: { name: 'docker' } }], 'auto', { skipsRefused: true })).to.equal('kind: ');
    });
  });
});
