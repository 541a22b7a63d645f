import type { Agent } from '../agent/agent.ts';
import { UsageError } from '../errors.ts';
import { shellCommand } from '../providers/inspect/shell-command.ts';
import type { LiveNode } from '../providers/existing/cluster.ts';
import { isSelector } from '../providers/existing/nodes.ts';

export interface MachineOptions {
  ssh?: string;
  exec?: string;
  local?: boolean;
  disposable?: boolean;
}

/** The command that gives a shell on the machine that the flags name, if they name one. */
export function machineCommand({ ssh, exec, local }: MachineOptions): string[] | undefined {
  const ways = [ssh, exec, local].filter((way) => way !== undefined);
  if (ways.length > 1) throw new UsageError('Give only one of --ssh, --exec and --local.');
  // An unset variable in a workflow must not come to mean this machine.
  if (ssh?.trim() === '') throw new UsageError('--ssh is empty. Give it a destination, such as root@10.0.0.5.');
  return ways.length === 0 ? undefined : shellCommand({ ssh, exec });
}

/** The agent of `--provider machine`, or undefined under another provider. */
export function machineAgent(options: MachineOptions & { provider?: string }): Agent | undefined {
  if (options.provider !== 'machine') {
    const stray = flagsGiven(options, 'ssh', 'exec', 'local', 'disposable');
    if (stray) throw new UsageError(`${stray}: that is for a booted machine. Add --provider machine.`);
    return undefined;
  }
  const stray = flagsGiven(options, 'kubelet', 'runtime', 'agent', 'nodeImage', 'keep', 'privateEngine', 'buildImages');
  if (stray) throw new UsageError(`--provider machine judges the machine as it is, and puts it back. Leave out ${stray}.`);
  const machine = machineCommand(options);
  if (!machine) throw new UsageError("--provider machine needs --ssh DESTINATION, --exec 'COMMAND' or --local.");
  return { machine };
}

/** A machine as `--reference`, `--from` and `--to` name one. */
export function machineNamed(text: string): MachineOptions {
  if (text === 'local') return { local: true };
  const [, way, value] = /^(ssh|exec):(.*)$/s.exec(text) ?? [];
  if (!way) throw new UsageError('With --provider machine, name each machine as ssh:DESTINATION, exec:COMMAND or local.');
  return { [way]: value };
}

/** The node that `--provider existing` is to run on, or undefined under another provider. */
export function liveNodeFrom(options: Partial<LiveNode> & { provider?: string; reference?: string }): LiveNode | undefined {
  const given = (...names: string[]): string => flagsGiven(options, ...names);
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

/** Those of these options that have a value, as flags with commas between them. */
export function flagsGiven(options: object, ...names: string[]): string {
  return names
    .filter((name) => (options as Record<string, unknown>)[name] !== undefined)
    .map((name) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`)
    .join(', ');
}
