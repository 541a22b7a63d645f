// The node half of a CSI driver. A volume is a folder, which it stages and publishes with bind mounts.
import { mkdir, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { CallReader } from '../cri/attribution.ts';
import type { CriPod } from '../../recording/cri.ts';
import { CSI_DRIVER, CSI_VOLUMES } from '../names.ts';
import type { PluginCodec } from './messages.ts';
import type { Handlers } from './server.ts';

export const CSI_SOCKET = `/var/lib/kubelet/plugins_registry/${CSI_DRIVER}.sock`;

const STAGE_UNSTAGE_VOLUME = 1;

async function isMounted(path: string): Promise<boolean> {
  return (await execa('findmnt', ['--mountpoint', path], { reject: false })).exitCode === 0;
}

/** A filesystem of their own, since the kubelet tells a mount by its device. */
export async function makeVolumeStore(): Promise<void> {
  await mkdir(CSI_VOLUMES, { recursive: true });
  if (!(await isMounted(CSI_VOLUMES)))
    await execa('mount', ['--types=tmpfs', '--options=size=16m,mode=755', 'podproof', CSI_VOLUMES]);
}

/** Like most drivers, it binds whatever is at the staging path, and trusts the kubelet to have staged the volume there. */
export function csiHandlers(codec: PluginCodec): Handlers {
  const done = codec.encode('Empty', {});
  const bind = async (source: string, target: string): Promise<Uint8Array> => {
    for (const folder of [source, target]) await mkdir(folder, { recursive: true });
    if (!(await isMounted(target))) await execa('mount', ['--bind', source, target]);
    return done;
  };
  const unbind = async (path: string): Promise<Uint8Array> => {
    if (await isMounted(path)) await execa('umount', [path]);
    return done;
  };
  return {
    GetInfo: () => codec.encode('PluginInfo', { type: 'CSIPlugin', name: CSI_DRIVER, endpoint: CSI_SOCKET, versions: ['1.0.0'] }),
    NotifyRegistrationStatus: () => done,
    NodeGetInfo: () => codec.encode('NodeInfo', { nodeId: 'podproof' }),
    NodeGetCapabilities: () => codec.encode('NodeCapabilities', { capabilities: [{ rpc: { type: STAGE_UNSTAGE_VOLUME } }] }),
    NodeStageVolume(request) {
      const { volume, stagingPath } = codec.decode('Mounting', request);
      return bind(join(CSI_VOLUMES, volume), stagingPath);
    },
    NodePublishVolume(request) {
      const { stagingPath, targetPath } = codec.decode('Publishing', request);
      return bind(stagingPath, targetPath);
    },
    async NodeUnpublishVolume(request) {
      const { path } = codec.decode('Unmounting', request);
      await unbind(path);
      // The kubelet copes with a folder that is missing, or that stays.
      await rmdir(path).catch(() => {});
      return done;
    },
    NodeUnstageVolume: (request) => unbind(codec.decode('Unmounting', request).path),
  };
}

/** Tells which volume a call is for, and which pod. Only a call that publishes names its pod. */
export function csiCallReader(codec: PluginCodec): CallReader {
  const podsByPath = new Map<string, CriPod>();
  return {
    readRequest(method, bytes) {
      if (method === 'NodePublishVolume') {
        const { volume, targetPath, context } = codec.decode('Publishing', bytes);
        const ofPod = (field: string): string => context[`csi.storage.k8s.io/pod.${field}`] ?? '';
        const pod = { namespace: ofPod('namespace'), name: ofPod('name'), uid: ofPod('uid') };
        podsByPath.set(targetPath, pod);
        return { volume, pod };
      }
      if (method === 'NotifyRegistrationStatus') return { refusal: codec.decode('RegistrationStatus', bytes).error || undefined };
      if (!method.endsWith('Volume')) return {};
      const { volume, path } = codec.decode('Unmounting', bytes);
      return { volume, ...(podsByPath.has(path) && { pod: podsByPath.get(path) }) };
    },
    readReply: () => ({}),
  };
}
