import { buffer } from 'node:stream/consumers';
import tar, { type Header } from 'tar-stream';
import { digestOf, MANIFEST_TYPE, type Image } from './image.ts';

const APPLETS = [
  'sh',
  'sleep',
  'true',
  'false',
  'cat',
  'echo',
  'touch',
  'rm',
  'ls',
  'kill',
  'test',
  '[',
  'date',
  'mkdir',
  'dd',
  'httpd',
  'wget',
  'nc',
  'printf',
  'env',
  'ps',
  'grep',
  'wc',
  'mv',
  'head',
  'tail',
];

export interface ImageOptions {
  /** A statically linked one: the image has no libraries. */
  busybox: Buffer;
  architecture: 'amd64' | 'arm64';
  /** Goes into the config, so that each role has an id of its own and can be removed without the others. */
  role: string;
  /** The entrypoint for the role `pause`, which runtimes start with no command. For the others, the default command. */
  command: string[];
}

/** The same options always give the same bytes. */
export async function buildImage({ busybox, architecture, role, command }: ImageOptions): Promise<Image> {
  // Left uncompressed, since gzip's output differs between builds of zlib.
  const layer = await tarOf([
    { name: 'bin/', type: 'directory', mode: 0o755 },
    { name: 'bin/busybox', mode: 0o755, content: busybox },
    ...APPLETS.map((applet): Entry => ({ name: `bin/${applet}`, type: 'symlink', linkname: 'busybox', mode: 0o777 })),
    { name: 'tmp/', type: 'directory', mode: 0o1777 },
  ]);
  const layerDigest = digestOf(layer);
  const config = jsonOf({
    architecture,
    os: 'linux',
    config: { Env: ['PATH=/bin'], [role === 'pause' ? 'Entrypoint' : 'Cmd']: command, Labels: { 'podproof.role': role } },
    rootfs: { type: 'layers', diff_ids: [layerDigest] },
  });
  const id = digestOf(config);
  const manifest = JSON.stringify({
    schemaVersion: 2,
    mediaType: MANIFEST_TYPE,
    config: { mediaType: 'application/vnd.oci.image.config.v1+json', digest: id, size: config.length },
    layers: [{ mediaType: 'application/vnd.oci.image.layer.v1.tar', digest: layerDigest, size: layer.length }],
  });
  return { id, manifest, layers: [layerDigest], blobs: { [id]: config, [layerDigest]: layer } };
}

/** In the format of `docker save`, which is the one that both `ctr images import` and Docker 20.10 read. */
export async function archiveOf(image: Image, name: string): Promise<Buffer> {
  if (!/^[^\s@]+:\w[\w.-]*$/.test(name)) {
    throw new Error(`An image archive needs a name with a tag, as in localhost/app:1, not "${name}".`);
  }
  const fileOf = (digest: string): string => digest.replace(':', '-');
  const index = [{ Config: fileOf(image.id), RepoTags: [name], Layers: image.layers.map(fileOf) }];
  return tarOf([
    ...Object.entries(image.blobs).map(([digest, content]) => ({ name: fileOf(digest), content })),
    { name: 'manifest.json', content: jsonOf(index) },
  ]);
}

type Entry = Partial<Header> & { name: string; content?: Buffer };

function tarOf(entries: Entry[]): Promise<Buffer> {
  const pack = tar.pack();
  for (const { content = Buffer.alloc(0), ...header } of entries) pack.entry({ ...header, mtime: new Date(0) }, content);
  pack.finalize();
  return buffer(pack);
}

function jsonOf(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}
