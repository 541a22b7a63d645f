// Follows a node's settings to its files, and takes of each what podproof knows to bear on how pods run.
import { posix } from 'node:path';
import { RUNTIME_SPEC_SHAPE } from '../../agent/known/json-files.ts';
import { KUBELET_CONFIG_SHAPE } from '../../agent/known/kubelet.ts';
import type { Shape } from '../../agent/known/shape.ts';
import { type Reference, type Rulings, sift, type Sifted } from '../../agent/known/sift.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { whichOn } from '../inspect/programs.ts';
import type { Source } from '../inspect/source.ts';
import { Copier } from './copier.ts';
import { type Format, JSON_FILE, KUBELET, nameServersIn } from './formats.ts';

export interface Choices {
  binaries: boolean;
  /** Settings and files that the user has read, to be taken as they are. */
  take: string[];
}

export class Taker {
  readonly copier: Copier;
  /** What may bear on pods and may hold a credential, by the names that `--take` and `leaveOut` have for it. */
  readonly withheld = new Set<string>();
  /** The part of that which `--no-binaries` leaves out. */
  readonly binaries = new Set<string>();
  readonly unused = new Set<string>();
  /** What a setting names, and the node lacks. */
  readonly missing = new Set<string>();
  /** The kubelet's files as the node has them, in the order of reading. */
  readonly ofKubelet: Record<string, unknown>[] = [];
  private readonly followed = new Map<string, boolean>();

  constructor(
    readonly source: Source,
    rootDir: string,
    readonly choices: Choices,
  ) {
    this.copier = new Copier(source, rootDir);
  }

  /** Undefined if the node lacks the file. */
  async read(path: string, format: Pick<Format, 'read'>): Promise<unknown> {
    try {
      const text = await this.copier.read(path);
      return text === undefined ? undefined : format.read(text);
    } catch (error) {
      throw error instanceof UsageError
        ? error
        : new UsageError(`The node's configuration cannot be used. ${path}: ${messageOf(error)}`);
    }
  }

  /** Sifts twice: to learn what files the settings name, and then with what became of those. `prefix` leads each name. */
  async settle<Result extends Sifted>(sifter: (rulings: Rulings) => Result, prefix = ''): Promise<Result['kept']> {
    const trusted = this.choices.take.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
    for (const reference of sifter({ trusted }).references) await this.follow(reference);
    const { kept, unknown, unused } = sifter({ trusted, isWithheld: ({ kind, path }) => !this.followed.get(`${kind} ${path}`) });
    for (const { name } of unknown) this.withheld.add(prefix + name);
    for (const name of unused) this.unused.add(prefix + name);
    return kept;
  }

  /** With no `program`, its settings are named by the file, as in `/etc/base.json:process.env`. */
  async rewrite(path: string, value: unknown, format: Format, shape: Shape, program?: string): Promise<void> {
    const kept = await this.settle((rulings) => sift(value, shape, program ?? '', rulings), program ? '' : `${path}:`);
    await this.copier.write(path, format.write(kept ?? {}));
  }

  /** `from` is where to read it. False if it is withheld: nothing can tell what a script holds. */
  async program(path: string, from = path): Promise<boolean> {
    const isTrusted = this.choices.take.includes(path);
    if (!this.choices.binaries && !isTrusted) this.binaries.add(path);
    else if (await this.copier.copy(path, from, { onlyCompiled: !isTrusted })) return true;
    this.withheld.add(path);
    return false;
  }

  /** Takes what a setting names. */
  async follow(reference: Reference): Promise<void> {
    const key = `${reference.kind} ${reference.path}`;
    if (this.followed.has(key)) return;
    this.followed.set(key, true);
    this.followed.set(key, await this.take(reference));
  }

  /** False if the setting must go with its file. */
  private async take({ kind, path: named }: Reference): Promise<boolean> {
    // They are read before the file that names them is sifted.
    if (kind === 'containerd imports') return true;
    const path = kind === 'program' && !named.includes('/') ? await whichOn(this.source, named) : posix.resolve('/', named);
    const found = path === undefined ? undefined : await this.source.look(path);
    if (path === undefined || !found) {
      this.missing.add(named);
      return true;
    }
    if (kind === 'program') return this.program(path);
    const files = found.kind === 'file' ? [path] : kind === 'place' ? [] : await this.copier.filesUnder(path);
    if (kind === 'opaque' && files.length > 0 && !this.choices.take.includes(path)) {
      this.withheld.add(path);
      return false;
    }
    if (found.kind === 'folder') await this.copier.makeFolder(path);
    for (const file of files) await this.takeFile(kind, file);
    return true;
  }

  private async takeFile(kind: Reference['kind'], path: string): Promise<unknown> {
    if (kind === 'programs') return this.program(path);
    if (kind === 'opaque') return this.copier.copy(path, path, { onlyCompiled: false });
    if (kind === 'name servers') return this.copier.write(path, (await this.read(path, { read: nameServersIn })) as string);
    if (kind === 'runtime spec') return this.rewrite(path, await this.read(path, JSON_FILE), JSON_FILE, RUNTIME_SPEC_SHAPE);
    if (kind === 'kubelet config' || (kind === 'kubelet drop-ins' && path.endsWith('.conf'))) {
      const value = (await this.read(path, KUBELET)) as Record<string, unknown>;
      this.ofKubelet[kind === 'kubelet config' ? 'unshift' : 'push'](value);
      return this.rewrite(path, value, KUBELET, KUBELET_CONFIG_SHAPE, 'kubelet');
    }
    return undefined;
  }
}
