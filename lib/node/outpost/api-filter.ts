import { once } from 'node:events';
import http2, { type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import { pipeline } from 'node:stream';
import { connect, type SecureContextOptions } from 'node:tls';
import type { ApiRule } from '../node.ts';
import type { Address } from './api-relay.ts';

export interface ApiKeys {
  /** The API server's own, which the kubelet trusts. */
  server: Pick<SecureContextOptions, 'cert' | 'key'>;
  /** The authority, and the kubelet's certificate if it has no token. */
  client: Pick<SecureContextOptions, 'ca' | 'cert' | 'key'>;
}

export interface ApiFilter {
  /** An open watch that it matches is ended, so that the kubelet asks again. */
  addRule(rule: ApiRule): void;
  /** What it held goes on. */
  removeRule(id: string): void;
}

interface Request {
  verb: string;
  resource: string;
}

const VERBS: Record<string, string | undefined> = { POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };

/** In the words of RBAC, such as `patch` and `pods/status`. */
export function requestOf(method: string, url: string): Request {
  const { pathname, searchParams } = new URL(url, 'https://api');
  const [resource = '', name, subresource] = pathname
    .replace(/^\/(api|apis\/[^/]+)\/[^/]+\/(namespaces\/[^/]+\/)?/, '')
    .split('/');
  const reading = searchParams.get('watch') === 'true' ? 'watch' : name ? 'get' : 'list';
  return { verb: VERBS[method] ?? reading, resource: subresource ? `${resource}/${subresource}` : resource };
}

/** Reads the kubelet's requests on their way to the API server, and fails or holds those that a rule catches. */
export async function startApiFilter(
  socket: string,
  upstream: Address,
  keys: ApiKeys,
  onCatch: (rule: string, request: Request) => void,
): Promise<ApiFilter> {
  const rules = new Map<string, ApiRule & { held: (() => void)[] }>();
  const watches = new Map<ServerHttp2Stream, Request>();
  const matches = ({ resource, verbs }: ApiRule, request: Request): boolean =>
    resource === request.resource && verbs.includes(request.verb);

  const server = http2.createSecureServer(keys.server).on('session', (session) => {
    const createConnection = (): ReturnType<typeof connect> =>
      connect({ host: '127.0.0.1', ...upstream, ...keys.client, ALPNProtocols: ['h2'] });
    const api = http2.connect('https://127.0.0.1', { createConnection }).on('error', () => {});
    api.on('close', () => session.destroy());
    session.on('close', () => api.destroy());

    const forward = (stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void => {
      if (stream.destroyed || api.destroyed) return;
      const sent = api.request(headers, { endStream: false }).on('error', () => stream.destroy());
      stream.on('close', () => sent.destroy()).pipe(sent);
      sent.on('response', (reply) => {
        if (stream.destroyed) return;
        stream.respond(reply);
        pipeline(sent, stream, () => {});
      });
    };
    session.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
      const request = requestOf(headers[':method']!, headers[':path']!);
      stream.on('error', () => {}).on('close', () => watches.delete(stream));
      const rule = [...rules.values()].find((each) => matches(each, request));
      if (!rule) {
        if (request.verb === 'watch') watches.set(stream, request);
        return forward(stream, headers);
      }
      onCatch(rule.id, request);
      if (rule.action === 'hold') return void rule.held.push(() => forward(stream, headers));
      stream.resume().respond({ ':status': 500 });
      stream.end('podproof failed this request on purpose');
    });
  });
  await once(server.listen(socket), 'listening');

  return {
    addRule(rule) {
      rules.set(rule.id, { ...rule, held: [] });
      for (const [stream, request] of watches) if (matches(rule, request)) stream.destroy();
    },
    removeRule(id) {
      const held = rules.get(id)?.held ?? [];
      rules.delete(id);
      for (const release of held) release();
    },
  };
}
