import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { usageError, useWorld } from './fixtures.ts';

/** An ELF header and one program header, which loads a segment (1) or names a loader (3). */
function elf(segmentType) {
  const file = Buffer.alloc(120);
  file.write('\x7fELF\x02\x01', 'latin1');
  file.writeBigUInt64LE(64n, 32);
  file.writeUInt16LE(56, 54);
  file.writeUInt16LE(1, 56);
  file.writeUInt32LE(segmentType, 64);
  return file;
}

function engine({ content = elf(1), failing = '' } = {}) {
  const calls: string[][] = [];
  const containers = new Set();
  async function docker(args) {
    calls.push(args);
    if (args[0] === failing) throw new Error(`${failing} went wrong`);
    if (args[0] === 'create') containers.add(args[args.indexOf('--name') + 1]);
    else if (!containers.has(args[1].split(':')[0])) throw new Error('No such container');
    if (args[0] === 'cp') writeFileSync(args[2], content);
    if (args[0] === 'rm') containers.delete(args[1]);
    return '';
  }
  return { docker, calls, containers };
}

describe('busybox from its image', () => {
  const world = useWorld();

  it('copies it out of a container of its own, and then needs no engine', async () => {
    const { docker, calls, containers } = engine();
    const installed = await world.fetch('busybox', undefined, { docker, architecture: 'arm64' });
    expect(installed.source).to.equal('image');
    expect(readFileSync(join(installed.binDir, 'busybox'))).to.eql(elf(1));
    expect(calls.map(([verb]) => verb)).to.eql(['create', 'cp', 'rm']);
    expect(calls[0].slice(-3)).to.eql(['--platform', 'linux/arm64', `docker.io/library/busybox:${installed.version}-musl`]);
    expect(containers).to.be.empty;
    expect(await world.fetch('busybox', undefined, { architecture: 'arm64' })).to.eql(installed);
  });

  for (const failing of ['create', 'cp']) {
    it(`tells the engine's complaint when ${failing} fails, and leaves no container`, async () => {
      const { docker, containers } = engine({ failing });
      expect(await usageError(world.fetch('busybox', undefined, { docker }))).to.include(`${failing} went wrong`);
      expect(containers).to.be.empty;
    });
  }

  it('refuses a program that needs a loader', async () => {
    expect(await usageError(world.fetch('busybox', undefined, engine({ content: elf(3) })))).to.include(
      'is not a static program',
    );
  });

  it('does not stand in for another version that is named', async () => {
    const { docker, calls } = engine();
    expect(await usageError(world.fetch('busybox', '1.30', { docker }))).to.include('the official image does not have it');
    expect(calls).to.be.empty;
  });
});
