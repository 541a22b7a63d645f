import { Readable } from 'node:stream';
import tar, { type Header } from 'tar-stream';

/** A member of a tar archive. Its name has no slash at either end. */
export type Entry = Pick<Header, 'name'> & Partial<Pick<Header, 'type' | 'mode' | 'linkname'>> & { content?: Buffer };

export type Entries = Iterable<Entry> | AsyncIterable<Entry>;

export function file(name: string, content: Buffer | string, mode = 0o644): Entry {
  return { name, type: 'file', mode, content: typeof content === 'string' ? Buffer.from(content) : content };
}

export const program = (name: string, content: Buffer | string): Entry => file(name, content, 0o755);
export const folder = (name: string): Entry => ({ name, type: 'directory', mode: 0o755 });
export const link = (name: string, linkname: string): Entry => ({ name, type: 'symlink', mode: 0o777, linkname });

/** Everything is root's, whoever packs it. Holds one entry at a time, and fails if `entries` does. */
export function pack(entries: Entries): Readable {
  const archive = tar.pack();
  const fill = async (): Promise<void> => {
    for await (const { content = Buffer.alloc(0), ...header } of entries) {
      await new Promise<void>((resolve, reject) => {
        archive
          .entry({ ...header, mtime: new Date(0) }, content, (error) => (error ? reject(error) : resolve()))
          .on('error', reject);
      });
    }
    archive.finalize();
  };
  fill().catch((error: Error) => archive.destroy(error));
  return Readable.from(archive, { objectMode: false });
}

export async function* unpack(archive: Readable): AsyncGenerator<Entry> {
  const members = tar.extract();
  archive.on('error', (error) => members.destroy(error)).pipe(members as unknown as NodeJS.WritableStream);
  try {
    for await (const member of members) {
      const { name, type, mode, linkname } = member.header;
      const content = await contentOf(member as AsyncIterable<Buffer>);
      yield { name: plain(name), type, mode, linkname: type === 'link' ? plain(linkname ?? '') : linkname, content };
    }
  } finally {
    archive.destroy();
  }
}

/** Several times quicker than `buffer` of `node:stream/consumers`, which goes through a Blob. */
export async function contentOf(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks);
}

const plain = (name: string): string => name.replace(/^\.?\/|\/$/g, '');
