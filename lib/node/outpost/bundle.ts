import { fileURLToPath } from 'node:url';
import { bundle } from '../../host/processes.ts';

let outpost: Promise<string> | undefined;

/** A program as one CommonJS file, since a node has neither podproof's sources nor its dependencies. */
export function bundleForNode(entry: string): Promise<string> {
  return bundle(entry, ['--platform=node', '--target=node20', '--format=cjs']);
}

export function outpostBundle(): Promise<string> {
  return (outpost ??= bundleForNode(fileURLToPath(new URL('main.ts', import.meta.url))));
}
