import { once } from 'node:events';
import type { Agent, IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { ApiException, KubeConfig, PatchStrategy, type RequestContext, setHeaderOptions } from '@kubernetes/client-node';
import { ApiRefusal } from './api-refusal.ts';
import { patiently } from './throttling.ts';

export const AS_MERGE_PATCH = setHeaderOptions('Content-Type', PatchStrategy.MergePatch);

export function unlessGone(error: unknown): void {
  if (!(error instanceof ApiException && error.code === 404)) throw error;
}

export function unlessThere(error: unknown): void {
  if (!(error instanceof ApiException && error.code === 409)) throw error;
}

/** client-node makes an agent for each request, and a handshake each time would cost more than the canary's request itself. */
const agents = new WeakMap<KubeConfig, Agent>();
/** One for each round that a control plane may have at once. */
const FREE_SOCKETS = 16;

function firstAgent(kubeConfig: KubeConfig, fresh: Agent | undefined): Agent | undefined {
  if (fresh && !agents.has(kubeConfig))
    agents.set(kubeConfig, Object.assign(fresh, { keepAlive: true, maxFreeSockets: FREE_SOCKETS }));
  return agents.get(kubeConfig);
}

/** With this, client-node's own methods keep their connections too. */
export class KeepAliveConfig extends KubeConfig {
  override async applySecurityAuthentication(context: RequestContext): Promise<void> {
    await super.applySecurityAuthentication(context);
    context.setAgent(firstAgent(this, context.getAgent())!);
  }
}

/** A load balancer may drop a connection that stays quiet, and tell neither side. */
const KEEP_ALIVE_MS = 30_000;

interface ApiRequest {
  method: string;
  path: string;
  body?: object;
  /** Of the body. A patch is a merge patch by default. */
  type?: string;
}

/** The body at a path that client-node has no method for, such as `/readyz`, or whose JSON is wanted as it was sent. */
export function apiGet(kubeConfig: KubeConfig, path: string, signal: AbortSignal): Promise<string> {
  return patiently(kubeConfig, () => apiRequest(kubeConfig, { method: 'GET', path }, signal), signal);
}

/** One attempt. Unlike client-node's own methods, it can be given up on. */
export async function apiRequest(kubeConfig: KubeConfig, sent: ApiRequest, signal: AbortSignal): Promise<string> {
  return text(await responseTo(kubeConfig, sent, signal));
}

/**
 * Resolves once the server has accepted a watch, with its lines. They end with the connection, whether it closes or breaks,
 * and half a last line is dropped. client-node's own Watch hides what a refusal said, and cannot give up on a silent server.
 */
export async function apiLines(kubeConfig: KubeConfig, path: string, signal: AbortSignal): Promise<AsyncIterable<string>> {
  const response = await patiently(kubeConfig, () => responseTo(kubeConfig, { method: 'GET', path }, signal), signal);
  response.socket?.setKeepAlive(true, KEEP_ALIVE_MS);
  return linesOf(response);
}

async function* linesOf(response: IncomingMessage): AsyncGenerator<string> {
  let rest = '';
  try {
    for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
      const lines = (rest + chunk).split('\n');
      rest = lines.pop()!;
      yield* lines;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ECONNRESET') throw error;
  }
}

async function responseTo(
  kubeConfig: KubeConfig,
  { method, path, body, type = method === 'PATCH' ? PatchStrategy.MergePatch : 'application/json' }: ApiRequest,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const json = body && JSON.stringify(body);
  const headers = json === undefined ? {} : { 'Content-Type': type, 'Content-Length': Buffer.byteLength(json) };
  const options: RequestOptions = { method, signal, headers };
  await kubeConfig.applyToHTTPSOptions(options);
  options.agent = firstAgent(kubeConfig, options.agent as Agent | undefined);
  const sent = request(`${kubeConfig.getCurrentCluster()?.server}${path}`, options).end(json);
  // Once there is a response, a broken connection is reported to whoever reads it.
  sent.on('error', () => {});
  // A request that still waits for a proxy's tunnel does not heed its own signal.
  const [response] = (await once(sent, 'response', { signal })) as [IncomingMessage];
  const { statusCode = 0 } = response;
  if (statusCode >= 300)
    throw new ApiRefusal(statusCode, await text(response), `${method} ${path}`, response.headers['retry-after']);
  return response;
}
