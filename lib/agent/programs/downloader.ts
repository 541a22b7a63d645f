import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import pRetry from 'p-retry';
import type { Dispatcher, Response } from 'undici';
import { messageOf } from '../../errors.ts';
import { once, Unavailable } from './source.ts';
import { type ToolContext, withoutCredentials } from './tool.ts';

/** Short, because the message for a mistyped version waits for it where the host cannot be reached. */
const ANSWER_TIMEOUT_MS = 8000;
const STALL_TIMEOUT_MS = 60_000;
const MAX_TEXT_BYTES = 8 * 2 ** 20;
/** The largest program, an old kubelet, is under a fifth of this. */
export const MAX_FILE_BYTES = 2 ** 30;

async function* chunksOf(response: Response, limit: number): AsyncGenerator<Uint8Array> {
  const tooLarge = new Error(`it is larger than the limit of ${limit / 2 ** 20} MiB`);
  if (Number(response.headers.get('content-length')) > limit) {
    await response.body?.cancel();
    throw tooLarge;
  }
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > limit) throw tooLarge;
    yield chunk;
  }
}

/** Fetches `HOST/PATH` over HTTPS, or from `$PODPROOF_MIRROR/HOST/PATH`. */
export class Downloader {
  constructor(
    private readonly context: ToolContext,
    /** In place of the network. */
    private readonly dispatcher?: Dispatcher,
  ) {}

  /** A small file's text, or nothing if it does not exist. */
  text(address: string): Promise<string | undefined> {
    return this.ask(address, 'GET', AbortSignal.timeout(ANSWER_TIMEOUT_MS), async (response) => {
      const chunks: Uint8Array[] = [];
      for await (const chunk of chunksOf(response, MAX_TEXT_BYTES)) chunks.push(chunk);
      return Buffer.concat(chunks).toString();
    });
  }

  /** A file's size, 0 if the server does not tell, or nothing if it does not exist. */
  size(address: string): Promise<number | undefined> {
    const length = (response: Response): number => Number(response.headers.get('content-length'));
    return this.ask(address, 'HEAD', AbortSignal.timeout(ANSWER_TIMEOUT_MS), length);
  }

  /** Writes an executable file, and fails unless it has the given SHA-256. `onBytes` gets the count so far. */
  async save(address: string, sha256: string, path: string, onBytes: (bytes: number) => void): Promise<void> {
    const write = async (response: Response): Promise<true> => {
      const hash = createHash('sha256');
      async function* measured(): AsyncGenerator<Uint8Array> {
        let bytes = 0;
        for await (const chunk of chunksOf(response, MAX_FILE_BYTES)) {
          hash.update(chunk);
          onBytes((bytes += chunk.length));
          yield chunk;
        }
      }
      await pipeline(measured, createWriteStream(path, { mode: 0o755 }));
      const seen = hash.digest('hex');
      if (seen !== sha256) throw new Error(`its SHA-256 is ${seen}, but its publisher gives ${sha256}`);
      return true;
    };
    const retries = { retries: 2, minTimeout: 100, signal: this.context.signal };
    if (!(await pRetry(() => this.ask(address, 'GET', undefined, write), retries))) {
      throw new Error(`${this.urlOf(address)} does not exist`);
    }
  }

  /** Loaded on first use, which spares a run with a filled cache the time. */
  private readonly client = once(async () => {
    const { fetch, EnvHttpProxyAgent } = await import('undici');
    const { env } = this.context;
    const dispatcher =
      this.dispatcher ??
      new EnvHttpProxyAgent({
        httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
        httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
        noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
        headersTimeout: STALL_TIMEOUT_MS,
        bodyTimeout: STALL_TIMEOUT_MS,
      });
    return { fetch, dispatcher };
  });

  private async ask<T>(
    address: string,
    method: string,
    deadline: AbortSignal | undefined,
    read: (response: Response) => T | Promise<T>,
  ): Promise<T | undefined> {
    const url = this.urlOf(address);
    const { fetch, dispatcher } = await this.client();
    const signal = AbortSignal.any([this.context.signal, deadline].filter((each) => each !== undefined));
    try {
      // A mirror is never given the token, and fetch drops it on a redirect to another host.
      const token = url.startsWith(GITHUB_API) ? gitHubToken(this.context.env) : undefined;
      let response = await fetch(url, { method, dispatcher, signal, headers: token ? { authorization: `Bearer ${token}` } : {} });
      // An expired token must not cost what anyone may read.
      if (token && response.status === 401) {
        await response.body?.cancel();
        response = await fetch(url, { method, dispatcher, signal });
      }
      if (response.ok) return await read(response);
      await response.body?.cancel();
      if (response.status === 404) return undefined;
      const isUsedUp = url.startsWith(GITHUB_API) && response.headers.get('x-ratelimit-remaining') === '0';
      const advice = isUsedUp ? ", as GitHub's limit on requests is used up. Set GITHUB_TOKEN, or give a full version" : '';
      throw new Error(`HTTP ${response.status}${advice}`);
    } catch (error) {
      this.context.signal?.throwIfAborted();
      // fetch says only "fetch failed", and keeps the reason in the cause.
      const reason = deadline?.aborted ? 'timed out' : messageOf((error as Error).cause ?? error) || 'no connection';
      throw new Error(`${url}: ${withoutCredentials(reason)}`, { cause: error });
    }
  }

  private urlOf(address: string): string {
    const mirror = this.context.env.PODPROOF_MIRROR;
    if (!mirror) return `https://${address}`;
    if (!/^https?:\/\/[^@?#\s]+$/.test(mirror)) {
      throw new Unavailable('PODPROOF_MIRROR must be an http or https URL, with no password and no query');
    }
    return `${mirror.replace(/\/$/, '')}/${address}`;
  }
}

/** Without a token it answers 60 requests an hour for each address, and CI runners share their addresses. */
export const GITHUB_API = 'https://api.github.com/';

/** The user's token for github.com, if they have one. */
export function gitHubToken(env: NodeJS.ProcessEnv): string | undefined {
  // On a runner of GitHub Enterprise, the token is that server's.
  if ((env.GITHUB_SERVER_URL || 'https://github.com') !== 'https://github.com') return undefined;
  const token = (env.GH_TOKEN || env.GITHUB_TOKEN)?.trim();
  // fetch would quote a value that cannot go in a header.
  return token && /^[!-~]+$/.test(token) ? token : undefined;
}
