import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { ApiException, type KubeConfig, PatchStrategy, setHeaderOptions } from '@kubernetes/client-node';

export const AS_MERGE_PATCH = setHeaderOptions('Content-Type', PatchStrategy.MergePatch);

export function unlessGone(error: unknown): void {
  if (!(error instanceof ApiException && error.code === 404)) throw error;
}

/** The body at a path that client-node has no method for, such as `/readyz`, or whose JSON is wanted as it was sent. */
export async function apiGet(kubeConfig: KubeConfig, path: string, signal: AbortSignal): Promise<string> {
  const options: RequestOptions = { signal };
  await kubeConfig.applyToHTTPSOptions(options);
  const [response] = (await once(get(`${kubeConfig.getCurrentCluster()?.server}${path}`, options), 'response')) as [
    IncomingMessage,
  ];
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(`GET ${path} answered ${response.statusCode}: ${body.slice(0, 500)}`);
  return body;
}
