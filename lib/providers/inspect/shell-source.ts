import { writeFile } from 'node:fs/promises';
import { execa, type ExecaError, type Options } from 'execa';
import { quote } from 'shlex';
import { UsageError } from '../../errors.ts';
import { shippedText } from '../shipped.ts';
import type { Source } from './source.ts';

/** Enough to type a passphrase, and for a kubelet to cross a slow link. */
const LIMIT_MS = 10 * 60_000;
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;

/** A node on which the command gives a root shell. Scripts go in on standard input, so no second shell reads them. */
export async function shellSource([file, ...args]: string[]): Promise<Source> {
  const run = async (script: string, options: Pick<Options, 'stdout' | 'buffer'> = {}): Promise<Buffer> => {
    const settings = { input: `${script}\n`, encoding: 'buffer', stripFinalNewline: false, timeout: LIMIT_MS } as const;
    try {
      const { stdout } = await execa(file!, args, { ...settings, maxBuffer: MAX_ANSWER_BYTES, ...options });
      return Buffer.from((stdout as Uint8Array | undefined) ?? []);
    } catch (error) {
      const { stderr, shortMessage } = error as ExecaError<typeof settings>;
      throw new UsageError(
        `The node could not be read. ${shortMessage}\n${Buffer.from(stderr ?? [])
          .toString()
          .slice(-1000)}`.trim(),
      );
    }
  };

  const user = (await run('id -u')).toString().trim();
  if (user === '')
    throw new UsageError('The command gave no shell that reads its standard input. For docker exec or kubectl exec, add -i.');
  if (!/^\d+$/.test(user))
    throw new UsageError("The node's shell prints text of its own as it starts, which would end up in each file.");
  if (user !== '0') throw new UsageError("Only root can read all of a node's configuration. Use --exec 'ssh HOST sudo'.");
  return sourceOver(run, async (script, destination) => {
    await run(script, { stdout: { file: destination }, buffer: { stdout: false } });
  });
}

/** `run` gives a script's output, and `save` writes that to a file of this machine. */
export function sourceOver(
  run: (script: string) => Promise<Buffer>,
  save = async (script: string, destination: string): Promise<void> => writeFile(destination, await run(script)),
): Source {
  const text = async (script: string): Promise<string> => (await run(script)).toString();
  return {
    booted: true,
    async look(path) {
      const it = quote(path);
      const answer = await text(`if [ -d ${it} ]; then echo folder; elif [ -f ${it} ]; then stat -L -c 'file %s %a' ${it}; fi`);
      const [kind, size, mode] = answer.trim().split(' ');
      if (kind === 'file') return { kind, size: Number(size), mode: parseInt(mode!, 8) & 0o777 };
      return kind === 'folder' ? { kind } : undefined;
    },
    list: async (folder) => (await text(`ls -A ${quote(`${folder}/`)}`)).split('\n').filter(Boolean),
    read: (path) => run(`cat ${quote(path)}`),
    copy: (path, destination) => save(`cat ${quote(path)}`, destination),
    async processes(program) {
      const lines = (await text(`program=${program}\n${await shippedText('find-processes.sh')}`)).split('\n').filter(Boolean);
      return Promise.all(
        lines.map(async (line) => {
          const [, process, path] = /^(\S+) (.*?)(?: \(deleted\))?$/.exec(line)!;
          const [, ...words] = (await text(`cat ${quote(`${process}/cmdline`)}`)).split('\0').slice(0, -1);
          return { path: path!, args: words, running: `${process}/exe` };
        }),
      );
    },
    versionAnswer: (path) => text(`${quote(path)} --version`),
    ask: (command) => text(command.map(quote).join(' ')).catch(() => undefined),
  };
}
