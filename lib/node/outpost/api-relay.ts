import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline, Transform } from 'node:stream';
import type { ApiCut } from '../../recording/entry.ts';

export type Address = { host: string; port: number } | { path: string };

export interface ApiRelayOptions {
  /** On loopback, where 0 takes any that is free; or `ADDRESS:PORT`; or the path of a Unix socket. */
  port: number | string;
  upstream: Address;
  /** Called once for a cut, when it first hits the client: a connection is dropped, or what it sent is held. */
  onHit: (cut: ApiCut) => void;
}

export interface ApiRelay {
  readonly port: number | string;
  /** `refuse` drops every connection and stops listening. `hold` takes connections, and lets no byte pass either way. */
  cut(how: ApiCut): void;
  /** What was held goes on, in order. */
  restore(): Promise<void>;
  /** Drops every connection, and leads new ones to another address. */
  divert(to: Address): void;
}

export function addressOf(port: number | string): Address {
  const [, host, number] = /^(?:([\d.]+):)?(\d+)$/.exec(String(port)) ?? [];
  return number === undefined ? { path: String(port) } : { host: host ?? '127.0.0.1', port: Number(number) };
}

/** Stands between the kubelet and the API server, so that an outage hits the kubelet and no other client. TLS passes through. */
export async function startApiRelay({ port: askedPort, upstream, onHit }: ApiRelayOptions): Promise<ApiRelay> {
  const clients = new Set<Socket>();
  let hold: { waiting: (() => void)[]; hit: boolean } | undefined;

  const gate = (fromClient: boolean): Transform =>
    new Transform({
      transform(data: Buffer, _encoding, pass) {
        if (!hold) return pass(null, data);
        hold.waiting.push(() => pass(null, data));
        if (!fromClient || hold.hit) return;
        hold.hit = true;
        onHit('hold');
      },
    });

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const api = connect({ ...upstream, allowHalfOpen: true, noDelay: true });
    const dropOnError = (error: Error | null): void => {
      if (error) for (const socket of [client, api]) socket.destroy();
    };
    clients.add(client.on('close', () => clients.delete(client)));
    pipeline(client, gate(true), api, dropOnError);
    pipeline(api, gate(false), client, dropOnError);
  });
  const listen = (on: number | string): Promise<unknown> => once(server.listen(addressOf(on)), 'listening');
  await listen(askedPort);
  const port = askedPort || (server.address() as AddressInfo).port;

  return {
    port,
    cut(how) {
      if (how === 'hold') return void (hold ??= { waiting: [], hit: false });
      server.close();
      if (clients.size > 0) onHit('refuse');
      for (const client of clients) client.destroy();
      clients.clear();
    },
    divert(to) {
      upstream = to;
      for (const client of clients) client.destroy();
    },
    async restore() {
      const waiting = hold?.waiting ?? [];
      hold = undefined;
      for (const pass of waiting) pass();
      if (!server.listening) await listen(port);
    },
  };
}
