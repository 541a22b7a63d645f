import type { Architecture, FetchProgress, PackageName, ProgramOptions, Release } from './types.ts';

export interface SourceContext {
  architecture: Architecture;
  /** Where a source may keep its package index between runs. */
  indexDir: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  docker?: ProgramOptions['docker'];
}

export interface Staging {
  /** Becomes the cache's entry. It starts with an empty `bin`. */
  entryDir: string;
  /** For downloads and whatever else is not kept. */
  workDir: string;
  report: (progress: Omit<FetchProgress, 'label'>) => void;
}

export interface Offer {
  version: string;
  neededBytes: number;
  /** The source is known to have nothing newer in this version's line. */
  newestOfLine: boolean;
  fetch: (staging: Staging) => Promise<void>;
}

/** Its questions throw when the source does not answer, and fetch nothing large. */
export interface Source {
  readonly id: Release['source'];
  carries(name: PackageName): boolean;
  /** `wanted` is a version or a line. */
  find(name: PackageName, wanted: string): Promise<Offer | undefined>;
  versions(name: PackageName): Promise<string[]>;
  /** For a request with no version that no source could meet: a version that does as well as the pinned one. */
  standIn?(name: PackageName): Promise<Offer | undefined>;
}

/** This machine lacks the tool or the setting that a source needs, so the source was not asked. */
export class Unavailable extends Error {}

/** Asks once for each key, however many callers wait. A failure is not kept, so a later call asks again. */
export function once<T>(ask: (key: string) => Promise<T>): (key?: string) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (key = '') => {
    const answer = answers.get(key) ?? ask(key);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}
