import { UsageError } from '../errors.ts';
import type { LiveNode } from '../providers/existing/cluster.ts';
import { isSelector } from '../providers/existing/nodes.ts';
import type { RunOptions } from './options.ts';
import { flagsGiven } from './flags-given.ts';

/** The node that `--provider existing` is to run on, or undefined under another provider. */
export function liveNodeFrom(options: Partial<RunOptions>): LiveNode | undefined {
  const given = (...names: (keyof RunOptions)[]): string => flagsGiven(options, ...names);
  const { provider, kubeconfig, context, node, image, reference = 'none' } = options;
  if (provider !== 'existing') {
    const stray = given('kubeconfig', 'context', 'node', 'image');
    if (stray) throw new UsageError(`${stray}: that is for a cluster of your own. Add --provider existing.`);
    return undefined;
  }
  const stray = given('kubelet', 'runtime', 'agent', 'nodeImage', 'keep', 'privateEngine', 'buildImages');
  if (stray || reference !== 'none')
    throw new UsageError(`--provider existing judges the node as it is, with no reference. Leave out ${stray || '--reference'}.`);
  if (!kubeconfig || !node || !image)
    throw new UsageError(
      '--provider existing needs --kubeconfig FILE, --node NAME, and --image with a busybox that the node can pull.',
    );
  const oneRunOnly = given('shard', 'rerunFailed');
  if (isSelector(node) && oneRunOnly)
    throw new UsageError(`${oneRunOnly} takes one node. Give --node a name, and not a selector.`);
  return { kubeconfig, context, node, image };
}
