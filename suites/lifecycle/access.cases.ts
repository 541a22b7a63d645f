// How a pod is reached from outside it.
import {
  type CaseContext,
  cases,
  container,
  expect,
  type Fixture,
  type Pod,
  podOf,
  POLITE,
  PORT,
  scriptedPod,
  serving,
} from '../../lib/index.ts';
import { PODS } from './nodes.ts';
import { awaiting, counting } from './scripts.ts';
import { DOCS, POD_API } from './sources.ts';
import { ended, read, ready, restartedTo, withLastRun } from './steps.ts';

const HOST_PORTS = [18_081, 18_082];
const REQUEST = '/cgi-bin/ask?page';
const SECOND_RUN = `${counting('app')}; echo "run $run"; [ $run = 1 ] && exit 1`;

/** It is in its second run, and logs once more when it is told to. */
const served: Fixture<Pod> = async (t) => {
  const script = `${SECOND_RUN}; echo second line; (${serving({ page: '202' })}) 2> /dev/null; echo > /scratch/up
    (${awaiting('go')}; echo late line) & ${POLITE}`;
  const ports = HOST_PORTS.map((hostPort) => ({ containerPort: PORT, hostPort }));
  const pod = await t.create(podOf('served', { containers: [container('app', script, { ports })] }));
  await restartedTo(t, pod, 1);
  await read(t, pod, 'up');
  await t.until(pod.logs(/second line/, { run: 1 }));
  return pod;
};

const logs = async (t: CaseContext, query = {}): Promise<string> =>
  t.answer('kubectl logs', t.kubeletApi.logs(await t.use(served), query));

/** What each host port answered to a pod on the host's network. */
const asked: Fixture<string[]> = async (t) => {
  const { hostIP } = (await ready(t, await t.use(served))).status!;
  const ask = (port: number): string =>
    `printf 'GET ${REQUEST} HTTP/1.0\\r\\n\\r\\n' | nc -w 10 ${hostIP} ${port} 2>&1 | head -n 1`;
  const script = `(${HOST_PORTS.map((port) => `echo "$(${ask(port)})"`).join('; ')}; echo end) > /scratch/got`;
  return (await read(t, await t.create(scriptedPod('client', script, { hostNetwork: true })), 'got', /^end$/m)).split('\n');
};

export default [
  ...cases(
    {
      node: PODS,
      source: `${DOCS}/concepts/cluster-administration/logging/#basic-logging-in-kubernetes`,
      needs: ['kubelet-api'],
    },
    {
      'logs-are-served': {
        promise: "kubectl logs gives the log of the container's present run",
        kills: 'logs-are-empty',
        steps: async (t) => expect(await logs(t)).to.match(/^run 2\nsecond line\n/),
      },
      'previous-logs-are-served': {
        promise: 'With --previous, it gives that of the run before',
        kills: 'logs-are-empty',
        async steps(t) {
          const standIn = podOf('served-again', { containers: [container('app', `${SECOND_RUN}; ${POLITE}`)] });
          const pod = await withLastRun(t, await t.use(served), standIn);
          expect(await t.answer('kubectl logs', t.kubeletApi.logs(pod, { previous: true }))).to.equal('run 1\n');
        },
      },
      'logs-can-be-cut': {
        promise: 'With --tail, it gives only the last lines, and with --limit-bytes only the first bytes',
        kills: 'logs-are-empty',
        async steps(t) {
          expect(await logs(t, { tailLines: 1 })).to.match(/^(second|late) line\n$/);
          expect(await logs(t, { limitBytes: 3 })).to.equal('run');
        },
      },
      'ended-logs-are-served': {
        promise: 'kubectl logs gives the log of an init container and of a container that has ended',
        kills: 'ended-logs-refused',
        async steps(t) {
          const spec = {
            restartPolicy: 'Never',
            initContainers: [container('init', 'echo before')],
            containers: [container('app', 'echo after')],
          };
          const pod = await t.create(podOf('logged-job', spec));
          await ended(t, pod);
          const texts = await Promise.all(
            ['init', 'app'].map((name) => t.answer('kubectl logs', t.kubeletApi.logs(pod, { container: name }))),
          );
          expect(texts).to.eql(['before\n', 'after\n']);
        },
      },
      'logs-have-times': {
        promise: "With --timestamps, it gives each line's time, and with --since-time only the later lines",
        kills: 'logs-are-empty',
        async steps(t) {
          expect(await logs(t, { timestamps: true })).to.match(/^\d{4}-\S+ run 2\n/);
          expect(await logs(t, { sinceTime: '2999-01-01T00:00:00Z' })).to.equal('');
        },
      },
      'logs-can-be-followed': {
        promise: 'With --follow, it gives the lines that are written later',
        kills: 'logs-are-empty',
        async steps(t) {
          const pod = await t.use(served);
          const follow = async (): Promise<string | undefined> => {
            for await (const line of await t.kubeletApi.follow(pod)) {
              if (line === 'second line') await pod.writeScratch('go');
              if (line.startsWith('late')) return line;
            }
            return undefined;
          };
          expect(await t.answer('kubectl logs --follow', follow())).to.equal('late line');
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${DOCS}/tasks/debug/debug-application/get-shell-running-container/`, needs: ['kubelet-api'] },
    {
      'attach-reaches-process': {
        promise: 'kubectl attach reaches the standard input and output of a container that has stdin',
        kills: 'containers-not-found',
        async steps(t) {
          const containers = [container('app', 'read word; while :; do echo "got $word"; sleep 1; done', { stdin: true })];
          const pod = await t.create(podOf('attached', { terminationGracePeriodSeconds: 1, containers }));
          await ready(t, pod);
          expect(await t.answer('kubectl attach', t.kubeletApi.attach(pod, 'hello\n'))).to.match(/^got hello/);
        },
      },
      'exec-runs-in-container': {
        promise: 'kubectl exec runs a command in the container, and gives its output and its exit code',
        kills: 'containers-not-found',
        async steps(t) {
          const running = t.kubeletApi.exec(await t.use(served), ['sh', '-c', 'cat /scratch/page.answers; exit 3']);
          expect(await t.answer('kubectl exec', running)).to.eql({ output: '202\n', exitCode: 3 });
        },
      },
    },
  ),
  ...cases(
    {
      node: PODS,
      source: `${DOCS}/tasks/access-application-cluster/port-forward-access-application-cluster/`,
      needs: ['kubelet-api'],
    },
    {
      'port-is-forwarded': {
        promise: "kubectl port-forward reaches the pod's port",
        kills: 'sandboxes-not-found',
        async steps(t) {
          const forwarding = t.kubeletApi.forward(await t.use(served), PORT, `GET ${REQUEST} HTTP/1.0\r\n\r\n`);
          expect(await t.answer('kubectl port-forward', forwarding)).to.match(/^HTTP\S+ 202/);
        },
      },
    },
  ),
  ...cases(
    { node: PODS, source: `${POD_API}#ports`, needs: ['host-ports'] },
    {
      'host-port-forwards': {
        promise: "A hostPort of the node leads to the container's port",
        kills: 'no-host-ports',
        steps: async (t) => expect((await t.use(asked))[0]).to.match(/^HTTP\S+ 202/),
      },
      'second-host-port-forwards': {
        promise: 'One port of a container can have two hostPorts',
        kills: 'no-host-ports',
        steps: async (t) => expect((await t.use(asked))[1]).to.match(/^HTTP\S+ 202/),
      },
    },
  ),
];
