import { createReadStream } from 'node:fs';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { textOf } from '../../agent/user-files.ts';
import { BUGS } from '../../bugs/catalogue.ts';
import { groupsOf } from '../../bugs/fleet.ts';
import { releaseIn } from '../../bugs/releases.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { fleetJson, fleetText } from '../../report/bugs/fleet.ts';
import { itemsIn, type Listing, listingIn, listingOf, MAX_JSON_BYTES } from '../../spec/manifests/listings.ts';

interface NodesOptions {
  kubeconfig?: string;
  context?: string;
  pods?: boolean;
  json?: boolean;
}

const PAGE = 500;

export async function nodes(files: string[], options: NodesOptions): Promise<void> {
  const { kubeconfig, context, pods, json } = options;
  if (!kubeconfig && (context ?? pods))
    throw new UsageError('--context and --pods need --kubeconfig. Without it, give the pods in a file.');
  if (!kubeconfig && files.length === 0 && process.stdin.isTTY)
    throw new UsageError('Give --kubeconfig, a file, or a pipe, as in: kubectl get nodes -o wide | podproof nodes');
  const listings = kubeconfig ? await fromCluster(kubeconfig, options) : [];
  for (const file of files.length > 0 || kubeconfig ? files : ['-']) listings.push(await fromFile(file));
  const all = listings.flatMap((listing) => listing.nodes);
  if (all.length === 0) throw new UsageError('There is no node here. Give the output of kubectl get nodes -o wide.');
  const groups = groupsOf(
    all,
    listings.flatMap((listing) => listing.pods),
    BUGS,
  );
  console.log(json ? JSON.stringify(fleetJson(groups), null, 2) : fleetText(groups));
}

async function fromFile(file: string): Promise<Listing> {
  try {
    const bytes = await getStreamAsBuffer(file === '-' ? process.stdin : createReadStream(file), { maxBuffer: MAX_JSON_BYTES });
    const listing = listingIn(textOf(bytes));
    if (listing.nodes.length + listing.pods.length > 0) return listing;
    throw new Error(
      'It has no node and no pod. Give the output of kubectl get nodes -o wide, or of kubectl get nodes,pods -A -o json.',
    );
  } catch (error) {
    const why = error instanceof MaxBufferError ? `It is over the limit of ${MAX_JSON_BYTES / 2 ** 20} MiB.` : messageOf(error);
    throw new UsageError(`Cannot read ${file === '-' ? 'standard input' : file}: ${why}`);
  }
}

/** It only lists. */
async function fromCluster(kubeconfig: string, { context, pods }: NodesOptions): Promise<Listing[]> {
  const { LiveApi } = await import('../../providers/existing/live-api.ts');
  const api = new LiveApi({ kubeconfig, context });
  const plane = releaseIn(await api.version());
  const listings: Listing[] = [];
  for (const resource of pods ? ['nodes', 'pods'] : ['nodes']) {
    let next = '';
    do {
      const page = await api.request<{ metadata?: { continue?: string } }>(
        'GET',
        `/api/v1/${resource}?limit=${PAGE}&continue=${encodeURIComponent(next)}`,
      );
      listings.push(listingOf(itemsIn(page)));
      next = page?.metadata?.continue ?? '';
    } while (next);
  }
  for (const node of listings.flatMap((listing) => listing.nodes)) node.versions['control plane'] = plane;
  return listings;
}
