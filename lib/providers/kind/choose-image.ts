import type { ExecaError } from 'execa';
import type { Programs } from '../../agent/programs/types.ts';
import { isNewerThanKnown } from '../../agent/programs/known.ts';
import { newest } from '../../agent/programs/versions.ts';
import { ifAvailable } from '../../agent/releases.ts';
import { minorOf } from '../../agent/versions.ts';
import { messageOf, UsageError } from '../../errors.ts';
import type { Engine } from './engine.ts';
import { qualifiedName } from './image-names.ts';
import { buildNodeImage } from './image/build.ts';
import { stockImageFor, stockImages } from './stock-images.ts';

export interface KindHost {
  engine: Engine;
  /** For the engine's architecture. */
  programs: Programs;
  /** Build a missing node image from packages, where it would otherwise be pulled. */
  buildsImages: boolean;
  signal: AbortSignal;
  /** Undefined when the step under `key` is over. */
  onStage: (key: string, text: string | undefined) => void;
}

export interface ImageChoice {
  name: string;
  /** Its Kubernetes version, where that is known before the image is at hand. */
  version?: string;
  route: 'present' | 'pull' | 'build';
}

/** The name under which `build-image` leaves an image, and under which a run looks for one. */
export function builtImageName(version: string): string {
  return `podproof/node:v${version}`;
}

function requireImageName(name: string): void {
  if (!/^\w[\w.:/@-]*$/.test(name))
    throw new UsageError(`"${name}" is not the name of an image. Give one such as kindest/node:v1.34.3.`);
}

export function requireKindCanRun(version: string): void {
  if (minorOf(version) < 19)
    throw new UsageError(`kind cannot run kubelet ${version}, only 1.19 and later. Use --provider native, on cgroup v1.`);
}

export async function namedImage({ engine }: KindHost, name: string): Promise<ImageChoice> {
  requireImageName(name);
  return { name, route: (await isPresent(engine, name)) ? 'present' : 'pull' };
}

/**
 * The stock image of a version, or one that was built for it. Failing both, a stock image of its minor, into which it can be put.
 * A minor that is newer than podproof knows is put into the newest image.
 */
export async function imageFor(host: KindHost, wanted: string): Promise<ImageChoice> {
  const { engine, programs, buildsImages } = host;
  const stock = stockImageFor(wanted);
  if (stock && (await isPresent(engine, stock.image))) return { name: stock.image, version: stock.version, route: 'present' };

  const tags = await engine.docker(['images', '--format', '{{.Tag}}', 'podproof/node']);
  // A tag such as v1.34.3-patched is the user's own, and serves only where it is named.
  const built = newest(wanted, tags.match(/(?<=^v)\d+\.\d+\.\d+$/gm) ?? []);
  if (built) return { name: builtImageName(built), version: built, route: 'present' };

  const isUnknown = isNewerThanKnown('kubernetes', wanted);
  if (buildsImages) {
    const unreleased = isUnknown && !(await ifAvailable(programs.resolve({ name: 'kubernetes', version: wanted })));
    const newestRelease = unreleased ? (await programs.versions('kubernetes')).at(-1) : undefined;
    if (newestRelease && newestRelease !== wanted) return imageFor(host, newestRelease);
    const { version } = await programs.resolve({ name: 'kubernetes', version: wanted });
    return { name: builtImageName(version), version, route: 'build' };
  }
  const nearest = stock ?? stockImageFor(`1.${minorOf(wanted)}`) ?? (isUnknown ? stockImages().at(-1) : undefined);
  if (nearest)
    return {
      name: nearest.image,
      version: nearest.version,
      route: (await isPresent(engine, nearest.image)) ? 'present' : 'pull',
    };
  const minors = [...new Set(stockImages().map(({ version }) => `1.${minorOf(version)}`))];
  throw new UsageError(
    `podproof knows no stock node image for Kubernetes ${wanted}; it knows those of ${minors.join(', ')}. ` +
      `Give one with --node-image, run podproof build-image --kubelet ${wanted}, or use --provider native.`,
  );
}

export async function obtainImage(host: KindHost, { name, version, route }: ImageChoice): Promise<void> {
  const { engine, programs, signal, onStage } = host;
  try {
    if (route === 'build') {
      await buildNodeImage({
        engine,
        programs,
        signal,
        kubernetes: version!,
        tag: name,
        onStage: (text) => onStage(name, `Building ${name}: ${text}`),
      });
    } else if (route === 'pull') {
      onStage(name, `Pulling ${name}`);
      await engine.docker(['pull', '--quiet', qualifiedName(engine, name)], { cancelSignal: signal, timeout: 30 * 60_000 });
    }
  } catch (error) {
    signal.throwIfAborted();
    const advice =
      route === 'pull' ? '\nCheck its name. Where no registry can be reached, podproof build-image makes one from packages.' : '';
    throw new UsageError(
      `The node image ${name} is missing, and could not be ${route === 'pull' ? 'pulled' : 'built'}.\n${messageOf(error)}${advice}`,
    );
  } finally {
    onStage(name, undefined);
  }
}

async function isPresent(engine: Engine, name: string): Promise<boolean> {
  return engine.docker(['image', 'inspect', '--format', '{{.Id}}', name], { timeout: 30_000 }).then(
    () => true,
    (error: unknown) => {
      // Taken for a missing image, a hang would be followed by half an hour's wait for the pull.
      if ((error as Partial<ExecaError>).timedOut)
        throw new UsageError(`The container engine hangs. Restart it.\n${messageOf(error)}`);
      return false;
    },
  );
}
