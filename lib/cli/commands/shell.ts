import { execa } from 'execa';
import { UsageError } from '../../errors.ts';
import { StateFolder } from '../../providers/state.ts';

/** Runs a command, or else a shell, on the node of a cluster that `--keep` left up. Gives the command's exit code. */
export async function shell(name: string | undefined, command: string[]): Promise<number> {
  const kept = (await StateFolder.all()).filter(({ label }) => label.entrance);
  const state = name === undefined ? kept[0] : kept.find((candidate) => candidate.name === name);
  if (kept.length === 0) throw new UsageError('No cluster has been kept. Run a spec that fails with --keep.');
  if (!state) throw new UsageError(`No kept cluster is named ${name}. There is: ${kept.map((each) => each.name).join(', ')}.`);

  // docker refuses a terminal to a command whose input is none.
  const entrance = state.label.entrance!.flatMap((word) =>
    word === '--interactive' && process.stdin.isTTY ? [word, '--tty'] : [word],
  );
  const [file, ...args] = [...entrance, ...(command.length > 0 ? command : ['bash'])];
  if (command.length === 0)
    console.error(`On the node of ${state.name}, with KUBECONFIG set. podproof clean removes the cluster.`);
  // Ctrl-C is for the shell.
  process.on('SIGINT', () => {});
  const { exitCode, shortMessage } = await execa(file!, args, { stdio: 'inherit', reject: false });
  if (exitCode === undefined) throw new UsageError(`Could not enter ${state.name}: ${shortMessage}`);
  return exitCode;
}
