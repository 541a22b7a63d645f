import type { V1Container, V1Pod } from '@kubernetes/client-node';
import {
  asking,
  type CaseContext,
  cases,
  conditionOf,
  container,
  exec,
  expect,
  type Fixture,
  type Pod,
  podOf,
  POLITE,
  politePod,
  PORT,
  serving,
  servingGrpc,
  servingTcp,
  statusOf,
  STUBBORN,
} from '../../lib/index.ts';
import { CONTAINERS } from './nodes.ts';
import { counting, EVERY_SECOND, server } from './scripts.ts';
import { LIFECYCLE, PROBES } from './sources.ts';
import {
  after,
  calledAt,
  conditionIn,
  ended,
  isReady,
  read,
  ready,
  requests,
  restartedTo,
  runs,
  sharedPod,
  synced,
} from './steps.ts';

const SELDOM = { periodSeconds: 3, timeoutSeconds: 10 };
const probed = (name: string, probe: object, script = POLITE): V1Container =>
  container(name, script, { readinessProbe: { ...SELDOM, ...probe } });

const [GRPC, TCP] = [9001, 9002];

/** A container for each kind of readiness probe, which passes. The first has the servers. */
const kinds = sharedPod(
  podOf('probed', {
    containers: [
      container('http', `${serving({ ok: '200', moved: '304' })}; ${servingGrpc('good', GRPC, 'SERVING')}; ${POLITE}`, {
        ports: [{ name: 'web', containerPort: PORT }],
        readinessProbe: {
          ...SELDOM,
          httpGet: { ...asking('ok', 'web').httpGet!, httpHeaders: [{ name: 'X-Asked-By', value: 'the-spec' }] },
        },
      }),
      probed('http-304', asking('moved')),
      probed('tcp', { tcpSocket: { port: TCP } }, `${servingTcp(TCP)}; ${POLITE}`),
      probed('grpc', { grpc: { port: GRPC, service: 'the-service' } }),
    ],
  }),
);

const commands = sharedPod(
  podOf('exec-probed', {
    containers: [
      { ...probed('exec', { exec: { command: ['test', '$(WORD)', '=', 'open'] } }), env: [{ name: 'WORD', value: 'open' }] },
      probed('unready', exec('exit 1')),
    ],
  }),
);

const passes = (from: Fixture<Pod>, name: string) => async (t: CaseContext) =>
  t.shows(await t.use(from), `shows container ${name} as ready`, (pod) => statusOf(pod, name)?.ready);

/**
 * The kubelet has seen the probe fail, and the container was never shown as ready. It has a pod of its own, since the kubelet drops
 * a pod's Events after the first 25.
 */
const fails =
  (name: string, words: RegExp, probe: object, serves = 'true') =>
  async (t: CaseContext) => {
    const pod = await t.create(podOf(name, { containers: [probed(name, probe, `${serves}; ${POLITE}`)] }));
    await t.shows(pod, `runs container ${name}`, (shown) => runs(shown, name));
    await t.until({
      what: `a probe of pod ${pod.name} fails with ${words}`,
      since: 0,
      pod: pod.name,
      track: () => (entry) =>
        entry.kind === 'event' && entry.object === pod.name && entry.reason === 'Unhealthy' && words.test(entry.message),
    });
    await synced(t, pod);
    expect(
      pod.history().some((state) => statusOf(state.pod, name)?.ready),
      `${name} was ready`,
    ).to.equal(false);
  };

/** Ready, then not, and then Ready again, with the number of requests by the time that each was shown. */
const flapping: Fixture<{ pod: Pod; states: V1Pod[]; asked: number[] }> = async (t) => {
  const readinessProbe = { ...asking('ready'), ...EVERY_SECOND, successThreshold: 3, failureThreshold: 3 };
  const pod = await t.create(
    podOf('flapping', { containers: [server('app', { ready: '200 200 500 200 200 500 200' }, { readinessProbe })] }),
  );
  const [states, asked]: [V1Pod[], number[]] = [[], []];
  const see = async (wanted: boolean, answers?: string): Promise<void> => {
    const since = t.now();
    if (answers) await pod.writeScratch('ready.answers', `${'200 '.repeat(await requests(pod, 'ready'))}${answers}`);
    states.push(
      await t.shows(pod, wanted ? 'is Ready' : 'is unready', (shown) => isReady(shown) === wanted, {
        since,
        within: after(10, 'probes'),
      }),
    );
    asked.push(await requests(pod, 'ready'));
  };
  await see(true);
  await see(false, '500 500 200 500 500 200 500');
  await see(true, '200');
  return { pod, states, asked };
};

/** At SIGTERM it says how many times it had been asked. */
const failing = (name: string, answers: string): string =>
  `${serving({ [name]: answers })}; trap 'wc -l < /scratch/${name}.asked > /scratch/${name}.total; exit 0' TERM; sleep 86400 & wait`;

const unwell: Fixture<{ pod: Pod; shown: V1Pod }> = async (t) => {
  const more = {
    livenessProbe: { ...asking('live'), ...EVERY_SECOND },
    lifecycle: { preStop: exec('echo hooked > /scratch/hook') },
  };
  const containers = [
    container('app', failing('live', '200 500 500 200 500 500 200 500 500 500 200'), more),
    container('neighbour', POLITE),
  ];
  const pod = await t.create(podOf('unwell', { containers }));
  return { pod, shown: await restartedTo(t, pod, 1, 'app', after(12, 'probes')) };
};

/** `before` is what had been asked of it while its startup probe failed. */
const slowStarter: Fixture<{ pod: Pod; waiting: V1Pod; before: number[] }> = async (t) => {
  const probes = {
    startupProbe: { ...asking('start'), ...EVERY_SECOND, failureThreshold: 100 },
    livenessProbe: { ...asking('live'), ...EVERY_SECOND },
    readinessProbe: { ...asking('ready'), ...EVERY_SECOND },
  };
  const pod = await t.create(
    podOf('slow-starter', { containers: [server('app', { start: '500', live: '200', ready: '200' }, probes)] }),
  );
  await read(t, pod, 'start.asked', /(.*\n){4}/);
  const [waiting, before] = [pod.latest()!, [await requests(pod, 'live'), await requests(pod, 'ready')]];
  await pod.writeScratch('start.answers', '200');
  await ready(t, pod);
  return { pod, waiting, before };
};

export default [
  ...cases(
    { node: CONTAINERS, source: `${LIFECYCLE}#probe-check-methods` },
    {
      'exec-probe-passes': {
        promise: 'An exec probe passes when its command, with its variables filled in, exits with 0',
        kills: 'exec-probes-empty',
        steps: passes(commands, 'exec'),
      },
      'exec-probe-fails': {
        promise: 'An exec probe fails when its command exits with another code',
        kills: 'probes-always-pass',
        steps: fails('exec-fails', /^Readiness probe failed/, exec('exit 1')),
      },
      'http-probe-passes': {
        promise: 'An HTTP probe of a named port passes with the status 200',
        kills: 'named-ports-lost',
        steps: passes(kinds, 'http'),
      },
      'http-probe-takes-3xx': {
        promise: 'An HTTP probe passes with a status below 400',
        kills: 'http-probes-fail',
        steps: passes(kinds, 'http-304'),
      },
      'http-probe-stays-home': {
        promise: 'An HTTP probe that is redirected to another host passes, with the Event ProbeWarning',
        kills: 'probe-warnings-fail',
        async steps(t) {
          const pod = await t.create(
            podOf('redirected', {
              containers: [server('app', { away: '302' }, { readinessProbe: { ...SELDOM, ...asking('away') } })],
            }),
          );
          await ready(t, pod);
          await t.until(pod.event('ProbeWarning'));
        },
      },
      'http-probe-fails': {
        promise: 'An HTTP probe fails with a status of 400 or more',
        kills: 'probes-always-pass',
        steps: fails('http-404', /statuscode: 404/, asking('missing'), serving({ missing: '404' })),
      },
      'http-probe-times-out': {
        promise: 'An HTTP probe fails when the answer takes longer than timeoutSeconds',
        kills: 'probes-always-pass',
        steps: fails(
          'http-slow',
          /ask\?slow.*(deadline|Timeout)/,
          { ...asking('slow'), timeoutSeconds: 1 },
          serving({ slow: 'slow' }),
        ),
      },
      'tcp-probe-passes': {
        promise: 'A TCP probe passes when the port is open',
        kills: 'tcp-probes-fail',
        steps: passes(kinds, 'tcp'),
      },
      'tcp-probe-fails': {
        promise: 'A TCP probe fails when the port is closed',
        kills: 'probes-always-pass',
        steps: fails('tcp-closed', /:1: connect/, { tcpSocket: { port: 1 } }),
      },
      'grpc-probe-passes': {
        promise: 'A gRPC probe passes when the service is SERVING',
        kills: 'grpc-probes-fail',
        steps: passes(kinds, 'grpc'),
      },
      'grpc-probe-fails': {
        promise: 'A gRPC probe fails when it is NOT_SERVING',
        kills: 'probes-always-pass',
        steps: fails('grpc-down', /NOT_SERVING/, { grpc: { port: GRPC } }, servingGrpc('bad', GRPC, 'NOT_SERVING')),
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${PROBES}#configure-probes` },
    {
      'grpc-probe-names-service': {
        promise: 'A gRPC probe asks for the service that it names',
        kills: 'grpc-probes-fail',
        steps: async (t) => read(t, await t.use(kinds), 'good.asked', /the-service/),
      },
      'http-probe-sends-headers': {
        promise: 'An HTTP probe sends its httpHeaders, and calls itself kube-probe',
        kills: 'probe-headers-lost',
        steps: async (t) => expect(await read(t, await t.use(kinds), 'ok.asked')).to.match(/^kube-probe\/\S+ the-spec/),
      },
      'probe-waits-initial-delay': {
        promise: 'No probe is made before initialDelaySeconds have passed',
        kills: 'initial-delay-ignored',
        async steps(t) {
          const pod = await t.create(
            podOf('delayed', { containers: [probed('app', { ...exec('true'), initialDelaySeconds: 8, periodSeconds: 5 })] }),
          );
          const probedAt = await t.until(pod.called('ExecSync'), after(13, 'delay and period'));
          // The kubelet counts from the whole second in which the container started.
          expect(probedAt - calledAt(pod, 'StartContainer'), 'ms').to.be.above(7000);
        },
      },
      'probe-keeps-period': {
        promise: 'A probe is made once in periodSeconds',
        kills: 'nothing-is-probed',
        async steps(t) {
          const pod = await t.create(
            podOf('periodic', {
              containers: [
                container('app', POLITE, { livenessProbe: { ...exec('true'), periodSeconds: 4, timeoutSeconds: 10 } }),
              ],
            }),
          );
          const last = await t.until(pod.called('ExecSync', { nth: 4 }), after(16, 'probes'));
          expect(last - calledAt(pod, 'ExecSync'), 'ms for three periods of 4 s').to.be.above(8000);
        },
      },
      'ready-takes-success-threshold': {
        promise: 'A container is ready only after successThreshold probes in a row have passed',
        kills: 'thresholds-ignored',
        steps: async (t) =>
          expect((await t.use(flapping)).asked[0], 'probes, of which the 7th to 9th are the first three to pass').to.be.at.least(
            9,
          ),
      },
      'unready-takes-failure-threshold': {
        promise: 'A container is unready only after failureThreshold probes in a row have failed',
        kills: 'thresholds-ignored',
        async steps(t) {
          const { asked } = await t.use(flapping);
          expect(asked[1]! - asked[0]!, 'probes, of which the 7th to 9th are the first three to fail').to.be.at.least(9);
        },
      },
      'liveness-takes-failure-threshold': {
        promise: 'A container is killed when failureThreshold liveness probes in a row have failed, and not before',
        kills: 'thresholds-ignored',
        steps: async (t) => expect(Number(await read(t, (await t.use(unwell)).pod, 'live.total')), 'probes').to.equal(10),
      },
      'probe-has-own-grace': {
        promise: "A liveness probe's terminationGracePeriodSeconds holds for the kill that it causes",
        kills: 'probe-grace-ignored',
        needs: ['probe-grace'],
        async steps(t) {
          const livenessProbe = { tcpSocket: { port: 1 }, ...EVERY_SECOND, terminationGracePeriodSeconds: 3 };
          const pod = await t.create(
            podOf('probe-grace', {
              terminationGracePeriodSeconds: 20,
              containers: [container('app', `${counting('app')}; [ $run = 1 ] || httpd -p 1; ${STUBBORN}`, { livenessProbe })],
            }),
          );
          await t.until(pod.called('StopContainer'), after(3, 'probes'));
          expect(pod.calls('StopContainer')[0]!.call.timeoutSeconds).to.equal(3);
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${LIFECYCLE}#types-of-probe` },
    {
      'readiness-does-not-restart': {
        promise: 'A failing readiness probe restarts nothing, and the container is ready again when it passes',
        kills: 'probe-results-unheard',
        steps: async (t) => expect((await t.use(flapping)).pod.calls('StartContainer'), 'its starts').to.have.lengthOf(1),
      },
      'liveness-restarts-container': {
        promise: 'A failing liveness probe restarts its own container, and no other',
        kills: 'probes-always-pass',
        steps: async (t) =>
          expect(statusOf((await t.use(unwell)).shown, 'neighbour')).to.include({ restartCount: 0, ready: true }),
      },
      'liveness-kill-runs-pre-stop': {
        promise: 'A container that is killed for its liveness probe runs its preStop hook',
        kills: 'no-pre-stop',
        steps: async (t) => expect(await (await t.use(unwell)).pod.readScratch('hook')).to.equal('hooked\n'),
      },
      'liveness-kill-obeys-policy': {
        promise: 'Under Never, a container that is killed for its liveness probe stays ended',
        kills: 'probes-always-pass',
        async steps(t) {
          const containers = [container('app', STUBBORN, { livenessProbe: { tcpSocket: { port: 1 }, ...EVERY_SECOND } })];
          const pod = await t.create(
            podOf('unwell-job', { restartPolicy: 'Never', terminationGracePeriodSeconds: 1, containers }),
          );
          expect([(await ended(t, pod, after(5, 'probes and grace'))).status!.phase, pod.calls('StartContainer').length]).to.eql([
            'Failed',
            1,
          ]);
        },
      },
      'startup-holds-other-probes': {
        promise: 'No liveness or readiness probe is made until the startup probe has passed',
        kills: 'startup-not-awaited',
        steps: async (t) => expect((await t.use(slowStarter)).before, 'those two probes by then').to.eql([0, 0]),
      },
      'started-follows-startup': {
        promise: 'A container is shown as started when its startup probe has passed, and not before',
        kills: 'startup-not-awaited',
        async steps(t) {
          const { pod, waiting } = await t.use(slowStarter);
          expect([waiting, pod.latest()].map((shown) => statusOf(shown, 'app')!.started)).to.eql([false, true]);
        },
      },
      'startup-probe-then-stops': {
        promise: 'A startup probe that has passed is not made again',
        kills: 'nothing-is-probed',
        async steps(t) {
          const { pod } = await t.use(slowStarter);
          const [starts, lives] = [await requests(pod, 'start'), await requests(pod, 'live')];
          await read(t, pod, 'live.asked', new RegExp(`(.*\\n){${lives + 3}}`));
          expect(await requests(pod, 'start')).to.equal(starts);
        },
      },
      'failed-startup-restarts': {
        promise: 'A container whose startup probe fails failureThreshold times is restarted',
        kills: 'probes-always-pass',
        async steps(t) {
          const startupProbe = { ...asking('start'), ...EVERY_SECOND, failureThreshold: 4 };
          const pod = await t.create(
            podOf('non-starter', { containers: [server('app', { start: '500 500 500 500 200' }, { startupProbe })] }),
          );
          await restartedTo(t, pod, 1, 'app', after(5, 'probes'));
        },
      },
    },
  ),
  ...cases(
    { node: CONTAINERS, source: `${LIFECYCLE}#pod-conditions` },
    {
      'ready-needs-every-container': {
        promise: 'A pod with an unready container is not Ready, for the reason ContainersNotReady',
        kills: 'probes-always-pass',
        async steps(t) {
          const shown = await passes(commands, 'exec')(t);
          for (const type of ['Ready', 'ContainersReady'])
            expect(conditionIn(shown, type)).to.include({ status: 'False', reason: 'ContainersNotReady' });
        },
      },
      'transition-time-follows-change': {
        promise: "A condition's lastTransitionTime moves when its status changes, and only then",
        kills: 'transition-times-lost',
        async steps(t) {
          const { states } = await t.use(flapping);
          const timesOf = (type: string): number[] =>
            states.map((shown) => Number(new Date(conditionIn(shown, type)?.lastTransitionTime ?? 0)));
          const [ofReady, ofInitialized] = [timesOf('Ready'), timesOf('Initialized')];
          expect(ofReady[1], 'when it became unready').to.be.above(ofReady[0]!).and.below(ofReady[2]!);
          expect(new Set(ofInitialized).size, 'the times of Initialized').to.equal(1);
        },
      },
      'readiness-gate-is-heeded': {
        promise: 'A pod with a readiness gate is Ready only while that condition is True',
        kills: 'gates-not-reconciled',
        async steps(t) {
          const type = 'podproof.test/gate';
          const pod = await t.create(politePod('gated', { readinessGates: [{ conditionType: type }] }));
          const shown = await t.shows(pod, 'has its containers ready', (each) => conditionOf(each, 'ContainersReady') === 'True');
          expect(conditionIn(shown, 'Ready')).to.include({ status: 'False', reason: 'ReadinessGatesNotReady' });
          for (const status of ['True', 'False']) {
            const since = await pod.patchAt('status', { status: { conditions: [{ type, status }] } });
            await t.shows(
              pod,
              `shows Ready as ${status}`,
              (each) => conditionOf(each, type) === status && conditionOf(each, 'Ready') === status,
              { since },
            );
          }
        },
      },
    },
  ),
];
