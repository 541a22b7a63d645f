import { link, mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { range } from 'd3-array';
import { execa } from 'execa';
import { readSavedRun } from '../../../lib/report/store/saved-run.ts';
import { KUBELET_HEAD, layOut } from '../../fixtures/root.ts';
import { BINARY } from '../../unit/capture/support.ts';
import { onAgents } from '../clusters.ts';
import { atMost, type Bench, type Measurement, mebibytes, MIB, onBoth } from '../measure.ts';
import { peakRssIn, REPORT_PEAK_RSS } from '../peak-rss.ts';
import { ROOT } from '../podproof.ts';

const ONE = 'config/empty-dns-gets-nodes';
/** Short ones, of which three fail a known check. */
const TEN = `binary-secret-env empty-dns-gets-nodes env-dollar-non-ascii hook-drops-headers missing-volume-blocks-deletion
  poststart-never-runs resize-without-limit single-pod-volume-ignores-group slow-exec-blocks-pod terminal-pod-holds-resources`.split(
  /\s+/,
);
const COPIES = 101;
const LIMITS = { seconds: 15, mebibytes: 400 };

/** Writes a run that has each result of this one many times over, each under a name and with files of its own. */
async function multiply(from: string, to: string): Promise<void> {
  const { run, files } = await readSavedRun(from);
  const inCopy = (text: string, copy: number): string => text.replaceAll(/(?<="spec":"|specs\/)/g, `copy${copy}-`);
  for (const copy of range(1, COPIES))
    for (const [path, file] of [...files].filter(([each]) => each.startsWith('specs/')))
      await linkAt(file, join(to, inCopy(path, copy)));
  for (const [path, file] of files) await linkAt(file, join(to, path));
  const copies = range(1, COPIES).flatMap((copy) => JSON.parse(inCopy(JSON.stringify(run.results), copy)));
  await writeFile(join(to, 'results.json'), JSON.stringify({ ...run, results: [...run.results, ...copies] }));
}

async function linkAt(file: string, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await link(file, path);
}

/** A node's files, with three programs of this size and so many drop-ins. */
function imageOf(programBytes: number, dropIns: number) {
  const program = Buffer.concat([BINARY], programBytes);
  return {
    'etc/systemd/system/kubelet.service': '[Service]\nExecStart=/usr/bin/kubelet --config-dir=/etc/kubelet.d',
    'etc/systemd/system/containerd.service': '[Service]\nExecStart=/usr/bin/containerd',
    ...Object.fromEntries(['kubelet', 'containerd', 'runc'].map((name) => [`usr/bin/${name}`, program])),
    ...Object.fromEntries(range(dropIns).map((index) => [`etc/kubelet.d/${index}.conf`, `${KUBELET_HEAD}maxPods: ${index + 1}`])),
  };
}

async function timeEach({ scratch, signal, checkout = ROOT }: Bench) {
  const times = new Map<string, { seconds: number; bytes: number }>();
  const at = (name: string): string => join(scratch, name);
  const time = async (name: string, [script, ...args]: string[], before: string[] = []): Promise<void> => {
    const [file, ...words] = [...before, process.execPath, ...REPORT_PEAK_RSS, join(checkout, script!), ...args];
    const options = { cwd: checkout, cancelSignal: signal, reject: false, env: { PODPROOF_PROVIDER: 'native' } };
    const { exitCode, stderr, message, durationMs } = await execa(file!, words, options);
    if (exitCode !== 0 && exitCode !== 1) throw new Error(message);
    times.set(name, { seconds: durationMs / 1000, bytes: peakRssIn(stderr) });
  };
  const podproof = (...args: string[]): string[] => ['bin/podproof.js', ...args];
  const running = (out: string, ...args: string[]): string[] =>
    podproof('run', ...args, '--provider', 'native', '--out', at(out));

  // The first start fills the compiler's cache.
  for (let start = 0; start < 2; start++) await time('list', podproof('list'));
  await time('--help', podproof('--help'));
  await time('run of one spec', running('one', ONE.split('/')[1]!));
  await time('mocha of one spec', ['node_modules/mocha/bin/mocha.js', '--no-parallel', `suites/${ONE}.spec.ts`]);
  await time('run of one spec with a reference', running('pair', ONE.split('/')[1]!, '--kubelet', '1.33.4'));
  await time(`run of ten specs on ${availableParallelism()} cores`, running('ten', ...TEN));
  await time('run of ten specs on one core', running('alone', ...TEN), ['taskset', '--cpu-list', '0']);
  await multiply(at('ten'), at('large'));
  for (const [size, dir] of Object.entries({ 'one spec': 'one', '1,010 specs': 'large' }))
    for (const command of ['judge', 'report'])
      await time(`${command} of ${size}`, podproof(command, at(dir), '--out', at(`${command}-${dir}`)));
  for (const [name, image] of Object.entries({ small: imageOf(MIB, 1), large: imageOf(200 * MIB, 500) })) {
    layOut(at(`${name}-image`), image);
    await time(`capture of a ${name} image`, podproof('capture', '--root', at(`${name}-image`), '--out', at(`${name}-profile`)));
  }
  return times;
}

export async function commands(bench: Bench): Promise<Measurement> {
  // Warms the cache.
  await onAgents(bench, 'native', [{}, { kubelet: { version: '1.33.4' } }], () => Promise.resolve());
  const [ours, theirs] = await onBoth(bench, timeEach);
  const words = ({ seconds, bytes }): string => `${seconds.toFixed(2)} s and ${mebibytes(bytes)}`;
  const large = ours.get('judge of 1,010 specs')!;
  return {
    figures: [
      atMost('Time to judge 1,010 specs', large.seconds, LIMITS.seconds, ' s'),
      atMost('Its memory', large.bytes / MIB, LIMITS.mebibytes, ' MiB'),
    ],
    details: [...ours].map(([name, cost]) => `${name}: ${words(cost)}${theirs ? `, beside ${words(theirs.get(name))}` : ''}`),
    samples: { ours: Object.fromEntries(ours), beside: theirs && Object.fromEntries(theirs) },
  };
}
