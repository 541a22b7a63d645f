import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import didYouMean from 'didyoumean2';
import { UsageError } from '../../errors.ts';
import { isSpecFile, loadOwnSpec } from './own-specs.ts';
import type { Spec } from '../spec.ts';

const SUITES = fileURLToPath(new URL('../../../suites/', import.meta.url));

type CatalogueSpec = Spec & Required<Pick<Spec, 'proof'>>;

async function exportsOf<Exported>(ending: string): Promise<Exported[]> {
  const files = (await readdir(SUITES, { recursive: true })).filter((file) => file.endsWith(ending)).sort();
  return Promise.all(
    files.map(async (file) => ((await import(pathToFileURL(join(SUITES, file)).href)) as { default: Exported }).default),
  );
}

/** The specs of reported bugs. */
export function loadCatalogue(): Promise<CatalogueSpec[]> {
  return exportsOf('.spec.ts');
}

export async function loadCases(): Promise<Spec[]> {
  return (await exportsOf<Spec[]>('.cases.ts')).flat();
}

export interface Selection {
  specs: Spec[];
  /** Those asked for by id or through `core`, whose skip is not accepted without `--allow-skips`. */
  required: string[];
}

/** As `selectSpecs`, where a name may also be the file of a user's own spec. `added` are the user's workloads. */
export async function loadSelection(names: string[], skips: string[] = [], added: Spec[] = []): Promise<Selection> {
  const specs = [...(await loadCatalogue()), ...(await loadCases()), ...added];
  const ids: string[] = [];
  for (const name of names) {
    const own = isSpecFile(name) ? await loadOwnSpec(name) : undefined;
    const namesake = specs.find(({ id, tags }) => own && [id, ...tags].includes(own.id));
    if (namesake && namesake.body !== own?.body)
      throw new UsageError(`The id "${own?.id}" of ${name} is taken by ${namesake.file ?? 'the catalogue'}. Give it another.`);
    if (own && !namesake) specs.push(own);
    ids.push(own?.id ?? name);
  }
  return selectSpecs(specs, ids, skips);
}

/** The specs that `names` gives by id or tag, or all if it is empty, less those that `skips` gives. */
export function selectSpecs(catalogue: Spec[], names: string[], skips: string[] = []): Selection {
  const known = [...new Set(catalogue.flatMap(({ id, tags }) => [id, ...tags]))];
  const unknown = [...names, ...skips].find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const nearest = didYouMean(unknown, known) ?? known.find((name) => unknown !== '' && name.includes(unknown));
    throw new UsageError(
      `There is no spec or tag "${unknown}". ${nearest ? `Did you mean ${nearest}? ` : ''}podproof list shows them all.`,
    );
  }
  const among = (list: string[], { id, tags }: Spec): boolean => [id, ...tags].some((name) => list.includes(name));
  const specs = catalogue.filter((spec) => (names.length === 0 || among(names, spec)) && !among(skips, spec));
  const required = specs.filter(({ id, tags }) => names.includes(id) || (names.includes('core') && tags.includes('core')));
  return { specs, required: required.map(({ id }) => id) };
}
