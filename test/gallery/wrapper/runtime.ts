// The real containerd, behind a front that takes the CRI calls on its usual socket.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { dirname, join } from 'node:path';
import { loadCodec } from '../../../lib/node/cri/codec.ts';
import { startCriFront } from './cri-front.ts';
import { REAL_RUNTIME_SOCKET, type RUNTIME_DEFECTS, STATE } from './settings.ts';
import { isBroken, log, settings, startProgram, wrap } from './wrap.ts';

const USUAL_SOCKET = '/run/containerd/containerd.sock';
/** Where the host-local plugin keeps a file for each address in use. */
const ADDRESSES = '/var/lib/cni/networks/podproof';

type Leak = Exclude<(typeof RUNTIME_DEFECTS)[number], 'ignores stops'>;

/** Each leaves something that belongs to the sandbox and that no teardown removes, and says what. */
const LEAKS: Record<Leak, (sandboxId: string) => string> = {
  'leaks addresses'(sandboxId) {
    const owned = (name: string): boolean => isIP(name) > 0 && readIfThere(join(ADDRESSES, name)).startsWith(sandboxId);
    const address = readdirSync(ADDRESSES).find(owned)!;
    // The plugin frees an address only for the sandbox and the interface that its file names.
    writeFileSync(join(ADDRESSES, address), `${sandboxId}\r\nlost0`);
    return `address ${address}`;
  },
  'leaks mounts'(sandboxId) {
    const folder = join(STATE, sandboxId);
    mkdirSync(folder);
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=64k', 'shm', folder]);
    return `mount ${folder}`;
  },
  'leaks cgroups'(sandboxId) {
    // Outside the pod's cgroup, which the kubelet removes with all that is under it.
    const folder = join(existsSync('/sys/fs/cgroup/cgroup.controllers') ? '/sys/fs/cgroup' : '/sys/fs/cgroup/pids', sandboxId);
    mkdirSync(folder);
    return `cgroup ${folder}`;
  },
};

/** Another pod's address may be freed while the folder is being read. */
function readIfThere(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

wrap(async (args) => {
  // The kubelet stops a sandbox more than once, and only the first stop finds something to leak.
  const stopped = new Set<string>();
  mkdirSync(dirname(USUAL_SOCKET), { recursive: true });
  await startCriFront({
    codec: loadCodec(settings.proto),
    listen: USUAL_SOCKET,
    upstream: REAL_RUNTIME_SOCKET,
    async onCall(call) {
      const { method, pod, sandboxId } = call;
      const broken = isBroken(call);
      if (broken && settings.defect === 'ignores stops' && method.startsWith('Stop')) {
        log(`ignored ${method} of pod ${pod?.name}`);
        return 'pretend';
      }
      if (method === 'StopPodSandbox' && !stopped.has(sandboxId!)) {
        stopped.add(sandboxId!);
        if (broken) log(`leaked ${LEAKS[settings.defect as Leak](sandboxId!)} of pod ${pod?.name}`);
      }
      return 'forward';
    },
  });
  startProgram([...args, `--address=${REAL_RUNTIME_SOCKET}`]);
});
