import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { ApiException, type KubeConfig, PatchStrategy, setHeaderOptions } from '@kubernetes/client-node';

export const AS_MERGE_PATCH = setHeaderOptions('Content-Type', PatchStrategy.MergePatch);

export function unlessGone(error: unknown): void {
  if (!(error instanceof ApiException && error.code === 404)) throw error;
}

/** client-node makes an agent for each request, and a handshake each time would cost more than the canary's request itself. */
const agents = new WeakMap<KubeConfig, RequestOptions['agent']>();

/** The body at a path that client-node has no method for, such as `/readyz`, or whose JSON is wanted as it was sent. */
export async function apiGet(kubeConfig: KubeConfig, path: string, signal: AbortSignal): Promise<string> {
  const options: RequestOptions = { signal };
  await kubeConfig.applyToHTTPSOptions(options);
  if (!agents.has(kubeConfig) && options.agent)
    agents.set(kubeConfig, Object.assign(options.agent, { keepAlive: true, maxFreeSockets: 1 }));
  options.agent = agents.get(kubeConfig);
  const [response] = (await once(get(`${kubeConfig.getCurrentCluster()?.server}${path}`, options), 'response')) as [
    IncomingMessage,
  ];
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(`GET ${path} answered ${response.statusCode}: ${body.slice(0, 500)}`);
  return body;
}
