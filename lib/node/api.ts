import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { ApiException, type KubeConfig, PatchStrategy, setHeaderOptions } from '@kubernetes/client-node';

export const AS_MERGE_PATCH = setHeaderOptions('Content-Type', PatchStrategy.MergePatch);

export function unlessGone(error: unknown): void {
  if (!(error instanceof ApiException && error.code === 404)) throw error;
}

/** client-node makes an agent for each request, and a handshake each time would cost more than the canary's request itself. */
const agents = new WeakMap<KubeConfig, RequestOptions['agent']>();

export class ApiRefusal extends Error {
  constructor(
    readonly status: number,
    readonly body: string,
    request: string,
  ) {
    super(`${request} answered ${status}: ${body.slice(0, 500)}`);
  }
}

/** The body at a path that client-node has no method for, such as `/readyz`, or whose JSON is wanted as it was sent. */
export function apiGet(kubeConfig: KubeConfig, path: string, signal: AbortSignal): Promise<string> {
  return apiRequest(kubeConfig, { method: 'GET', path }, signal);
}

/** Unlike client-node's own methods, it can be given up on. */
export async function apiRequest(
  kubeConfig: KubeConfig,
  { method, path, body }: { method: string; path: string; body?: object },
  signal: AbortSignal,
): Promise<string> {
  const json = body && JSON.stringify(body);
  const type = method === 'PATCH' ? PatchStrategy.MergePatch : 'application/json';
  const headers = json === undefined ? {} : { 'Content-Type': type, 'Content-Length': Buffer.byteLength(json) };
  const options: RequestOptions = { method, signal, headers };
  await kubeConfig.applyToHTTPSOptions(options);
  if (!agents.has(kubeConfig) && options.agent)
    agents.set(kubeConfig, Object.assign(options.agent, { keepAlive: true, maxFreeSockets: 1 }));
  options.agent = agents.get(kubeConfig);
  const sent = request(`${kubeConfig.getCurrentCluster()?.server}${path}`, options).end(json);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const { statusCode = 0 } = response;
  const answer = await text(response);
  if (statusCode >= 300) throw new ApiRefusal(statusCode, answer, `${method} ${path}`);
  return answer;
}
