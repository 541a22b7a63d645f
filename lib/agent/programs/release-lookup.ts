import { messageOf, UsageError } from '../../errors.ts';
import { type Offer, type Source, Unavailable } from './source.ts';
import type { PackageName, Release } from './types.ts';
import { isSupported, nearest, oldestFirst } from './versions.ts';

export interface Found {
  source: Release['source'];
  offer: Offer;
}

const TITLES: Record<Release['source'], string> = {
  'conda-forge': 'conda-forge',
  debian: 'Debian',
  official: 'the official download',
  machine: "this machine's own copy",
  image: 'the official image',
};

/** One round of questions about a package. It remembers which sources failed, to spare them and to name them. */
export class ReleaseLookup {
  private readonly sources: Source[];
  private readonly failures = new Map<Source, unknown>();

  constructor(
    private readonly name: PackageName,
    sources: Source[],
    private readonly signal?: AbortSignal,
  ) {
    this.sources = sources.filter((source) => source.carries(name));
  }

  /** The answer of the first source that makes an offer. */
  async first(question: (source: Source) => Promise<Offer | undefined> | undefined): Promise<Found | undefined> {
    for (const source of this.sources) {
      const offer = await this.ask(source, async () => question(source));
      if (offer) return { source: source.id, offer };
    }
    return undefined;
  }

  async versions(cached: string[]): Promise<string[]> {
    const lists = await Promise.all(this.sources.map((source) => this.ask(source, () => source.versions(this.name))));
    return oldestFirst([...cached, ...lists.flatMap((list) => list ?? [])].filter((version) => isSupported(this.name, version)));
  }

  async notFound(wanted: string, cached: string[]): Promise<UsageError> {
    const asked = new Map(this.failures);
    const others = nearest(wanted, await this.versions(cached));
    const advice = others.length > 0 ? ` The nearest versions that are: ${others.join(', ')}.` : '';
    const lines = this.sources.map((source) => {
      const failure = asked.get(source);
      if (failure === undefined) return `  ${TITLES[source.id]} does not have it`;
      return `  ${TITLES[source.id]} ${failure instanceof Unavailable ? 'cannot be used' : 'did not answer'}: ${messageOf(failure)}`;
    });
    if ([...asked.values()].some((failure) => !(failure instanceof Unavailable))) {
      lines.push('Check the network, or name a mirror: see docs/programs.md.');
    }
    return new UsageError([`${this.name} ${wanted} is not available.${advice}`, ...lines].join('\n'));
  }

  private async ask<T>(source: Source, question: () => Promise<T>): Promise<T | undefined> {
    if (this.failures.has(source)) return undefined;
    try {
      return await question();
    } catch (error) {
      this.signal?.throwIfAborted();
      this.failures.set(source, error);
      return undefined;
    }
  }
}
