import { UsageError } from '../../errors.ts';
import { shippedText } from '../shipped.ts';
import { ConnectionLost, RootShell } from './root-shell.ts';

/** As in clusters/machine/journal.sh. */
export const OWN_FOLDER = '/var/lib/podproof-machine';
export const HEARTBEAT = '/run/podproof-machine/beat';

const TOOLS = 'systemctl flock findmnt mount umount find sed realpath sha256sum head tail sync';

const OBSTACLES: [test: string, message: string][] = [
  ['[ "$(id -u)" = 0 ]', "podproof needs root on the machine. Log in as root, or use --exec 'ssh HOST sudo'."],
  [
    '[ -d /run/systemd/system ]',
    "The machine was not booted with systemd, and podproof runs the kubelet as the machine's own unit.",
  ],
  [`(for tool in ${TOOLS}; do command -v $tool > /dev/null || exit; done)`, `The machine lacks one of these programs: ${TOOLS}.`],
];

/** A shell with the journal's functions, that holds the machine's lock. Opening it changes nothing. */
export async function openMachine(command: string[]): Promise<RootShell> {
  const shell = new RootShell(command);
  try {
    await shell
      .define('PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin; umask 022')
      .catch((error: Error) => {
        const advice = 'The command must give a shell that reads its standard input. For docker exec, add -i.';
        throw error instanceof ConnectionLost
          ? new UsageError(`podproof got no shell on the machine. ${error.message}\n${advice}`)
          : error;
      });
    // A terminal would change the bytes of the programs that are sent.
    if (await shell.define('[ -t 1 ]')) throw new UsageError('The command gives the shell a terminal. Leave out its -t.');
    for (const [test, message] of OBSTACLES) if (!(await shell.define(test))) throw new UsageError(message);
    for (const name of ['end-pods', 'machine/journal', 'machine/changes']) await shell.define(await shippedText(`${name}.sh`));
    if (!(await shell.define('lock'))) throw new UsageError('Another run of podproof is using the machine. Wait for it to end.');
    return shell;
  } catch (error) {
    await shell.close();
    throw error;
  }
}

export function hasJournal(shell: RootShell): Promise<boolean> {
  return shell.define('[ -e "$own" ] || [ -e "$booted" ]');
}

/** Undoes what a run left on a machine, and tells whether there was anything. */
export async function cleanMachine(command: string[]): Promise<boolean> {
  const shell = await openMachine(command);
  try {
    const wasLeft = await hasJournal(shell);
    if (wasLeft) await shell.run('undo_all');
    return wasLeft;
  } finally {
    await shell.close();
  }
}
