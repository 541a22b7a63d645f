import { existsSync } from 'node:fs';
import { KubeConfig } from '@kubernetes/client-node';
import { messageOf, UsageError } from '../../errors.ts';
import { apiRequest, ApiRefusal } from '../../node/api.ts';

const ANSWER_MS = 8000;

export interface Target {
  kubeconfig: string;
  context?: string;
}

/** The API of a cluster that podproof did not make. Each request has a time limit, and each error says whose the trouble is. */
export class LiveApi {
  readonly kubeConfig = new KubeConfig();
  /** With no credentials that its address may have. */
  readonly host: string;

  constructor({ kubeconfig, context }: Target) {
    if (!existsSync(kubeconfig)) throw new UsageError(`The kubeconfig ${kubeconfig} does not exist.`);
    try {
      this.kubeConfig.loadFromFile(kubeconfig);
    } catch {
      // The parser's own message quotes the file, with its tokens and keys.
      throw new UsageError(`${kubeconfig} is not a kubeconfig. kubectl config view --kubeconfig ${kubeconfig} says why.`);
    }
    const names = this.kubeConfig.getContexts().map(({ name }) => name);
    const chosen = context ?? this.kubeConfig.getCurrentContext();
    if (!names.includes(chosen))
      throw new UsageError(
        `${kubeconfig} has no context ${chosen || 'that is current'}. Give --context one of: ${names.join(', ')}.`,
      );
    this.kubeConfig.setCurrentContext(chosen);
    const server = this.kubeConfig.getCurrentCluster()?.server ?? '';
    if (!server.startsWith('https://') || !URL.canParse(server))
      throw new UsageError(`The context ${chosen} of ${kubeconfig} has no server with an https address.`);
    this.host = new URL(server).host;
  }

  /** Undefined if there is no such object. */
  async request<T>(method: 'GET' | 'POST' | 'PATCH' | 'DELETE', path: string, body?: object): Promise<T | undefined> {
    try {
      return JSON.parse(await apiRequest(this.kubeConfig, { method, path, body }, AbortSignal.timeout(ANSWER_MS))) as T;
    } catch (error) {
      if (error instanceof ApiRefusal && error.status === 404) return undefined;
      throw new UsageError(`The cluster at ${this.host} ${troubleOf(error)}`);
    }
  }
}

function troubleOf(error: unknown): string {
  if (!(error instanceof ApiRefusal)) {
    const timedOut = (error as Error).name === 'AbortError';
    return `is unreachable: ${timedOut ? `it did not answer within ${ANSWER_MS / 1000} s` : messageOf(error)}.`;
  }
  if (error.status === 401) return "does not accept the kubeconfig's credentials. They may have expired.";
  return `${error.status === 403 ? 'forbids it' : 'refuses it'}: ${error.message}`;
}
