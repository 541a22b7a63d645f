// A device plugin. Each device that it allocates is a character device in the container's /dev.
import { basename, dirname } from 'node:path';
import { Channel } from '../cri/channel.ts';
import { frame, outcomeOf, requestHeaders } from '../cri/grpc.ts';
import { DEVICE, DEVICE_COUNT } from '../names.ts';
import type { PluginCodec } from './messages.ts';
import type { Handlers } from './server.ts';

/** The kubelet keeps to this folder, wherever its own is. */
export function deviceSocket(plugin: string): string {
  return `/var/lib/kubelet/device-plugins/podproof-${plugin}.sock`;
}

export function deviceHandlers(codec: PluginCodec): Handlers {
  const devices = Array.from({ length: DEVICE_COUNT }, (_, index) => ({ id: `podproof${index}`, health: 'Healthy' }));
  return {
    GetDevicePluginOptions: () => codec.encode('Empty', {}),
    ListAndWatch: () => codec.encode('Devices', { devices }),
    Allocate(request) {
      const containers = codec.decode('Allocations', request).containers.map(({ ids }) => ({
        files: ids.map((id) => ({ containerPath: `/dev/${id}`, hostPath: '/dev/zero', permissions: 'r' })),
      }));
      return codec.encode('Grants', { containers });
    },
  };
}

/** Whether the kubelet took the plugin that listens on this socket. */
export async function registerDevices(codec: PluginCodec, socket: string): Promise<boolean> {
  const kubelet = new Channel(`${dirname(socket)}/kubelet.sock`);
  const request = codec.encode('DeviceRegistration', { version: 'v1beta1', endpoint: basename(socket), resource: DEVICE });
  const taken = await new Promise<boolean>((resolve) =>
    kubelet.call(requestHeaders('/v1beta1.Registration/Register'), frame(request), {
      onMessage() {},
      onEnd: (trailers) => resolve(outcomeOf(trailers).code === 'OK'),
    }),
  );
  kubelet.close();
  return taken;
}
