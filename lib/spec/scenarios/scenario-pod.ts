import type { V1Pod } from '@kubernetes/client-node';
import type { ApiObject } from '../objects.ts';
import type { CsiDriver } from '../plugins.ts';
import type { PodView } from '../pod-view.ts';
import type { Pod } from '../pods.ts';
import type { StaticPod } from '../static-pods.ts';
import type { Tools } from '../tools.ts';
import { claimsOf, CONTENT, manifestOf, objectName, type Shape, VOLUME } from './shapes.ts';
import { type Order, orderFile, ORDERS } from './workload.ts';

export function rivalName(pod: string): string {
  return `rival-of-${pod}`;
}

/** The pod of one scenario, with the object that it mounts. */
export class ScenarioPod {
  /** As the API and the runtime know it. */
  readonly name: string;
  readonly manifest: V1Pod;
  object?: ApiObject;
  /** One of these two, once it has been created. */
  apiPod?: Pod;
  staticPod?: StaticPod;
  isWanted = true;
  /** A second pod that asks for the same port, device or volume. */
  rival?: ScenarioPod;

  constructor(
    readonly tools: Tools,
    base: string,
    readonly shape: Shape,
    limits?: Record<string, string>,
    owner?: string,
  ) {
    this.name = shape.includes('static') ? `${base}-${tools.node.name}` : base;
    this.manifest = manifestOf(base, shape, limits, owner);
  }

  get view(): PodView {
    return (this.apiPod ?? this.staticPod)!;
  }

  /** What the CSI driver calls its volume. */
  get volumeHandle(): string {
    return `${this.tools.namespace}-${objectName(this.name)}`;
  }

  async createObjects(driver?: CsiDriver): Promise<void> {
    const { objects, node } = this.tools;
    const metadata = { name: objectName(this.name) };
    const data = { [CONTENT]: 'first' };
    if (this.shape.includes('csi-volume')) {
      const claim = (this.object = await driver!.claim(metadata.name));
      await node.writeFile(`${claim.folder}/${CONTENT}`, data[CONTENT]);
    } else if (this.shape.includes('secret-volume')) {
      this.object = await objects.create({ kind: 'Secret', metadata, stringData: data });
    } else if (this.shape.includes('config-volume') || this.shape.includes('sub-path')) {
      this.object = await objects.create({ kind: 'ConfigMap', metadata, data });
    }
  }

  async create(): Promise<void> {
    this.isWanted = true;
    if (this.shape.includes('static')) this.staticPod = await this.tools.staticPods.create(this.manifest);
    else this.apiPod = await this.tools.pods.create(this.manifest);
  }

  async delete(graceSeconds?: number): Promise<void> {
    this.isWanted = false;
    await (this.staticPod?.remove() ?? this.apiPod!.delete(graceSeconds));
  }

  async createRival(): Promise<void> {
    const rival = new ScenarioPod(this.tools, rivalName(this.name), claimsOf(this.shape), {}, this.name);
    await rival.create();
    this.rival = rival;
  }

  order(container: string, order: Order): Promise<void> {
    return this.view.writeScratch(orderFile(container), ORDERS[order]);
  }

  /** Records whether its volume has its file. */
  async lookAtVolume(): Promise<void> {
    if (!this.object || !this.view.latest()) return;
    const [plugin, volume] = this.shape.includes('csi-volume')
      ? ['csi', `${this.volumeHandle}/mount`]
      : [this.shape.includes('secret-volume') ? 'secret' : 'configmap', VOLUME];
    await this.tools.look(`${this.view.volumeFolder(plugin, volume)}/${CONTENT}`);
  }
}
