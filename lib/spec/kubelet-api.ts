// What kubectl logs, exec, attach and port-forward ask of a kubelet, through the API server. These need `kubelet-api`.
import { type EventEmitter, once } from 'node:events';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Attach, Exec, PortForward, type V1Status } from '@kubernetes/client-node';
import type { NamedPod } from '../faults/fault.ts';
import { apiGet, apiLines } from '../node/api.ts';
import type { ClusterAccess } from '../node/provider.ts';
import type { Testbed } from '../node/testbed.ts';

export interface KubeletApi {
  /** `query` has parameters of the API's, such as `previous` and `tailLines`. */
  logs(pod: NamedPod, query?: Record<string, string | number | boolean>): Promise<string>;
  /** The log's lines as they come, until the container ends. */
  follow(pod: NamedPod): Promise<AsyncIterable<string>>;
  /** In the container `app`. */
  exec(pod: NamedPod, command: string[]): Promise<{ output: string; exitCode: number }>;
  /** Sends the text to the standard input of the container `app`, and gives the first part of what that then prints. */
  attach(pod: NamedPod, sent: string): Promise<string>;
  /** Sends the text to a port of the pod, and gives the first part of its answer. */
  forward(pod: NamedPod, port: number, sent: string): Promise<string>;
}

export function kubeletApi({ recording: { signal } }: Testbed, { kubeConfig, namespace }: ClusterAccess): KubeletApi {
  const logPath = ({ name }: NamedPod, query: object): string =>
    `/api/v1/namespaces/${namespace}/pods/${name}/log?${new URLSearchParams({ ...query }).toString()}`;
  async function exchange(sent: string, connect: (input: PassThrough, output: PassThrough) => Promise<unknown>): Promise<string> {
    const [input, output] = [new PassThrough(), new PassThrough()];
    await connect(input, output);
    input.write(sent);
    const [answer] = (await once(output, 'data', { signal })) as [Buffer];
    input.end();
    return answer.toString();
  }
  return {
    logs: (pod, query = {}) => apiGet(kubeConfig, logPath(pod, query), signal),
    follow: (pod) => apiLines(kubeConfig, logPath(pod, { follow: true }), signal),
    async exec({ name }, command) {
      const output = new PassThrough();
      let ending: V1Status | undefined;
      const socket = (await new Exec(kubeConfig).exec(
        namespace,
        name,
        'app',
        command,
        output,
        null,
        null,
        false,
        (status) => (ending = status),
      )) as EventEmitter;
      await once(socket, 'close', { signal });
      const code = ending?.details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message;
      if (ending?.status !== 'Success' && code === undefined)
        throw new Error(`The command did not run: ${ending?.message ?? 'no answer'}`);
      return { output: await text(output.end()), exitCode: Number(code ?? 0) };
    },
    attach: ({ name }, sent) =>
      exchange(sent, (input, output) => new Attach(kubeConfig).attach(namespace, name, 'app', output, null, input, false)),
    forward: ({ name }, port, sent) =>
      exchange(sent, (input, output) => new PortForward(kubeConfig).portForward(namespace, name, [port], output, null, input)),
  };
}
