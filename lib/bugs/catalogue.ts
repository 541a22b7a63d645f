import { createRequire } from 'node:module';
import { type Bug, worstFirst } from './bug.ts';

/** `npm run docs` writes the file from the specs and each `bugs.yaml`, which take seconds to load. */
export const BUGS = (createRequire(import.meta.url)('../../suites/bugs.json') as Bug[]).toSorted(worstFirst);

const BY_ID = new Map(BUGS.map((bug) => [bug.id, bug]));

export function bugOf(spec: string): Bug | undefined {
  return BY_ID.get(spec);
}
