// Where each version of config.toml has the settings that podproof reads and sets.
import { isTable } from '../../agent/known/sift.ts';
import { type Table, valueAt } from './adaptation.ts';

export const CRI = ['plugins', 'io.containerd.grpc.v1.cri'];
const RUNTIME = ['plugins', 'io.containerd.cri.v1.runtime'];
const IMAGES = ['plugins', 'io.containerd.cri.v1.images'];

type Place = 'runtime' | 'images' | 'sandboxImage' | 'snapshotter' | 'handler' | 'systemdCgroup';

/** Version 3 split the CRI's table in two. An imported file may name no version. */
export function hasSplitTables(config: Table): boolean {
  return config.version === undefined ? [RUNTIME, IMAGES].some((path) => valueAt(config, path)) : Number(config.version) >= 3;
}

export function placesIn(config: Table): Record<Place, string[]> {
  const split = hasSplitTables(config);
  const [runtime, images] = split ? [RUNTIME, IMAGES] : [CRI, CRI];
  const name = (valueAt(config, [...runtime, 'containerd', 'default_runtime_name']) as string | undefined) || 'runc';
  const handler = [...runtime, 'containerd', 'runtimes', name];
  return {
    runtime,
    images,
    handler,
    sandboxImage: [...images, ...(split ? ['pinned_images', 'sandbox'] : ['sandbox_image'])],
    snapshotter: [...images, ...(split ? [] : ['containerd']), 'snapshotter'],
    systemdCgroup: optionOf(config, handler, 'SystemdCgroup'),
  };
}

/** containerd takes a runtime's options in any case of letters. */
export function optionOf(config: Table, handler: string[], name: string): string[] {
  const options = valueAt(config, [...handler, 'options']);
  const written = Object.keys(isTable(options) ? options : {}).find((key) => key.toLowerCase() === name.toLowerCase());
  return [...handler, 'options', written ?? name];
}

export function sandboxImageIn(config: Table): string | undefined {
  const name = valueAt(config, placesIn(config).sandboxImage);
  return typeof name === 'string' && name !== '' ? name : undefined;
}

export function shimIn(config: Table): string | undefined {
  return valueAt(config, [...placesIn(config).handler, 'runtime_type']) as string | undefined;
}
