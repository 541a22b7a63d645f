// The real kubelet, with its ways to the runtime and to the API server led through this process.
import type { ChildProcess } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadCodec } from '../../../lib/node/cri/codec.ts';
import { type ApiRelay, startApiRelay } from '../../../lib/node/outpost/api-relay.ts';
import { startCriFront } from './cri-front.ts';
import { type KUBELET_DEFECTS, STATE } from './settings.ts';
import { isBroken, log, settings, startProgram, wrap } from './wrap.ts';

const CRI_SOCKET = `${STATE}/cri.sock`;
const KUBECONFIG = `${STATE}/kubelet.conf`;
/** A file, so that a kubelet that was restarted after its crash does not crash again. */
const STRUCK = `${STATE}/struck`;

type KubeletDefect = (typeof KUBELET_DEFECTS)[number];

const DEFECTS: Record<KubeletDefect, (kubelet: ChildProcess, api: ApiRelay) => unknown> = {
  async freezes(kubelet) {
    kubelet.kill('SIGSTOP');
    while (!/^State:\s+T/m.test(readFileSync(`/proc/${kubelet.pid}/status`, 'utf8'))) await sleep(10);
    log('the kernel shows the kubelet as stopped');
  },
  'crashes once': (kubelet) => kubelet.kill('SIGKILL'),
  'loses the API server'(_kubelet, api) {
    api.cut('refuse');
    log(`port ${api.port} no longer leads to the API server`);
  },
};

function valueOf(args: string[], flag: string): string {
  return args.findLast((arg) => arg.startsWith(`${flag}=`))!.slice(flag.length + 1);
}

/** Writes a copy of the kubeconfig whose server is the relay. */
async function relayApi(kubeconfigFile: string): Promise<ApiRelay> {
  const kubeconfig = JSON.parse(readFileSync(kubeconfigFile, 'utf8'));
  const [{ cluster }] = kubeconfig.clusters;
  const { hostname: host, port } = new URL(cluster.server);
  const relay = await startApiRelay({ port: 0, upstream: { host, port: Number(port) }, onHit() {} });
  cluster.server = `https://127.0.0.1:${relay.port}`;
  writeFileSync(KUBECONFIG, JSON.stringify(kubeconfig), { mode: 0o600 });
  return relay;
}

wrap(async (args) => {
  const api = await relayApi(valueOf(args, '--kubeconfig'));
  await startCriFront({
    codec: loadCodec(settings.proto),
    listen: CRI_SOCKET,
    upstream: new URL(valueOf(args, '--container-runtime-endpoint')).pathname,
    async onCall(call) {
      if (!existsSync(STRUCK) && isBroken(call)) {
        writeFileSync(STRUCK, '');
        await DEFECTS[settings.defect as KubeletDefect](kubelet, api);
      }
      return 'forward';
    },
  });
  // Of a flag that is given twice, the kubelet takes the last.
  const kubelet = startProgram([...args, `--kubeconfig=${KUBECONFIG}`, `--container-runtime-endpoint=unix://${CRI_SOCKET}`]);
});
