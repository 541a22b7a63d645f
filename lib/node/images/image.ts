import { createHash } from 'node:crypto';

export const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';

/** Plain data, so that it can be sent to another process. */
export interface Image {
  /** The digest of its config, which is the id that runtimes give it. */
  id: string;
  /** The text of its OCI manifest. */
  manifest: string;
  /** The digests of its layers, lowest first. */
  layers: string[];
  /** Its config and layers, by digest. */
  blobs: Record<string, Buffer>;
}

export function digestOf(content: Uint8Array | string): string {
  return `sha256:${createHash('sha256').update(content).digest('hex')}`;
}
