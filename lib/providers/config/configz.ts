import { KubeConfig } from '@kubernetes/client-node';
import { apiGet } from '../../node/api.ts';
import { untilSetUp } from '../../node/set-up.ts';
import type { ConfigurationReport } from '../../judge/results.ts';
import type { OutpostConnection } from '../../node/outpost/connect.ts';
import type { Table } from './adaptation.ts';
import type { Configured } from './configure.ts';
import { compareFlags, compareWithRunning } from './in-effect.ts';

export const KUBELET_PORT = 10250;
const ANSWER_MS = 30_000;

/** What became of the user's configuration, once the running kubelet has said what it has. */
export async function configurationReport(
  node: OutpostConnection,
  admin: KubeConfig,
  { kubelet: { theirs, flags }, overrides, ofContainerd }: Configured,
  signal: AbortSignal,
  port = KUBELET_PORT,
): Promise<ConfigurationReport> {
  const server = `https://127.0.0.1:${await node.forward('127.0.0.1', port)}`;
  const kubelet = new KubeConfig();
  // The kubelet signs its own certificate, and the way to it is the outpost's pipe.
  kubelet.loadFromClusterAndUser({ name: 'kubelet', server, skipTLSVerify: true }, admin.getCurrentUser()!);
  const answer = await untilSetUp("the kubelet's /configz", ANSWER_MS, signal, () => apiGet(kubelet, '/configz', signal));
  const running = (JSON.parse(answer) as { kubeletconfig: Table }).kubeletconfig;
  const effects = [compareWithRunning(theirs, running), compareFlags(flags, running), ofContainerd];
  return {
    overridden: [...new Map(overrides.map((each) => [JSON.stringify(each), each])).values()],
    confirmed: effects.reduce((sum, { confirmed }) => sum + confirmed, 0),
    notInEffect: effects.flatMap(({ notInEffect }) => notInEffect),
  };
}
