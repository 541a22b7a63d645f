import { existsSync } from 'node:fs';
import prettyBytes from 'pretty-bytes';
import { cgroupText, diagnose, type Diagnosis, freeSpace, inotifyLimits } from '../diagnosis.ts';
import { type Engine, openEngine } from './engine.ts';
import { requireEngineMemory } from './provider.ts';

/** A node image, and the volumes of its two nodes. */
const ENGINE_DISK_BYTES = 4e9;

export async function diagnoseKind(): Promise<Diagnosis[]> {
  let engine: Engine | undefined;
  const answer = await diagnose('engine', 'missing', async () => {
    engine = await openEngine();
    return `Docker answers, with ${engine.cpus} cores of ${engine.architecture}`;
  });
  if (!engine)
    return [{ ...answer, text: `${answer.text}\nAs root on Linux, --provider kind --private-engine starts an engine instead.` }];

  const found = engine;
  const [dataRoot = '', security = ''] = (
    await found.docker(['info', '--format', '{{.DockerRootDir}}\n{{.SecurityOptions}}'])
  ).split('\n');
  const privilege = await diagnose('privilege', 'warning', () => {
    if (security.includes('rootless'))
      throw new Error('The engine is rootless, which podproof has not been tried on. Prefer one that runs as root.');
    return 'this user may use the engine';
  });
  const memory = await diagnose(
    'memory',
    'missing',
    () => (requireEngineMemory(found), prettyBytes(found.memoryBytes, { binary: true })),
  );
  // An engine in a VM, as on a Mac, has its disk and its kernel's limits there.
  const local = process.platform === 'linux' && existsSync(dataRoot);
  const ofItsHost = local
    ? [await freeSpace('disk', dataRoot, ENGINE_DISK_BYTES, 'Free some, as with docker system prune.'), await inotifyLimits()]
    : [];
  return [answer, privilege, { topic: 'cgroups', state: 'ok', text: cgroupText(found.cgroupVersion) }, memory, ...ofItsHost];
}
