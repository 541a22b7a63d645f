import { existsSync } from 'node:fs';
import { parseKubelet, parseRuntime } from '../../agent/agent.ts';
import { containerdFor } from '../../agent/releases.ts';
import { incompatibility } from '../../agent/versions.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { builtImageName, requireKindCanRun } from '../../providers/kind/choose-image.ts';
import { buildNodeImage, checkTag } from '../../providers/kind/image/build.ts';
import { openKindHost } from '../choose-provider.ts';
import { withTerminal } from '../environment.ts';

export interface BuildImageOptions {
  kubelet?: string;
  runtime?: string;
  containerdConfig?: '2' | '3';
  tag?: string;
  save?: string;
  privateEngine?: boolean;
}

export async function buildImage(options: BuildImageOptions): Promise<void> {
  const kubelet = options.kubelet === undefined ? { version: undefined } : parseKubelet(options.kubelet);
  const runtime = parseRuntime(options.runtime ?? 'containerd');
  if ('path' in kubelet || 'path' in runtime || runtime.name === 'docker') {
    throw new UsageError(
      'A node image is built from releases of Kubernetes and containerd. Give your own file to run, which installs it in the worker.',
    );
  }
  if (kubelet.version !== undefined) requireKindCanRun(kubelet.version);
  if (options.tag !== undefined) checkTag(options.tag);
  if (options.privateEngine && options.save === undefined)
    throw new UsageError('A private engine is removed at the end, with its images. Add --save FILE.');
  if (options.save !== undefined && existsSync(options.save))
    throw new UsageError(`${options.save} exists. Move it away, or give --save another name.`);

  await withTerminal(async (terminal) => {
    const { host, owner } = await openKindHost(terminal, { provider: 'kind', privateEngine: options.privateEngine });
    const { engine, programs, signal } = host;
    try {
      const { version: kubernetes } = await programs.resolve({ name: 'kubernetes', ...kubelet });
      const containerd = await (runtime.version ? programs.resolve(runtime) : containerdFor(programs, kubernetes));
      const obstacle = incompatibility(kubernetes, containerd);
      if (obstacle) throw new UsageError(obstacle);
      // A run takes the plain name unasked, for its reference too, so only the plain image may have it.
      const variant =
        options.runtime === undefined && options.containerdConfig === undefined ? '' : `-containerd-${containerd.version}`;
      const tag = options.tag ?? `${builtImageName(kubernetes)}${variant}`;
      const configVersion = options.containerdConfig === '3' ? 3 : 2;
      const onStage = (stage: string): void => host.onStage(tag, `Building ${tag}: ${stage}`);
      await buildNodeImage({ engine, programs, signal, kubernetes, containerd: containerd.version, configVersion, tag, onStage });
      if (options.save !== undefined) await engine.docker(['save', `--output=${options.save}`, tag], { cancelSignal: signal });
      terminal.progress.close();
      console.log(
        `Built ${tag}, with Kubernetes ${kubernetes} and containerd ${containerd.version}.${options.save ? ` Saved as ${options.save}.` : ''}`,
      );
    } catch (error) {
      throw error instanceof UsageError ? error : new UsageError(`The node image could not be built.\n${messageOf(error)}`);
    } finally {
      await owner?.stop();
    }
  });
}
