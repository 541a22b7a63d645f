import { CoreV1Api, StorageV1Api, type V1Volume } from '@kubernetes/client-node';
import { AS_MERGE_PATCH, unlessThere } from '../node/api.ts';
import { CSI_DRIVER, CSI_VOLUMES, DEVICE, DEVICE_COUNT } from '../node/names.ts';
import type { ClusterAccess } from '../node/provider.ts';
import type { Testbed } from '../node/testbed.ts';
import type { EntryOf, Plugin } from '../recording/entry.ts';
import { firstEntry, type Moment } from '../recording/moments/moment.ts';
import { entriesOf } from '../recording/recording.ts';
import { nodeShows } from '../recording/moments/node-moments.ts';
import { worded } from '../recording/moments/wording.ts';
import type { ApiObject, Objects } from './objects.ts';
import { given } from './waiting.ts';

/** A PersistentVolumeClaim that is bound to a volume of podproof's CSI driver. */
export interface Claim extends ApiObject {
  /** For a pod's `volumes`. It has the claim's name. */
  volume: V1Volume;
  /** The folder of the node that holds its files. */
  folder: string;
  /** The kubelet has called the driver for it, with a method such as `NodeUnstageVolume`. */
  called(method: string, since: number): Moment;
  /** The driver has answered OK to such a call. */
  answered(method: string, since: number): Moment;
  calls(method: string, since?: number): EntryOf<'cri-begin'>[];
}

export interface CsiDriver {
  claim(name: string, accessMode?: string): Promise<Claim>;
  registered(since: number): Moment;
}

export interface DevicePlugin {
  /** The kubelet has begun to watch a plugin's devices. */
  registered(since: number): Moment;
  /** The node's object offers so many devices. */
  offers(count: number, since: number): Moment;
}

/** podproof's own plugins for the kubelet. They are no pods, so they run on through a reboot unless the spec stops them. */
export class Plugins {
  constructor(
    private readonly testbed: Testbed,
    private readonly access: ClusterAccess,
    private readonly objects: Objects,
  ) {}

  /** Resolves once the kubelet has registered it. */
  async startCsiDriver(): Promise<CsiDriver> {
    const driver = await this.launchCsiDriver();
    await given(this.testbed, driver.registered(0));
    return driver;
  }

  /** The same, without waiting. */
  async launchCsiDriver(): Promise<CsiDriver> {
    // It belongs to no namespace, so the rounds on one control plane share it.
    const spec = { attachRequired: false, podInfoOnMount: true };
    // Its v1 came with Kubernetes 1.18.
    const { resources } = await this.access.kubeConfig.makeApiClient(StorageV1Api).getAPIResources();
    const apiVersion = `storage.k8s.io/${resources.some(({ kind }) => kind === 'CSIDriver') ? 'v1' : 'v1beta1'}`;
    await this.objects.create({ apiVersion, kind: 'CSIDriver', metadata: { name: CSI_DRIVER }, spec }).catch(unlessThere);
    await this.testbed.node.plugins.start('csi-driver');
    return {
      claim: (name, accessMode = 'ReadWriteOnce') => this.claim(name, accessMode),
      registered: (since) => registered('CSI driver', since, 'cri', 'NodeGetInfo'),
    };
  }

  /** Resolves once the node offers its devices. A second plugin offers the same ones, as one that replaces the first does. */
  async startDevicePlugin(plugin: Exclude<Plugin, 'csi-driver'> = 'device-plugin'): Promise<DevicePlugin> {
    const { testbed } = this;
    const devices: DevicePlugin = {
      registered: (since) => registered('device plugin', since, 'cri-begin', 'ListAndWatch'),
      offers: (count, since) =>
        worded(
          nodeShows(`the node offers ${count} devices`, since, ({ extended }) => (extended?.[DEVICE] ?? '0') === String(count)),
          `The node offered ${count} devices`,
          `The node did not offer ${count} devices`,
        ),
    };
    const since = testbed.recording.now();
    await testbed.node.plugins.start(plugin);
    await given(testbed, devices.registered(since));
    await given(testbed, devices.offers(DEVICE_COUNT, since));
    return devices;
  }

  /** Both sides are bound by hand, since the cluster may have no controllers. */
  private async claim(name: string, accessMode: string): Promise<Claim> {
    const { objects, testbed, access } = this;
    const { namespace } = access;
    const volumeName = `${namespace}-${name}`;
    const [capacity, accessModes] = [{ storage: '1Mi' }, [accessMode]];
    const claim = await objects.create({
      kind: 'PersistentVolumeClaim',
      metadata: { name, annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
      spec: { accessModes, resources: { requests: capacity }, storageClassName: '', volumeName },
    });
    await objects.create({
      kind: 'PersistentVolume',
      metadata: { name: volumeName },
      spec: {
        ...{ accessModes, capacity, csi: { driver: CSI_DRIVER, volumeHandle: volumeName, fsType: 'ext4' } },
        claimRef: { namespace, name, uid: (await claim.read()).metadata!.uid },
      },
    });
    const body = { status: { phase: 'Bound', accessModes, capacity } };
    await access.kubeConfig
      .makeApiClient(CoreV1Api)
      .patchNamespacedPersistentVolumeClaimStatus({ namespace, name, body }, AS_MERGE_PATCH);

    const isFor = ({ call }: EntryOf<'cri' | 'cri-begin'>, method: string): boolean =>
      call.volume === volumeName && call.method === method;
    return {
      ...claim,
      volume: { name, persistentVolumeClaim: { claimName: name } },
      folder: `${CSI_VOLUMES}/${volumeName}`,
      called: (method, since) =>
        worded(
          firstEntry(
            `the kubelet calls ${method} for volume ${name}`,
            since,
            (entry) => entry.kind === 'cri-begin' && isFor(entry, method),
          ),
          `The kubelet had called ${method} for volume ${name}`,
          `The kubelet had not called ${method} for volume ${name}`,
        ),
      answered: (method, since) =>
        worded(
          firstEntry(
            `${method} succeeds for volume ${name}`,
            since,
            (entry) => entry.kind === 'cri' && entry.outcome.code === 'OK' && isFor(entry, method),
          ),
          `${method} had succeeded for volume ${name}`,
          `${method} had not succeeded for volume ${name}`,
        ),
      calls: (method, since = 0) =>
        entriesOf(testbed.recording.entries, 'cri-begin').filter((entry) => entry.t >= since && isFor(entry, method)),
    };
  }
}

function registered(plugin: string, since: number, kind: 'cri' | 'cri-begin', method: string): Moment {
  const moment = firstEntry(
    `the kubelet has registered the ${plugin}`,
    since,
    (entry) => entry.kind === kind && entry.call.method === method && (entry.kind !== 'cri' || entry.outcome.code === 'OK'),
  );
  return worded(moment, `The kubelet had registered the ${plugin}`, `The kubelet had not registered the ${plugin}`);
}
