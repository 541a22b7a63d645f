// How a native node starts each runtime.
import { delimiter, dirname } from 'node:path';
import { setProperty } from 'dot-prop';
import which from 'which';
import type { ResolvedAgent } from '../../agent/resolve.ts';
import { parseToml } from '../../agent/toml.ts';
import { UsageError } from '../../errors.ts';
import type { Ability } from '../../node/node.ts';
import { abilitiesWithShim } from '../../node/runtimes/containerd.ts';
import { criORegistries } from '../../node/runtimes/cri-o.ts';
import { DRIVERS } from '../../node/runtimes/drivers.ts';
import type { Table } from '../config/adaptation.ts';
import { CONTAINERD_CONFIG, hostsFor } from '../config/containerd-config.ts';
import { placesIn, shimIn } from '../config/containerd-layout.ts';
import { command } from '../own-control-plane.ts';
import { shippedText } from '../shipped.ts';
import { SYSTEM_PATH } from '../../host/private-files.ts';
import type { NativeAgent } from './native-agent.ts';

const DIR = '/run/podproof';

/** The programs that podproof does not fetch. */
const COMPANIONS: Record<string, string[] | undefined> = {
  'cri-o': ['conmon', 'pinns'],
  crun: ['crun'],
  runsc: ['runsc', 'containerd-shim-runsc-v1'],
};

const HANDLERS = {
  crun: { runtime_type: 'io.containerd.runc.v2', options: { BinaryName: 'crun' } },
  runsc: { runtime_type: 'io.containerd.runsc.v1' },
};

export async function requireCompanions({ runtime, config: { oci } = { profile: '' } }: ResolvedAgent): Promise<void> {
  if (oci && runtime.name !== 'containerd') throw new UsageError("The profile's runtime.oci is for containerd. Leave it out.");
  const path = [runtime.path && dirname(runtime.path), SYSTEM_PATH, process.env.PATH].filter(Boolean).join(delimiter);
  for (const name of COMPANIONS[oci ?? runtime.name] ?? []) {
    if (!(await which(name, { path, nothrow: true })))
      throw new UsageError(
        `podproof does not fetch ${name}, which ${oci ? 'the profile' : 'CRI-O'} needs. Install it, or put it on the PATH.`,
      );
  }
}

/** The provider's config.toml, for a profile that has none. */
export async function containerdBase({ config: { oci } = { profile: '' } }: NativeAgent): Promise<Table> {
  const base = parseToml(await shippedText('native/containerd.toml'));
  return oci ? setProperty(base, placesIn(base).handler, structuredClone(HANDLERS[oci])) : base;
}

export async function abilitiesOf(agent: NativeAgent): Promise<readonly Ability[]> {
  if (agent.runtime.name !== 'containerd') return DRIVERS[agent.runtime.name].abilities;
  return abilitiesWithShim(shimIn(agent.config?.containerd ?? (await containerdBase(agent))));
}

/** containerd's files are written with the rest of the node's configuration. */
export async function runtimeService(
  { name, path }: NativeAgent['runtime'],
  sandboxImage: string,
): Promise<{ command: string[]; files: Record<string, string> }> {
  if (name === 'containerd') return { command: command(path, { config: CONTAINERD_CONFIG }), files: {} };
  const wrapper = {
    [`${DIR}/edit-bundle.sh`]: await shippedText('edit-bundle.sh'),
    [`${DIR}/runc-without-oom-bonus`]: await shippedText('native/runc-without-oom-bonus.sh'),
  };
  if (name === 'docker') {
    const files = { ...wrapper, [`${DIR}/docker.json`]: await shippedText('native/docker.json') };
    return { command: command(path, { 'config-file': `${DIR}/docker.json` }), files };
  }
  return {
    command: command(path, { config: `${DIR}/crio.conf`, 'pause-image': sandboxImage, 'pause-command': '' }),
    files: {
      ...wrapper,
      ...criORegistries(hostsFor(sandboxImage)),
      [`${DIR}/crio.conf`]: await shippedText('native/cri-o.toml'),
      [`${DIR}/policy.json`]: JSON.stringify({ default: [{ type: 'insecureAcceptAnything' }] }),
    },
  };
}
