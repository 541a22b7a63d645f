// Finds the pods in a user's manifests. No error quotes a file's text, since it may hold a Secret.
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { V1ConfigMap, V1ObjectMeta, V1PodSpec, V1Secret } from '@kubernetes/client-node';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { Composer, type Document, isNode, LineCounter, Parser } from 'yaml';
import { requireModestShape, textOf } from '../../agent/user-files.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { podSpecSchema } from './pod-schema.ts';

/** A chart with its definitions of resources has a few. */
const MAX_BYTES = 32 * 2 ** 20;
const MAX_FILES = 5000;
export const MAX_WORKLOADS = 1000;
/** The schemas of custom resources are the deepest manifests. */
const MAX_NESTING = 200;
const MAX_ALIASES = 1000;

export interface Workload {
  kind: string;
  name: string;
  /** Such as `deploy/web.yaml:12`. */
  source: string;
  spec: V1PodSpec;
}

export interface Manifests {
  workloads: Workload[];
  /** What real images may need. */
  objects: (V1ConfigMap | V1Secret)[];
}

interface Manifest {
  apiVersion?: unknown;
  kind?: unknown;
  metadata?: V1ObjectMeta;
  items?: unknown;
  spec?: { volumeClaimTemplates?: Manifest[] };
}

type Path = (string | number)[];

/** Each path is a file, a folder or `-`. */
export async function readManifests(paths: string[], input: Readable = process.stdin): Promise<Manifests> {
  const files = [...new Set((await Promise.all(paths.map(filesAt))).flat())];
  if (files.length > MAX_FILES) throw new UsageError(`--workload names more than the limit of ${MAX_FILES} files.`);
  const found: Found = { workloads: [], objects: [], owners: new Set() };
  let left = MAX_BYTES;
  for (const file of files) {
    const name = file === '-' ? 'standard input' : file;
    try {
      const bytes = await getStreamAsBuffer(file === '-' ? input : createReadStream(file), { maxBuffer: left });
      left -= bytes.length;
      readFile(textOf(bytes), name, found);
    } catch (error) {
      if (error instanceof MaxBufferError)
        throw new UsageError(`With ${name}, the manifests are over the limit of ${MAX_BYTES / 2 ** 20} MiB.`);
      throw error instanceof UsageError ? error : new UsageError(`${name}: ${messageOf(error)}`);
    }
  }
  // `kubectl get all` gives a Deployment, its ReplicaSets and their pods.
  const workloads = found.workloads.filter(({ owner }) => !owner || !found.owners.has(owner));
  if (workloads.length === 0) throw new UsageError(`${paths.join(', ')} has no pod, and nothing with a pod template.`);
  if (workloads.length > MAX_WORKLOADS)
    throw new UsageError(`${workloads.length} workloads are over the limit of ${MAX_WORKLOADS}.`);
  return { workloads, objects: found.objects };
}

async function filesAt(path: string): Promise<string[]> {
  if (path === '-') return [path];
  const found = await stat(path).catch(() => {
    throw new UsageError(`The workload ${path} does not exist. Give a file, a folder, or - for standard input.`);
  });
  if (!found.isDirectory()) return [path];
  const entries = await readdir(path, { recursive: true, withFileTypes: true });
  return entries
    .flatMap((entry) => (!entry.isDirectory() && /\.(ya?ml|json)$/.test(entry.name) ? join(entry.parentPath, entry.name) : []))
    .sort();
}

interface Found extends Manifests {
  workloads: (Workload & { owner?: string })[];
  /** As `KIND/NAME`. */
  owners: Set<string>;
}

function readFile(text: string, file: string, found: Found): void {
  requireModestShape(text, { nesting: MAX_NESTING, tokens: Infinity });
  const lineCounter = new LineCounter();
  const at = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}`;
  // As kubectl does, it reads YAML 1.1, in which a mode such as 0644 is octal.
  const composer = new Composer({ version: '1.1', uniqueKeys: false, logLevel: 'error' });
  for (const document of composer.compose(new Parser(lineCounter.addNewLine).parse(text))) {
    const [error] = document.errors;
    const fail = (offset: number, why: string): never => {
      const template = /(^|: |- ) {0,100}\{\{/m.exec(text.slice(document.range[0], document.range[1]));
      throw new UsageError(
        template
          ? `${at(document.range[0] + template.index)}: It is a template. Give the output of helm template.`
          : `${at(offset)}: ${why}.`,
      );
    };
    if (error) fail(error.pos[0], `It is not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`);
    let value: unknown;
    try {
      // Kubernetes takes null for a field that is left out.
      value = JSON.parse(
        JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIASES })),
        (_key, part: unknown) => part ?? undefined,
      );
    } catch {
      fail(document.range[0], `It has an alias with no anchor or within its own, or more than the limit of ${MAX_ALIASES}`);
    }
    for (const [path, manifest] of manifestsIn(value, [])) {
      if (typeof manifest.kind !== 'string') fail(offsetOf(document, path), 'It has an apiVersion, and no kind');
      const { kind, metadata } = manifest as Manifest & { kind: string };
      const name = String(metadata?.name ?? metadata?.generateName ?? 'unnamed');
      if (kind === 'ConfigMap' || kind === 'Secret') found.objects.push(manifest as V1Secret);
      for (const [within, given] of podSpecsIn(manifest, path, kind === 'Pod')) {
        const { data, error: flaw } = podSpecSchema.safeParse(given);
        const [issue] = flaw?.issues ?? [];
        if (issue) fail(offsetOf(document, [...within, ...(issue.path as Path)]), `${issue.path.join('.')}: ${issue.message}`);
        const owner = metadata?.ownerReferences?.[0];
        const source = at(offsetOf(document, path));
        found.workloads.push({
          kind,
          name,
          source,
          spec: withClaims(data as V1PodSpec, manifest),
          owner: owner && `${owner.kind}/${owner.name}`,
        });
        found.owners.add(`${kind}/${name}`);
      }
    }
  }
}

/** Of the nearest part of the path that exists. */
function offsetOf(document: Document, path: Path): number {
  const node = path.length === 0 ? document.contents : document.getIn(path, true);
  return isNode(node) ? (node.range?.[0] ?? 0) : path.length === 0 ? 0 : offsetOf(document, path.slice(0, -1));
}

function manifestsIn(value: unknown, path: Path): [Path, Manifest][] {
  if (Array.isArray(value)) return value.flatMap((item, index) => manifestsIn(item, [...path, index]));
  const manifest = (value ?? {}) as Manifest;
  if (typeof manifest.kind !== 'string') return manifest.apiVersion && manifest.metadata ? [[path, manifest]] : [];
  return manifest.kind.endsWith('List') && manifest.items ? manifestsIn(manifest.items, [...path, 'items']) : [[path, manifest]];
}

/** A custom resource may have its templates anywhere, under a key such as `template` or `podTemplate`. */
function podSpecsIn(value: unknown, path: Path, isTemplate: boolean): [Path, unknown][] {
  if (typeof value !== 'object' || value === null) return [];
  const { spec } = value as { spec?: { containers?: unknown } };
  if (isTemplate && spec?.containers !== undefined) return [[[...path, 'spec'], spec]];
  return Object.entries(value).flatMap(([key, part]) =>
    key === 'status' || key === 'openAPIV3Schema'
      ? []
      : podSpecsIn(part, [...path, Array.isArray(value) ? Number(key) : key], /template$/i.test(key)),
  );
}

/** As a StatefulSet's controller adds them. */
function withClaims(spec: V1PodSpec, { spec: owner }: Manifest): V1PodSpec {
  const names = (owner?.volumeClaimTemplates ?? []).flatMap(({ metadata }) => metadata?.name ?? []);
  const claims = names.map((name) => ({ name, persistentVolumeClaim: { claimName: name } }));
  return { ...spec, volumes: [...(spec.volumes ?? []).filter(({ name }) => !names.includes(name)), ...claims] };
}
