import { copyFile, readFile, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { CONTENTS, executablesOf, HOST_PLATFORM, PINS, platformOf } from './catalogue.ts';
import { type Offer, type Source, type SourceContext, Unavailable } from './source.ts';
import { findTool, runTool } from './tool.ts';
import type { PackageName } from './types.ts';
import { covers, isRelease, lineOf } from './versions.ts';

/** What no publisher offers with a checksum: how to ask its version, and what to install. */
const PROGRAMS: Partial<Record<PackageName, { flag: string; install: string }>> = {
  busybox: { flag: '--help', install: 'busybox-static' },
  iptables: { flag: '--version', install: 'iptables' },
  docker: { flag: '--version', install: 'Docker Engine' },
};

const PT_INTERP = 3;

/** Whether this is a 64-bit little-endian ELF program that names no loader, and so runs in an otherwise empty image. */
export function isStaticElf(file: Buffer): boolean {
  if (file.length < 64 || file.toString('latin1', 0, 6) !== '\x7fELF\x02\x01') return false;
  const [table, entrySize, count] = [Number(file.readBigUInt64LE(32)), file.readUInt16LE(54), file.readUInt16LE(56)];
  if (count === 0 || entrySize < 4 || table + entrySize * count > file.length) return false;
  return !Array.from({ length: count }, (_, index) => file.readUInt32LE(table + index * entrySize)).includes(PT_INTERP);
}

/** Whether the machine's copy can stand in when no version is named. Only Docker's version bears on a verdict. */
export function standsInForPin(name: PackageName, version: string): boolean {
  return name !== 'docker' || covers(lineOf(PINS.docker.version), version);
}

export function machineSource(context: SourceContext): Source {
  async function ownCopy(name: PackageName): Promise<Offer> {
    const platform = platformOf(name, context.architecture);
    if (platform !== HOST_PLATFORM) throw new Unavailable(`this machine is not ${platform}`);
    const { flag = '', install = '' } = PROGRAMS[name] ?? {};
    const paths = new Map<string, string>();
    for (const program of executablesOf(name)) {
      const path = await findTool(program, context);
      if (path) paths.set(program, resolve(path));
      else if (CONTENTS[name].required.includes(program)) throw new Unavailable(`${program} is not on PATH: install ${install}`);
    }
    const [main = ''] = paths.values();
    const content = name === 'busybox' ? await readFile(main) : undefined;
    if (content && !isStaticElf(content)) throw new Unavailable(`${main} is not static: install ${install}`);
    const version = /\d+\.\d+\.\d+/.exec(await runTool(main, [flag], context))?.[0] ?? '';
    if (!isRelease(version)) throw new Unavailable(`${main} does not tell its version`);
    return {
      version,
      neededBytes: content?.length ?? 0,
      newestOfLine: true,
      async fetch({ entryDir }) {
        // busybox goes into images. The others need the machine's libraries, so they stay where they are.
        for (const [program, path] of paths) await (content ? copyFile : symlink)(path, join(entryDir, 'bin', program));
      },
    };
  }

  return {
    id: 'machine',
    carries: (name) => name in PROGRAMS,
    versions: async (name) => [(await ownCopy(name)).version],
    async standIn(name) {
      const offer = await ownCopy(name);
      return standsInForPin(name, offer.version) ? offer : undefined;
    },
    async find(name, wanted) {
      const offer = await ownCopy(name);
      return covers(wanted, offer.version) ? offer : undefined;
    },
  };
}
