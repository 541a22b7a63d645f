import { once } from 'node:events';
import http2 from 'node:http2';
import net from 'node:net';
import { Attribution, type CallReader } from './attribution.ts';
import { withValidAuthority } from './authority-front.ts';
import { Channel } from './channel.ts';
import type { Codec } from './codec.ts';
import { SESSION_MEMORY_MB } from './grpc.ts';
import { ProxiedCall, type CriObserver } from './proxied-call.ts';
import { Rules } from './rules.ts';
import type { CriRule } from '../../recording/cri.ts';

export interface CriProxyOptions extends CriObserver {
  codec: Codec;
  /** The Unix socket to make for the kubelet. */
  listen: string;
  /** The runtime's Unix socket, which need not exist yet. */
  upstream: string;
}

export interface CriProxy {
  addRule(rule: CriRule): void;
  /** Lets the calls that it holds or delays go on to the runtime. */
  removeRule(id: string): void;
  /** Stands in front of a plugin of the kubelet's too, under the same rules. Gives the function that closes that socket. */
  serve(listen: string, upstream: string, reader: CallReader): Promise<() => Promise<void>>;
  /** Calls in flight have ended as `Canceled` when this resolves. */
  close(): Promise<void>;
}

/** Stands between a kubelet and its runtime, reports every call, and fails, delays or holds those that a rule catches. */
export async function startCriProxy(options: CriProxyOptions): Promise<CriProxy> {
  const rules = new Rules();
  let lastId = 0;

  const serve: CriProxy['serve'] = async (listen, upstream, attribution) => {
    const runtime = new Channel(upstream);
    const parts = { attribution, rules, runtime, observer: options };
    const calls = new Set<ProxiedCall>();
    const sockets = new Set<net.Socket>();
    const server = http2.createServer({ maxSessionMemory: SESSION_MEMORY_MB }).on('stream', (stream, headers) => {
      const call = new ProxiedCall(parts, ++lastId, stream, headers);
      calls.add(call);
      stream.on('close', () => calls.delete(call));
      call.start();
    });
    const listener = net.createServer((socket) => {
      sockets.add(socket);
      socket.on('close', () => sockets.delete(socket));
      server.emit('connection', withValidAuthority(socket));
    });
    await once(listener.listen(listen), 'listening');
    return async () => {
      for (const call of calls) call.cancel();
      for (const socket of sockets) socket.destroy();
      runtime.close();
      await new Promise((resolve) => listener.close(resolve));
    };
  };

  return {
    addRule: (rule) => rules.add(rule),
    removeRule: (id) => rules.remove(id),
    serve,
    close: await serve(options.listen, options.upstream, new Attribution(options.codec)),
  };
}
