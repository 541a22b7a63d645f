// Runs on the node. Makes each CRI call both directly and through the proxy, and prints the times as JSON.
import { setTimeout as sleep } from 'node:timers/promises';
import { Channel } from '../../../lib/node/cri/channel.ts';
import { frame, outcomeOf } from '../../../lib/node/cri/grpc.ts';

const PASSES = 200;
/** What the proxy does after it has answered must not fall into the next call. */
const PAUSE_MS = 4;

export interface ProviderNeeds {
  direct: string;
  proxied: string;
  /** The bytes of each method's request. */
  requests: Record<string, number[]>;
}

export interface Pair {
  method: string;
  directMs: number;
  proxiedMs: number;
  replyBytes: number;
}

/** The reply is not decoded, which would take the same time on both sides. */
async function timeCall(channel: Channel, method: string, request: Buffer): Promise<{ ms: number; bytes: number }> {
  const path = `/runtime.v1.RuntimeService/${method}`;
  const headers = { ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers' };
  await sleep(PAUSE_MS);
  return new Promise((resolve, reject) => {
    let bytes = 0;
    const began = performance.now();
    channel.call(headers, request, {
      onMessage: (message) => (bytes += message.length),
      onEnd(trailers) {
        const ms = performance.now() - began;
        const { code, error } = outcomeOf(trailers);
        if (code === 'OK') resolve({ ms, bytes });
        else reject(new Error(`${method} failed with ${code}: ${error}`));
      },
    });
  });
}

async function timePairs(needs: ProviderNeeds): Promise<Pair[]> {
  const [direct, proxied] = [new Channel(needs.direct), new Channel(needs.proxied)];
  const pairs: Pair[] = [];
  for (let pass = 0; pass < PASSES; pass++) {
    for (const [method, payload] of Object.entries(needs.requests)) {
      const request = frame(Uint8Array.from(payload));
      // The second of a pair finds the runtime's caches warm, so the two take turns.
      const order = pass % 2 === 0 ? [direct, proxied] : [proxied, direct];
      const times = [await timeCall(order[0]!, method, request), await timeCall(order[1]!, method, request)];
      const [bare, through] = [times[order.indexOf(direct)]!, times[order.indexOf(proxied)]!];
      pairs.push({ method, directMs: bare.ms, proxiedMs: through.ms, replyBytes: through.bytes });
    }
  }
  direct.close();
  proxied.close();
  return pairs;
}

void timePairs(JSON.parse(process.argv[2]!) as ProviderNeeds).then((pairs) => console.log(JSON.stringify(pairs)));
