import { parse, stringify } from 'yaml';
import { scaled, timeScale } from '../../time-scale.ts';
import { shippedText } from '../shipped.ts';

const KUBEADM_WAIT_SECONDS = 240;

export interface ClusterShape {
  allowsCgroupV1?: boolean;
  featureGates?: Record<string, boolean>;
  workers?: number;
}

/** The text of the file that kind makes a cluster from. */
export async function clusterConfig({ allowsCgroupV1, featureGates, workers = 1 }: ClusterShape): Promise<string> {
  const additions = [...(allowsCgroupV1 ? ['cgroup-v1'] : []), ...(timeScale() > 1 ? ['slow-machine'] : [])];
  const texts = await Promise.all(additions.map((name) => shippedText(`kind/${name}.yaml`)));
  const kubeadmConfigPatches = texts
    .flatMap((text) => (parse(text) as { kubeadmConfigPatches: string[] }).kubeadmConfigPatches)
    .map((patch) => patch.replaceAll('LIMIT', `${Math.ceil(scaled(KUBEADM_WAIT_SECONDS))}s`));
  const nodes = [{ role: 'control-plane' }, ...Array.from({ length: workers }, () => ({ role: 'worker' }))];
  const cluster = { ...(parse(await shippedText('kind/cluster.yaml')) as object), nodes, featureGates };
  return stringify(kubeadmConfigPatches.length > 0 ? { ...cluster, kubeadmConfigPatches } : cluster);
}
