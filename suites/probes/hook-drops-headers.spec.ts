import { expect } from 'chai';
import { container, exec, inPod, podOf, POLITE, type Signature, spec } from '../../lib/index.ts';

const PORT = 8080;
/** Saves the head of one request, on one line. */
const ANSWER = `while read -r line && [ \${#line} -gt 1 ]; do head="$head$line"; done; echo "$head" > /scratch/request; printf "HTTP/1.0 200 OK\\r\\n\\r\\n"`;

export default spec(
  {
    id: 'hook-drops-headers',
    title: 'An httpGet hook sends its path and its headers as a probe does',
    story:
      'The kubelet made the request of a hook from its host, port and path alone. It dropped the headers and the scheme, ' +
      'and doubled the slash before the path.',
    symptom: 'A preStop or postStart hook asks for //drain without its httpHeaders, and the server refuses it.',
    upstream: 'kubernetes/kubernetes#68846',
    remedy: 'Use an exec hook that makes the request.',
    upgrades: [{ program: 'kubelet', to: '1.26.0' }],
    signature: signature(),
    tags: ['probes'],
    needs: ['pod-files'],
    sharesCluster: true,
    checks: { 'as-written': 'The request has the path and the header of the hook' },
    proof: {
      affected: { kubelet: '1.25.3', runtime: 'containerd@1.7.24' },
      fixed: { kubelet: '1.29.4', runtime: 'containerd@1.7.24' },
      fails: 'as-written',
    },
  },
  async ({ pods, check }) => {
    // The kubelet starts the next container only after this hook, so the server listens by then.
    const listening = exec(`until grep -qi :${PORT.toString(16)} /proc/net/tcp /proc/net/tcp6; do sleep 0.1; done`);
    const server = container('server', `nc -l -p ${PORT} -e sh -c '${ANSWER}' & ${POLITE}`, {
      lifecycle: { postStart: listening },
    });
    const httpGet = { port: PORT, path: '/warm', httpHeaders: [{ name: 'X-Caller', value: 'hook' }] };
    const pod = await pods.start(
      podOf('app', { containers: [server, container('app', POLITE, { lifecycle: { postStart: { httpGet } } })] }),
    );
    const request = (await pod.awaitScratch('request')).replaceAll('\r', ', ');
    await check('as-written', () => expect(request).to.match(/^GET \/warm .*X-Caller: hook/), `The server got: ${request}`);
  },
);

function signature(): Signature {
  return inPod('The request of an httpGet hook lacked its headers', (pod) => {
    const headers = pod.containers.flatMap(({ lifecycle }) => lifecycle?.postStart?.httpGet?.httpHeaders ?? []);
    const request = pod.scratch('request') ?? '';
    return request.startsWith('GET') && headers.some(({ name }) => !request.includes(name));
  });
}
