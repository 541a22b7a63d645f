// A real systemd as a native node's init, for the systemd cgroup driver. clusters/native/systemd.sh starts it.
import { existsSync } from 'node:fs';
import { UsageError } from '../../errors.ts';
import { untilSetUp } from '../../node/set-up.ts';
import type { Service } from '../../recording/entry.ts';
import type { Outpost } from '../../node/outpost/connect.ts';
import type { ServiceDefinition } from '../../node/outpost/supervisor.ts';
import { unitDropIns } from '../units.ts';
import { cgroupLayout } from './cgroups.ts';

const PLACES = ['/usr/lib/systemd/systemd', '/lib/systemd/systemd'];
const UNITS = '/run/podproof/units';
const BOOT_MS = 30_000;

export function systemdProgram(): string | undefined {
  return PLACES.find((path) => existsSync(path));
}

export async function requireSystemd(runtime: string): Promise<void> {
  const refuse = (why: string): never => {
    throw new UsageError(`The profile's cgroup driver is systemd, and ${why}`);
  };
  if (runtime !== 'containerd') refuse('podproof runs Docker and CRI-O only with cgroupfs. Choose containerd.');
  if (!systemdProgram()) refuse('this machine has no systemd program. Install the package systemd, or use --provider kind.');
  const { version, hierarchies } = await cgroupLayout();
  if (version === 1 && !hierarchies.includes('name=systemd'))
    refuse("this machine's cgroup v1 has no hierarchy for systemd. Use --provider kind.");
}

/** Makes each service a unit. A unit has none of the outpost's environment, so its command brings that. */
export async function defineUnits(
  outpost: Outpost,
  services: [Service, ServiceDefinition][],
  variables: string[],
  signal: AbortSignal,
): Promise<void> {
  for (const [path, text] of Object.entries(await unitDropIns(UNITS))) await outpost.writeFile(path, text, 0o644);
  for (const [service, { command, log }] of services) {
    const unit = service === 'runtime' ? 'containerd' : service;
    await outpost.link(log, `/var/log/podproof/${unit}.log`);
    await outpost.run(['touch', log]);
    await outpost.adopt(service, unit, ['env', ...variables, ...command]);
  }
  await untilSetUp('systemd', BOOT_MS, signal, () => outpost.run(['systemctl', 'daemon-reload']));
}
