import { readFile } from 'node:fs/promises';
import type { Architecture } from '../../agent/programs/types.ts';
import { buildImage } from './build.ts';
import type { Image } from './image.ts';

/** What upstream's pause program does: nothing, until it is told to stop. */
const PAUSE = ['/bin/sh', '-c', "trap 'exit 0' INT TERM; sleep 2147483647 & wait"];

export type ImageMaker = (role: string) => Promise<Image>;

/** Each holds a busybox, and a proof or a matrix has dozens of agents that need the same ones. */
const made = new Map<string, Promise<Image>>();

/** Builds each role's image from the static busybox at this path, once. */
export function imageMaker(busyboxPath: string, architecture: Architecture): ImageMaker {
  const make = async (role: string): Promise<Image> =>
    buildImage({ busybox: await readFile(busyboxPath), architecture, role, command: role === 'pause' ? PAUSE : ['/bin/sh'] });
  return (role) => {
    const key = JSON.stringify([busyboxPath, architecture, role]);
    return made.get(key) ?? made.set(key, make(role)).get(key)!;
  };
}

/** `registry.example/team/pause:3.10` is the tag `3.10` in the repository `team/pause`. */
export function splitImageName(name: string): { host: string; repository: string; tag: string } {
  const [, named = 'docker.io', repository = name, tag = 'latest'] =
    /^(?:([^/]*[.:][^/]*|localhost)\/)?([^:@]+)(?::([^@]+))?/.exec(name) ?? [];
  // containerd lists Docker Hub's images under this name alone.
  const host = named === 'index.docker.io' ? 'docker.io' : named;
  return { host, repository: host === 'docker.io' && !repository.includes('/') ? `library/${repository}` : repository, tag };
}

/** As the CRI lists it, with its registry and its tag, and with no digest. */
export function fullImageName(name: string): string {
  const { host, repository, tag } = splitImageName(name);
  return `${host}/${repository}:${tag}`;
}
