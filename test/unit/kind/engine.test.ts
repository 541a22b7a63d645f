import { expect } from 'chai';
import { UsageError } from '../../../lib/errors.ts';
import { openEngine } from '../../../lib/providers/kind/engine.ts';
import { DOCKER_INFO, HANG, rejection, standInMachine } from './stand-ins.ts';

describe('opening a container engine', () => {
  const { script } = standInMachine();
  const answering = (info, otherwise = '') =>
    script('docker', `if [ "$1" = info ]; then echo '${JSON.stringify(info)}'; exit; fi\n${otherwise}`);
  const refusal = (limitMs?: number) => rejection(openEngine({}, limitMs), UsageError);

  it('reads what the engine runs on', async () => {
    answering({ ...DOCKER_INFO, Architecture: 'aarch64' });
    expect(await openEngine()).to.include({
      architecture: 'arm64',
      cgroupVersion: 2,
      cpus: 4,
      memoryBytes: DOCKER_INFO.MemTotal,
    });
    answering({ ...DOCKER_INFO, CgroupVersion: undefined });
    expect(await openEngine()).to.include({ architecture: 'amd64', cgroupVersion: 1 });
  });

  it('says that there is no docker', async () => {
    expect(await refusal()).to.include('no docker on the PATH');
  });

  it('quotes the client when the daemon is down, whichever way the client says so', async () => {
    script('docker', 'echo "Cannot connect to the daemon" >&2; exit 1');
    expect(await refusal()).to.match(/"docker info".*\nCannot connect to the daemon$/);
    answering({ OSType: '', ServerErrors: ['permission denied'] });
    expect(await refusal()).to.match(/"docker info".*\npermission denied$/);
  });

  it('gives up on an engine that hangs, behind a wrapper script too', async () => {
    script('docker', HANG);
    expect(await refusal(200)).to.include('hangs: "docker info" gave no answer in 0.2 s');
  });

  it('refuses another program under the name of docker', async () => {
    answering({ host: { arch: 'amd64' } });
    expect(await refusal()).to.include('is not Docker');
    script('docker', 'echo usage: docker');
    expect(await refusal())
      .to.include('is not Docker')
      .and.include('usage: docker');
  });

  it('refuses an engine that kind has no images for', async () => {
    answering({ ...DOCKER_INFO, OSType: 'windows' });
    expect(await refusal()).to.include('windows on x86_64');
    answering({ ...DOCKER_INFO, Architecture: 's390x' });
    expect(await refusal()).to.include('linux on s390x');
  });

  it("gives commands the engine's environment, and their words as they are", async () => {
    answering(DOCKER_INFO, 'echo "$WHICH_ENGINE|$2"');
    const engine = await openEngine({ WHICH_ENGINE: 'private' });
    expect(await engine.docker(['exec', 'a $b; c'])).to.equal('private|a $b; c');
  });

  it('names a command that fails, with its output', async () => {
    answering(DOCKER_INFO, 'echo "No such container" >&2; exit 1');
    expect(await rejection((await openEngine()).docker(['start', 'gone'])))
      .to.include('docker start gone')
      .and.include('No such container');
  });

  it('gives up on a later command that hangs', async () => {
    answering(DOCKER_INFO, HANG);
    expect(await rejection((await openEngine()).docker(['ps'], { timeout: 200 }))).to.match(/timed out.*docker ps/);
  });
});
