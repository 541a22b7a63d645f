import { readFileSync } from 'node:fs';
import semver from 'semver';
import { parse } from 'yaml';
import { z } from 'zod';
import { PINS } from '../../agent/programs/catalogue.ts';
import { isFromLine } from '../../agent/programs/known.ts';
import { covers } from '../../agent/programs/versions.ts';

export interface StockImage {
  /** Of Kubernetes, such as `1.33.4`. */
  version: string;
  /** Such as `kindest/node:v1.33.4@sha256:…`. */
  image: string;
}

const PINNED = /^kindest\/node:v(\d+\.\d+\.\d+)@sha256:[0-9a-f]{64}$/;

function imagesByKindRelease(): Record<string, string[]> {
  const text = readFileSync(new URL('../../../clusters/kind/node-images.yaml', import.meta.url), 'utf8');
  return z.record(z.string(), z.array(z.string().regex(PINNED))).parse(parse(text));
}

/** kind 0.20 gave nodes cgroup namespaces of their own, which earlier images cannot set up on cgroup v1. */
export function needsCgroupV2(image: string): boolean {
  return Object.entries(imagesByKindRelease()).some(
    ([release, images]) => semver.lt(release, '0.20.0') && images.includes(image),
  );
}

/** The version of kind that boots an image, which has this version of Kubernetes. */
export function kindFor(image: string, kubernetes: string): string {
  const releases = imagesByKindRelease();
  const publisher = Object.keys(releases).find((release) => releases[release]!.includes(image));
  // From 0.32.0, kind writes kubeadm's v1beta4 for 1.36 and later. kubeadm 1.37 reads nothing older.
  const candidates = publisher ? [publisher] : isFromLine(kubernetes, '1.36') ? Object.keys(releases) : [];
  return semver.rsort([PINS.kind.version, ...candidates])[0]!;
}

/** The images that kind's makers published, oldest version first. */
export function stockImages(): StockImage[] {
  return Object.values(imagesByKindRelease())
    .flat()
    .map((image) => ({ version: image.replace(PINNED, '$1'), image }))
    .sort((a, b) => semver.compare(a.version, b.version));
}

/** The image of exactly `1.33.4`, or the newest of the line `1.33`. */
export function stockImageFor(version: string): StockImage | undefined {
  return stockImages().findLast((stock) => covers(version.replace(/^v/, ''), stock.version));
}
