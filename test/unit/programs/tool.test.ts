import { expect } from 'chai';
import { execaNode } from 'execa';
import { runTool } from '../../../lib/agent/programs/tool.ts';
import { eventually, isRunning, rejection, scratch } from '../../fixtures/support.ts';

describe('runTool', () => {
  const { path, file, script, read } = scratch();
  const env = { PATH: process.env.PATH };
  // As apt does, it waits for a download that a child of its own makes.
  const stalling = () => script('stalling', 'sleep 120 &', `echo $$ $! > '${path('pids')}'`, 'wait');
  const started = () => eventually(() => read('pids').endsWith('\n'));
  const running = () => read('pids').split(' ').map(Number).filter(isRunning);

  it('passes arguments as they are, and gives the tool no input', async () => {
    const args = ['two words', '$HOME', '*', ''];
    const output = await runTool(script('a tool', 'cat', `printf '[%s]' "$@"`), args, { env });
    expect(output).to.equal('[two words][$HOME][*][]');
  });

  it('names a tool that fails, with what it said', async () => {
    const error = await rejection(runTool(script('failing', 'echo no room >&2', 'exit 4'), [], { env }));
    expect(error.message).to.equal('failing failed: no room');
  });

  it('ends the tool and its children when the run is interrupted', async () => {
    const interrupt = new AbortController();
    const failure = rejection(runTool(stalling(), [], { env, signal: interrupt.signal }));
    await started();
    expect(running()).to.have.length(2);
    interrupt.abort(new Error('interrupted'));
    await eventually(() => running().length === 0);
    expect((await failure).message).to.equal('interrupted');
  });

  it('ends the tool and its children when the run is killed', async () => {
    const source = `
      import { runTool } from '${new URL('../../../lib/agent/programs/tool.ts', import.meta.url)}';
      await runTool(process.argv[2], [], { env: process.env });`;
    const run = execaNode(file('run.mjs', source), [stalling()], { nodeOptions: ['--import', 'tsx'], reject: false });
    await started();
    expect(running()).to.have.length(2);
    run.kill('SIGKILL');
    expect((await run).signal).to.equal('SIGKILL');
    await eventually(() => running().length === 0);
  });
});
