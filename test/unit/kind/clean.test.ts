import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { clean } from '../../../lib/cli/commands/clean.ts';
import { StateFolder } from '../../../lib/providers/state.ts';
import { DOCKER_INFO, PODMAN_INFO, standInMachine } from './stand-ins.ts';

describe('cleaning up a cluster that was kept on Podman, where a run would now use Docker', () => {
  const { script, path } = standInMachine();

  async function cleanUp(): Promise<string> {
    script('docker', `[ "$1" != info ] || echo '${JSON.stringify(DOCKER_INFO)}'`);
    const state = await StateFolder.create('kind');
    await state.note({ engine: 'podman', kept: true });
    const { log } = console;
    let printed = '';
    console.log = (line: string): void => void (printed += line);
    await clean().finally(() => (console.log = log));
    expect(existsSync(state.dir)).to.be.false;
    return printed;
  }

  it('looks in Podman too', async () => {
    const answers = `case $* in info*) echo '${JSON.stringify(PODMAN_INFO)}' ;; *json) echo [] ;; esac`;
    script('podman', `echo "$*" >> '${path('commands')}'\n${answers}`);
    expect(await cleanUp()).to.not.include('may remain');
    expect(readFileSync(path('commands'), 'utf8')).to.include('network ls --filter label=io.podproof.host=');
  });

  it('says that nodes may remain if Podman is down', async () => {
    script('podman', 'exit 125');
    expect(await cleanUp()).to.include('kind nodes may remain');
  });
});
