// The kubelet makes HTTP, TCP and gRPC probes itself. They are recorded from the logs of the servers that answer them.
import { type FileHandle, open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CriCall } from '../../recording/cri.ts';
import type { EntryOf, Happening } from '../../recording/entry.ts';
import { SERVED } from '../names.ts';

const LOOK_EVERY_MS = 250;
const LINE = new RegExp(`${SERVED} ([\\d.]+) ([\\d.]+) (httpGet|tcpSocket|grpc) (\\d+) (listening|passed|failed)(?: (\\S+))?$`);

type Served = Pick<EntryOf<'served'>, 'protocol' | 'port' | 'stage' | 'path' | 'tookMs'>;

/** A line has the server's own times, in seconds, since the runtime may write it late. */
export function servedIn(line: string): { served: Served; epochMs: number } | undefined {
  const [, began, ended, protocol, port, stage, path] = LINE.exec(line) ?? [];
  if (!began) return undefined;
  const tookMs = Math.round((Number(ended) - Number(began)) * 1000);
  return { served: { protocol, port: Number(port), stage, path, tookMs } as Served, epochMs: Number(ended) * 1000 };
}

/** Gives the function that is told of each CRI call's end. It follows a server's log until its container is removed. */
export function followServerLogs(record: (happening: Happening, clock: number) => void): (call: CriCall) => void {
  const followed = new Set<string>();

  async function follow({ pod, containerId, serverLog }: Required<CriCall>): Promise<void> {
    let [file, rest]: [FileHandle | undefined, string] = [undefined, ''];
    for (followed.add(containerId); followed.has(containerId);) {
      await sleep(LOOK_EVERY_MS);
      // The runtime makes the file as the container starts.
      file ??= await open(serverLog).catch(() => undefined);
      const lines = (rest + ((await file?.readFile('utf8')) ?? '')).split('\n');
      rest = lines.pop()!;
      for (const { served, epochMs } of lines.flatMap((line) => servedIn(line) ?? []))
        record({ kind: 'served', pod, containerId, ...served }, performance.now() - Math.max(0, Date.now() - epochMs));
    }
    await file?.close();
  }

  return (call) => {
    if (call.serverLog && call.containerId) void follow(call as Required<CriCall>);
    if (call.method === 'RemoveContainer') followed.delete(call.containerId!);
  };
}
