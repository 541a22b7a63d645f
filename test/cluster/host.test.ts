import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { expect } from 'chai';
import { describeNative, podproof, referenceKubelet, scratchFolder, script } from './support.ts';

/** Each write gives a setting the value that it has, so a failure of this test changes nothing. */
const SETTINGS = ['/proc/sys/vm/swappiness', '/sys/kernel/mm/transparent_hugepage/khugepaged/defrag'].filter(existsSync);

describeNative("what a node's programs and scripts write", () => {
  const scratch = scratchFolder();

  it('never lands on the host, though the profile has no root', async () => {
    const name = basename(scratch.dir);
    const kept = join(scratch.dir, 'kept');
    const folders = ['/', '/etc', '/usr/local/bin', '/var', '/var/tmp', '/tmp', '/dev', '/dev/shm', homedir(), scratch.dir];
    const writing = (word) => [
      ...folders.map((folder) => `touch '${join(folder, `${name}.${word}`)}'`),
      `echo ${word} > '${kept}'`,
    ];
    writeFileSync(kept, "the user's");
    // It also writes when it is asked for its version and its flags.
    script(join(scratch.dir, 'kubelet'), ['set -e', ...writing('kubelet'), `exec '${await referenceKubelet()}' "$@"`]);
    script(join(scratch.dir, 'setup.sh'), [
      'set -e',
      ...writing('setup'),
      ...SETTINGS.map((file) => `value=$(cat ${file}); if echo "$value" > ${file}; then exit 11; fi`),
      '[ -z "$(find /dev -type b)" ] || exit 12',
      'if setpriv --dump | grep "bounding set.*sys_module"; then exit 13; fi',
      // What it writes and mounts does reach the node.
      'mkdir /own && mount -t tmpfs own /own && grep -q " /own " /proc/1/mountinfo',
      'echo 1 > /proc/sys/net/ipv4/ip_forward',
    ]);
    writeFileSync(join(scratch.dir, 'p.yaml'), 'kubelet: { path: kubelet }\nsetup: setup.sh');

    const flags = ['--provider', 'native', '--agent', 'p.yaml', '--reference', 'none'];
    const { exitCode, all } = await podproof(scratch.dir, ['run', 'deleted-pod-terminal-phase', ...flags]);
    expect(exitCode, all).to.equal(0);
    expect(folders.flatMap((folder) => readdirSync(folder).filter((each) => each.startsWith(`${name}.`)))).to.eql([]);
    expect(readFileSync(kept, 'utf8')).to.equal("the user's");
  });

  it("does not find the host's file where the real node is said to have none", async () => {
    const file = script(join(scratch.dir, 'runc'), ['exec runc "$@"']);
    writeFileSync(join(scratch.dir, 'setup.sh'), `[ ! -e '${file}' ] && exit 14`);
    writeFileSync(join(scratch.dir, 'p.yaml'), `absent: ['${file}']\nsetup: setup.sh`);
    const { all } = await podproof(scratch.dir, [
      'run',
      'slow-deletion',
      '--provider',
      'native',
      '--agent',
      'p.yaml',
      '--reference',
      'none',
    ]);
    expect(all).to.include('exit code 14');
    expect(existsSync(file)).to.equal(true);
  });
});
