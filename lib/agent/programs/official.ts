import { createReadStream, createWriteStream } from 'node:fs';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import tar from 'tar-stream';
import { executablesOf, platformOf } from './catalogue.ts';
import { Downloader, MAX_FILE_BYTES } from './downloader.ts';
import { type Asset, PUBLISHERS } from './publishers.ts';
import type { Source, SourceContext } from './source.ts';
import type { PackageName } from './types.ts';
import { isLine, newest } from './versions.ts';

/** An archive of Go programs and what it unpacks to come to about four times its size. */
const ARCHIVE_ROOM_FACTOR = 5;
const ROOM_FOR_UNKNOWN_SIZE = 200e6;
const PROGRESS_STEP_BYTES = 2 ** 20;

/** A file's hash from a bare hash, or from the output of sha256sum, which may be wrapped in a PGP signature. */
export function checksumFor(file: string, text: string): string | undefined {
  if (/^[0-9a-f]{64}$/i.test(text.trim())) return text.trim().toLowerCase();
  const lines = [...text.matchAll(/^([0-9a-f]{64}) [ *]?(\S+)\r?$/gim)];
  return lines.find(([, , path = '']) => posix.basename(path) === file)?.[1]?.toLowerCase();
}

/** Only plain files are taken, and under names of our own, so an archive cannot write outside `binDir`. */
async function unpack(archive: string, isWanted: (path: string) => boolean, binDir: string, signal?: AbortSignal): Promise<void> {
  const entries = tar.extract();
  async function keep(): Promise<void> {
    let bytes = 0;
    for await (const entry of entries) {
      if ((bytes += entry.header.size ?? 0) > MAX_FILE_BYTES) throw new Error('the archive unpacks to more than 1 GiB');
      const program = posix.basename(entry.header.name);
      if (entry.header.type !== 'file' || !isWanted(entry.header.name)) entry.resume();
      else await pipeline(entry, createWriteStream(join(binDir, program), { mode: 0o755 }));
    }
  }
  await Promise.all([keep(), pipeline(createReadStream(archive), createGunzip(), entries, { signal })]);
}

export function officialSource(context: SourceContext): Source {
  const downloader = new Downloader(context);
  const versions = async (name: PackageName, line?: string): Promise<string[]> =>
    (await PUBLISHERS[name]?.versions(downloader, line)) ?? [];

  async function inspect(asset: Asset): Promise<(Asset & { sha256: string; size: number }) | undefined> {
    const [size, checksums] = await Promise.all([downloader.size(asset.address), downloader.text(asset.checksums)]);
    if (size === undefined) return undefined;
    const sha256 = checksumFor(posix.basename(asset.address), checksums ?? '');
    if (sha256 === undefined) throw new Error(`${asset.checksums} gives no checksum for ${posix.basename(asset.address)}`);
    return { ...asset, sha256, size };
  }

  return {
    id: 'official',
    carries: (name) => name in PUBLISHERS,
    versions,
    async find(name, wanted) {
      const version = isLine(wanted) ? newest(wanted, await versions(name, wanted)) : wanted;
      if (version === undefined) return undefined;
      const assets = await Promise.all(
        PUBLISHERS[name]?.assets(version, platformOf(name, context.architecture)).map(inspect) ?? [],
      );
      if (!assets.every((asset) => asset !== undefined)) return undefined;
      const totalBytes = assets.reduce((sum, { size }) => sum + size, 0) || undefined;
      const room = assets.map(({ size, program }) => size * (program ? 1 : ARCHIVE_ROOM_FACTOR) || ROOM_FOR_UNKNOWN_SIZE);
      return {
        version,
        neededBytes: room.reduce((sum, bytes) => sum + bytes, 0),
        newestOfLine: isLine(wanted),
        async fetch({ entryDir, workDir, report }) {
          const binDir = join(entryDir, 'bin');
          let [finished, reported] = [0, 0];
          report({ stage: 'downloading', bytes: 0, totalBytes });
          for (const { address, sha256, size, program, folder } of assets) {
            const path = program ? join(binDir, program) : join(workDir, 'archive');
            await downloader.save(address, sha256, path, (bytes) => {
              if (finished + bytes < reported + PROGRESS_STEP_BYTES && bytes !== size) return;
              reported = finished + bytes;
              report({ stage: 'downloading', bytes: reported, totalBytes });
            });
            finished = reported;
            if (program) continue;
            report({ stage: 'unpacking' });
            const isWanted = (file: string): boolean =>
              executablesOf(name).includes(posix.basename(file)) && (folder === undefined || posix.dirname(file) === folder);
            await unpack(path, isWanted, binDir, context.signal);
          }
        },
      };
    },
  };
}
