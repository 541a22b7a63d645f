// Module hooks for users' spec files. They run outside tsx, so this file is JavaScript.
import { URL } from 'node:url';

const PACKAGE = new URL('../../../', import.meta.url).href;
const INDEX = new URL('../../index.ts', import.meta.url).href;

export async function resolve(specifier, context, nextResolve) {
  // The running podproof's own copies: a second one would know nothing of the round, and a project need not have them at all.
  if (specifier === 'podproof') return nextResolve(INDEX, context);
  const isOurs = [`${PACKAGE}lib/`, `${PACKAGE}suites/`].some((folder) => context.parentURL?.startsWith(folder));
  const fromUser = !isOurs && !context.parentURL?.includes('/node_modules/');
  if (specifier === 'chai' && fromUser) return nextResolve(specifier, { ...context, parentURL: INDEX });

  // Without "type": "module" in its project, a .ts file would be loaded as CommonJS, which cannot import podproof.
  const resolved = await nextResolve(specifier, context);
  // The query is what tsx adds to such a file.
  const [, url] = /^(.*?\.ts)(?:(?:\?|%3F).*)?$/.exec(resolved.url) ?? [];
  return url && resolved.format !== 'module' ? { ...resolved, url, format: 'module' } : resolved;
}
