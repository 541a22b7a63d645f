import { once } from 'node:events';
import http, { type OutgoingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { digestOf, MANIFEST_TYPE, type Image } from './image.ts';

export interface RegistryOptions {
  /** 0 takes any that is free. */
  port: number;
  /** `troubled` is true for a request that met a trouble other than a refusal. */
  onRequest(path: string, status: number, troubled: boolean): void;
}

/**
 * `refuse` answers 401, as a private registry does to a client without credentials. `silence` answers nothing, and `trickle` sends
 * blobs a byte at a time. `broken-redirect` sends the client for blobs to a signed address, which hangs up.
 */
export type Trouble = 'refuse' | 'trickle' | 'silence' | 'broken-redirect';

/** Stands for the credential in an address of an object store. */
const SIGNATURE = 'podproof-signature';
const SIGNED_PATH = '/signed';
const TRICKLE_EVERY_MS = 200;

export interface Registry {
  port: number;
  /** Makes the image pullable as `127.0.0.1:PORT/REPOSITORY:TAG`, and by its manifest's digest. */
  serve(repository: string, tag: string, image: Image): void;
  refuse(repository: string, how?: Trouble): void;
  /** A reply that was kept waiting goes out whole. */
  allow(repository: string): void;
  close(): Promise<void>;
}

interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Uint8Array | string;
}

const REDIRECT: Reply = { status: 307, headers: { location: `${SIGNED_PATH}?signature=${SIGNATURE}` }, body: '' };

/** The pull half of the OCI distribution API, in plain HTTP, which runtimes accept on loopback with no configuration. */
export async function startRegistry(options: RegistryOptions): Promise<Registry> {
  const contentByPath = new Map<string, Reply>();
  const troubles = new Map<string, Trouble>();

  function replyTo(method: string | undefined, path: string): Reply {
    if (method !== 'GET' && method !== 'HEAD') return failure(405, 'UNSUPPORTED', 'this registry only serves pulls');
    if (path === '/v2/' || path === '/v2') return json(200, {});
    const { repository, kind } = partsOf(path);
    // With no WWW-Authenticate challenge, containerd reports the status itself and not a failure to find credentials.
    if (troubles.get(repository) === 'refuse') return failure(401, 'UNAUTHORIZED', 'authentication required');
    const unknown = kind === 'blobs' ? 'BLOB_UNKNOWN' : kind === 'manifests' ? 'MANIFEST_UNKNOWN' : 'NAME_UNKNOWN';
    return contentByPath.get(path) ?? failure(404, unknown, 'not known to this registry');
  }

  const server = http.createServer((request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    if (path === SIGNED_PATH) return void request.socket.destroy();
    const { repository, kind } = partsOf(path);
    const meets = (trouble: Trouble): boolean =>
      troubles.get(repository) === trouble && (kind === 'blobs' || trouble === 'silence');
    const { status, headers, body } = meets('broken-redirect') ? REDIRECT : replyTo(request.method, path);
    const isSlow = (): boolean => meets('silence') || meets('trickle');
    options.onRequest(path, status, isSlow() || meets('broken-redirect'));
    const bytes = Buffer.from(body);
    // They go out with the first byte.
    response.writeHead(status, { ...headers, 'content-length': bytes.length, 'docker-distribution-api-version': 'registry/2.0' });
    const send = (from: number): void => {
      if (!isSlow() || from === bytes.length || response.destroyed) return void response.end(bytes.subarray(from));
      const drips = meets('trickle');
      if (drips) response.write(bytes.subarray(from, from + 1));
      setTimeout(send, TRICKLE_EVERY_MS, from + Number(drips));
    };
    send(0);
  });
  await once(server.listen(options.port, '127.0.0.1'), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    serve(repository, tag, image) {
      const manifestDigest = digestOf(image.manifest);
      for (const reference of [tag, manifestDigest]) {
        contentByPath.set(`/v2/${repository}/manifests/${reference}`, content(MANIFEST_TYPE, manifestDigest, image.manifest));
      }
      for (const [digest, blob] of Object.entries(image.blobs)) {
        contentByPath.set(`/v2/${repository}/blobs/${digest}`, content('application/octet-stream', digest, blob));
      }
    },
    refuse: (repository, how = 'refuse') => void troubles.set(repository, how),
    allow: (repository) => void troubles.delete(repository),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function partsOf(path: string): { repository: string; kind?: string } {
  const [, repository = '', kind] = /^\/v2\/(.+)\/(manifests|blobs)\/[^/]+$/.exec(path) ?? [];
  return { repository, kind };
}

function content(type: string, digest: string, body: Reply['body']): Reply {
  return { status: 200, headers: { 'content-type': type, 'docker-content-digest': digest }, body };
}

function failure(status: number, code: string, message: string): Reply {
  return json(status, { errors: [{ code, message }] });
}

function json(status: number, value: unknown): Reply {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) };
}
