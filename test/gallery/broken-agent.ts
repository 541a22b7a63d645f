import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openPrograms } from '../../lib/agent/programs/index.ts';
import { bundleForNode } from '../../lib/node/outpost/bundle.ts';
import { referenceKubelet, script } from '../cluster/support.ts';
import { type Defect, KUBELET_DEFECTS, REAL_RUNTIME_SOCKET, type Settings } from './wrapper/settings.ts';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export const serviceWith = (defect: Defect) => (KUBELET_DEFECTS.some((each) => each === defect) ? 'kubelet' : 'runtime');

/** Writes a wrapper round the reference's kubelet or containerd into `dir`, and gives the flags that make podproof judge it. */
export async function writeBrokenAgent(dir: string, choices: Omit<Settings, 'program' | 'proto'>): Promise<string[]> {
  const service = serviceWith(choices.defect);
  const program = service === 'kubelet' ? await referenceKubelet() : await containerdWithCtrIn(dir);
  const settings: Settings = { ...choices, program, proto: readFileSync(here('../../lib/node/cri/cri.proto'), 'utf8') };
  const bundle = join(dir, 'wrapper.cjs');
  writeFileSync(join(dir, 'settings.json'), JSON.stringify(settings));
  writeFileSync(bundle, await bundleForNode(here(`wrapper/${service}.ts`)));
  return [`--${service}`, script(join(dir, `wrapped-${service}`), [`exec '${process.execPath}' '${bundle}' "$@"`])];
}

/** podproof uses the ctr that lies beside a user's containerd. This one goes past the wrapper, which relays only the CRI. */
async function containerdWithCtrIn(dir: string): Promise<string> {
  const programs = openPrograms();
  const { binDir } = await programs.install(await programs.resolve({ name: 'containerd' }));
  script(join(dir, 'ctr'), [`exec '${join(binDir, 'ctr')}' --address ${REAL_RUNTIME_SOCKET} "$@"`]);
  return join(binDir, 'containerd');
}
