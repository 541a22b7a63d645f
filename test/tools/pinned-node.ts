// Prints the folder of a Node.js of the major version in clusters/programs.yaml, for .ci/run to put first on PATH.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import which from 'which';
import { PINS } from '../../lib/agent/programs/catalogue.ts';
import { openPrograms } from '../../lib/agent/programs/index.ts';

const programs = openPrograms();

/** conda-forge's build needs the libraries of its environment, so it cannot be an entry of the cache. */
async function fromCondaForge(major: number): Promise<string> {
  const prefix = join(programs.cacheDir, 'ci', `nodejs-${major}`);
  const args = ['create', '--yes', '--quiet', '-p', prefix, '-c', 'conda-forge', '--override-channels', `nodejs=${major}`];
  if (!existsSync(join(prefix, 'bin/node'))) await execa('micromamba', args, { stderr: 'inherit' });
  return join(prefix, 'bin');
}

console.log(
  (await which('micromamba', { nothrow: true }))
    ? await fromCondaForge(semver.major(PINS.node.version))
    : (await programs.install(await programs.resolve({ name: 'node' }))).binDir,
);
