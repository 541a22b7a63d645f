import { isDeepStrictEqual } from 'node:util';
import { KubeConfig } from '@kubernetes/client-node';
import { apiGet } from '../../node/api.ts';
import { untilSetUp } from '../../node/set-up.ts';
import type { ConfigurationReport, Override } from '../../results/schema.ts';
import type { OutpostProcess } from '../outpost/connect.ts';
import { isUnset, leavesOf, type Table, valueAt } from './adaptation.ts';

const KUBELET_PORT = 10250;
const ANSWER_MS = 30_000;
const UNIT_NS = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };

/** What became of the user's configuration: `theirs` is held against what the running kubelet says that it has. */
export async function configurationReport(
  node: OutpostProcess,
  admin: KubeConfig,
  { theirs, overrides }: { theirs: Table; overrides: Override[] },
  signal: AbortSignal,
): Promise<ConfigurationReport> {
  const server = `https://127.0.0.1:${await node.forward('127.0.0.1', KUBELET_PORT)}`;
  const kubelet = new KubeConfig();
  // The kubelet signs its own certificate, and the way to it is the outpost's pipe.
  kubelet.loadFromClusterAndUser({ name: 'kubelet', server, skipTLSVerify: true }, admin.getCurrentUser()!);
  const answer = await untilSetUp("the kubelet's /configz", ANSWER_MS, signal, () => apiGet(kubelet, '/configz', signal));
  return { overridden: overrides, ...compareWithRunning(theirs, (JSON.parse(answer) as { kubeletconfig: Table }).kubeletconfig) };
}

export function compareWithRunning(theirs: Table, running: Table): Omit<ConfigurationReport, 'overridden'> {
  const set = leavesOf(theirs).filter(([path, value]) => {
    // Go leaves out a field that is false, which cannot then be told from a misspelt one.
    const isUntold = isUnset(value) || (value === false && valueAt(running, path) === undefined);
    return !isUntold && !['kind', 'apiVersion'].includes(path[0]!);
  });
  const differing = set.filter(([path, value]) => !isDeepStrictEqual(comparable(value), comparable(valueAt(running, path))));
  return { confirmed: set.length - differing.length, notInEffect: differing.map(([path]) => `kubelet.${path.join('.')}`) };
}

/** The kubelet writes a duration of 2m as 2m0s, and in places as nanoseconds. */
function comparable(value: unknown): unknown {
  if (typeof value !== 'string' || !/^([\d.]+(ns|us|µs|ms|s|m|h))+$/.test(value)) return value;
  const parts = [...value.matchAll(/([\d.]+)([^\d.]+)/g)];
  return Math.round(parts.reduce((ns, [, amount, unit]) => ns + Number(amount) * UNIT_NS[unit as keyof typeof UNIT_NS], 0));
}
