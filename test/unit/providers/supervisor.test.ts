import { expect } from 'chai';
import { supervise } from '../../../lib/node/outpost/supervisor.ts';
import { eventually, isRunning, scratch } from '../../fixtures/support.ts';

const UP = ['echo up', 'exec sleep 300'];

describe('supervise', () => {
  let service, story;
  // Registered before the folder's own hook, so that nothing still runs when it is removed.
  afterEach(() => service.stop('SIGKILL'));
  const { path, script, read } = scratch();

  function supervised(...command) {
    const told = (story = []);
    service = supervise('kubelet', { command, log: path('log') }, ({ kind, asked, status }) => {
      told.push(kind === 'start' ? 'start' : `${asked ? 'asked' : 'unasked'} ${status}`);
    });
    return service.start();
  }

  const logged = (text) => eventually(() => read('log').includes(text));

  it('restarts a program that exits unasked, and keeps the output of both runs', async () => {
    const crashOnce = `test -e "$1" || { touch "$1"; echo dying >&2; exit 3; }`;
    await supervised(script('kubelet', crashOnce, ...UP), path('has crashed'));
    await logged('up');
    expect(story).to.deep.equal(['start', 'unasked exit code 3', 'start']);
    expect(read('log')).to.equal('dying\nup\n');
  });

  it('records a stop and a kill as asked, and starts again only when told', async () => {
    await supervised(script('kubelet', ...UP));
    await service.start();
    await service.stop('SIGTERM');
    await service.stop('SIGTERM');
    expect(story).to.deep.equal(['start', 'asked SIGTERM']);
    await service.start();
    await service.stop('SIGKILL');
    expect(story).to.deep.equal(['start', 'asked SIGTERM', 'start', 'asked SIGKILL']);
  });

  it('drops the pending restart of a crashed program that is stopped', async () => {
    await supervised(script('kubelet', 'exit 1'));
    await eventually(() => story.length >= 2);
    await service.stop('SIGTERM');
    const stopped = [...story];
    // Another supervisor's restart is due after this one's would have been.
    let starts = 0;
    const later = supervise(
      'runtime',
      { command: [path('kubelet')], log: path('log') },
      ({ kind }) => (starts += Number(kind === 'start')),
    );
    await later.start();
    await eventually(() => starts >= 2);
    await later.stop('SIGKILL');
    expect(story).to.deep.equal(stopped);
  });

  it('logs why a program could not be started', async () => {
    await supervised(path('missing'));
    await eventually(() => story.length >= 2);
    expect(story[1]).to.match(/^unasked .*ENOENT/);
    expect(read('log')).to.include(`${path('missing')} ENOENT`);
  });

  it('never runs two at once when it is started while it stops', async () => {
    await supervised(script('kubelet', ...UP));
    await Promise.all([service.stop('SIGTERM'), service.start()]);
    expect(story).to.deep.equal(['start', 'asked SIGTERM', 'start']);
  });

  it('kills a program that ignores a stop when it is told to', async () => {
    await supervised(script('kubelet', "trap '' TERM", ...UP));
    await logged('up');
    await Promise.all([service.stop('SIGTERM'), service.stop('SIGKILL')]);
    expect(story).to.deep.equal(['start', 'asked SIGKILL']);
  });

  it("signals a wrapper's child too, and lets it finish shutting down", async () => {
    const program = script('kubelet', "trap 'sleep 0.1; echo shut down; exit' TERM", 'echo up', 'while :; do sleep 0.05; done');
    await supervised(script('wrapper', `'${program}'`, 'echo not reached'));
    await logged('up');
    await service.stop('SIGTERM');
    expect(read('log')).to.include('shut down').and.not.include('not reached');
    expect(story).to.deep.equal(['start', 'asked SIGTERM']);
  });

  it('leaves no child of a wrapper that died', async () => {
    await supervised(script('wrapper', 'sleep 300 &', 'echo $!', 'exit 1'));
    await eventually(() => story.length >= 2);
    const child = parseInt(read('log'));
    expect(child).to.be.above(1);
    await eventually(() => !isRunning(child));
  });
});
