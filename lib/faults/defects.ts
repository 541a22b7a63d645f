import type { Node } from '../node/node.ts';

/** A bug put into a sound agent, to show that a spec can fail on a path that no real release gets wrong. */
export interface Defect {
  description: string;
  /** The same node, with the bug. */
  afflict(node: Node): Node;
}

/** What dockershim did, done to containerd by the CRI proxy. */
export const statusNeedsImage: Defect = {
  description: 'The CRI proxy fails ContainerStatus for a container once its image is gone.',
  afflict: (node) => ({
    ...node,
    runtime: {
      ...node.runtime,
      async removeImage(id) {
        await node.runtime.removeImage(id);
        const { containers, images } = await node.runtime.inventory();
        if (images.some((image) => image.id === id)) return;
        for (const container of containers.filter(({ imageRef }) => imageRef === id)) {
          await node.proxy.addRule({
            id: `defect-${container.id}`,
            methods: ['ContainerStatus'],
            pod: container.pod.name,
            container: container.name,
            action: {
              type: 'fail',
              code: 'Unknown',
              message: `injected by podproof: the image of this container, ${id}, is gone`,
            },
          });
        }
      },
    },
  }),
};
