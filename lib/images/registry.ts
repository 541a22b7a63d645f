import { once } from 'node:events';
import http, { type OutgoingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { digestOf, MANIFEST_TYPE, type Image } from './image.ts';

export interface RegistryOptions {
  /** 0 takes any that is free. */
  port: number;
  onRequest(path: string, status: number): void;
}

export interface Registry {
  port: number;
  /** Makes the image pullable as `127.0.0.1:PORT/REPOSITORY:TAG`, and by its manifest's digest. */
  serve(repository: string, tag: string, image: Image): void;
  /** Answers 401 Unauthorized for all of a repository, as a private one does to a client without credentials. */
  refuse(repository: string): void;
  allow(repository: string): void;
  close(): Promise<void>;
}

interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Uint8Array | string;
}

/** The pull half of the OCI distribution API, in plain HTTP, which runtimes accept on loopback with no configuration. */
export async function startRegistry(options: RegistryOptions): Promise<Registry> {
  const contentByPath = new Map<string, Reply>();
  const refused = new Set<string>();

  function replyTo(method: string | undefined, path: string): Reply {
    if (method !== 'GET' && method !== 'HEAD') return failure(405, 'UNSUPPORTED', 'this registry only serves pulls');
    if (path === '/v2/' || path === '/v2') return json(200, {});
    const [, repository = '', kind] = /^\/v2\/(.+)\/(manifests|blobs)\/[^/]+$/.exec(path) ?? [];
    // With no WWW-Authenticate challenge, containerd reports the status itself and not a failure to find credentials.
    if (refused.has(repository)) return failure(401, 'UNAUTHORIZED', 'authentication required');
    const unknown = kind === 'blobs' ? 'BLOB_UNKNOWN' : kind === 'manifests' ? 'MANIFEST_UNKNOWN' : 'NAME_UNKNOWN';
    return contentByPath.get(path) ?? failure(404, unknown, 'not known to this registry');
  }

  const server = http.createServer((request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    const { status, headers, body } = replyTo(request.method, path);
    options.onRequest(path, status);
    response.writeHead(status, {
      ...headers,
      'content-length': Buffer.byteLength(body),
      'docker-distribution-api-version': 'registry/2.0',
    });
    response.end(body);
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
    refuse: (repository) => void refused.add(repository),
    allow: (repository) => void refused.delete(repository),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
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
