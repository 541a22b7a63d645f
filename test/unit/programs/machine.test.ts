import { execFileSync } from 'node:child_process';
import { copyFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { executablesOf, HOST_ARCHITECTURE } from '../../../lib/agent/programs/catalogue.ts';
import { script, usageError, useWorld, writeProgram } from './fixtures.ts';

describe("the machine's own programs", () => {
  const world = useWorld();
  const fetch = (name, version?) => world.fetch(name, version, { architecture: HOST_ARCHITECTURE });
  const provide = (name, says) =>
    executablesOf(name).forEach((program) => writeProgram(join(world.env.PATH, program), script(says)));

  before(function () {
    if (process.platform !== 'linux') this.skip();
  });

  it('takes any iptables when no version is named, and notices an upgrade', async () => {
    provide('iptables', 'iptables v1.8.7 (nf_tables)');
    const installed = await fetch('iptables');
    expect(installed).to.include({ version: '1.8.7', source: 'machine' });
    expect(execFileSync(join(installed.binDir, 'ip6tables-save')).toString()).to.include('v1.8.7');
    expect(await fetch('iptables')).to.eql(installed);
    expect(await usageError(fetch('iptables', '1.8.9'))).to.include('nearest versions that are: 1.8.7');
    provide('iptables', 'iptables v1.8.10 (nf_tables)');
    expect((await fetch('iptables')).version).to.equal('1.8.10');
  });

  it('takes Docker only of the line asked for', async () => {
    provide('docker', 'Docker version 28.2.2, build 0');
    expect(await usageError(fetch('docker'))).to.include('nearest versions that are: 28.2.2');
    expect((await fetch('docker', '28.2')).source).to.equal('machine');
    expect(await usageError(fetch('docker'))).to.include('docker 20.10');
  });

  it('says what to install when busybox is missing or not static', async () => {
    expect(await usageError(fetch('busybox'))).to.include('busybox is not on PATH: install busybox-static');
    provide('busybox', 'BusyBox v1.36.1');
    expect(await usageError(fetch('busybox'))).to.include('is not static: install busybox-static');
  });

  it('offers nothing for another architecture', async () => {
    provide('iptables', 'iptables v1.8.7');
    const architecture = HOST_ARCHITECTURE === 'amd64' ? 'arm64' : 'amd64';
    expect(await usageError(world.fetch('iptables', undefined, { architecture }))).to.include(`is not linux-${architecture}`);
  });
});

describe('the iptables wrapper', () => {
  const world = useWorld();

  it('finds its libraries beside itself, through a link too', () => {
    const [bin, lib] = [join(world.dir, 'a b/bin'), join(world.dir, 'a b/lib')];
    writeProgram(join(lib, 'xtables-nft-multi'), '#!/bin/sh\nprintf "%s\\n" "$XTABLES_LIBDIR" "$@"\n');
    writeProgram(join(bin, 'iptables-save'), '');
    copyFileSync(new URL('../../../lib/agent/programs/iptables.sh', import.meta.url), join(bin, 'iptables-save'));
    symlinkSync(join(bin, 'iptables-save'), join(world.dir, 'link'));
    for (const path of [join(bin, 'iptables-save'), join(world.dir, 'link')]) {
      const [extensions, ...args] = execFileSync('sh', [path, '-t', 'two words']).toString().trim().split('\n');
      expect(extensions).to.match(/a b\/bin\/\.\.\/lib\/xtables$/);
      expect(args).to.eql(['iptables-save', '-t', 'two words']);
    }
  });
});
