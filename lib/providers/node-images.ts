import { readFile } from 'node:fs/promises';
import type { Architecture } from '../agent/programs/types.ts';
import { buildImage } from '../images/build.ts';
import type { Image } from '../images/image.ts';

/** What upstream's pause program does: nothing, until it is told to stop. */
const PAUSE = ['/bin/sh', '-c', "trap 'exit 0' INT TERM; sleep 2147483647 & wait"];

export type ImageMaker = (role: string) => Promise<Image>;

/** Builds each role's image from the static busybox at this path, once. */
export function imageMaker(busyboxPath: string, architecture: Architecture): ImageMaker {
  const made = new Map<string, Promise<Image>>();
  const make = async (role: string): Promise<Image> =>
    buildImage({ busybox: await readFile(busyboxPath), architecture, role, command: role === 'pause' ? PAUSE : ['/bin/sh'] });
  return (role) => made.get(role) ?? made.set(role, make(role)).get(role)!;
}

/** `registry.example/team/pause:3.10` is the tag `3.10` in the repository `team/pause`. */
export function splitImageName(name: string): { host: string; repository: string; tag: string } {
  const [, host = 'docker.io', repository = name, tag = 'latest'] =
    /^(?:([^/]*[.:][^/]*|localhost)\/)?([^:@]+)(?::([^@]+))?/.exec(name) ?? [];
  return { host, repository: host === 'docker.io' && !repository.includes('/') ? `library/${repository}` : repository, tag };
}
