import { setProperty } from 'dot-prop';
import type { NodeConfig } from '../../agent/agent.ts';
import { isTable, type Table, valueAt } from './adaptation.ts';
import { placesIn } from './containerd-config.ts';

/** The drivers that the user's files and flags choose. One that they leave to the provider is undefined. */
export function chosenDrivers({ kubelet, flags = [], containerd }: Partial<NodeConfig> = {}): {
  kubelet?: string;
  containerd?: string;
} {
  const flag = flags.findLast((each) => each.startsWith('--cgroup-driver='))?.split('=')[1];
  return {
    kubelet: flag ?? (kubelet && ((kubelet.cgroupDriver as string | undefined) || 'cgroupfs')),
    containerd: containerd && (valueAt(containerd, placesIn(containerd).systemdCgroup) === true ? 'systemd' : 'cgroupfs'),
  };
}

/** The two must agree, so the provider's configuration of one program follows the user's of the other. */
export function followDrivers(base: { kubelet: Table; containerd: Table }, user: NodeConfig | undefined): void {
  const chosen = chosenDrivers(user);
  if (chosen.containerd) base.kubelet.cgroupDriver = chosen.containerd;
  const { handler, systemdCgroup } = placesIn(base.containerd);
  if (chosen.kubelet && isTable(valueAt(base.containerd, handler)))
    setProperty(base.containerd, systemdCgroup, chosen.kubelet === 'systemd');
}
