import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { historyOf } from '../../../lib/recording/history/history.ts';
import { gapsBetween } from '../../../lib/recording/history/spans.ts';
import { INVARIANT_IDS, undecidedIn, violationsIn } from '../../../lib/judge/invariants/invariants.ts';
import { command, Life } from '../../fixtures/life.ts';
import { invariantsPage } from '../../tools/invariants-page.ts';

const INIT = { initContainers: [{ name: 'init' }] };
const sidecar = (more = {}) => ({ initContainers: [{ name: 'proxy', restartPolicy: 'Always', ...more }] });
const app = (more) => ({ containers: [{ name: 'app', ...more }] });
const probe = { ...command('probe'), periodSeconds: 1, failureThreshold: 2 };
const HOOK = app({ lifecycle: { preStop: command('hook') } });
const NEVER = { restartPolicy: 'Never' };
const VOLUME = '/var/lib/kubelet/pods/uid-1/volumes/kubernetes.io~csi/data/mount';
const newSandbox = (life: Life) => Object.assign(life, { sandboxId: 'sandbox-2' }).call('RunPodSandbox');
const probing = (life: Life, exitCode: number, seconds: number) =>
  life.pass(seconds, 1, () => life.exec('app1', 'probe', exitCode));
const HTTP = { httpGet: { port: 80, path: '/cgi-bin/ask?ready' }, periodSeconds: 1, failureThreshold: 2 };
const served = (life: Life, stage: string, more = {}) =>
  life.add({
    ...{ kind: 'served', pod: { name: 'web', uid: life.uid }, containerId: 'app1', protocol: 'httpGet', port: 80, tookMs: 1 },
    ...{ stage, path: stage === 'listening' ? undefined : HTTP.httpGet.path, ...more },
  });
const serving = (fields: object, more = {}) => served(new Life(app(fields)).start('app1'), 'listening', more);
const expired = (spec: object = { activeDeadlineSeconds: 1 }) =>
  new Life(spec).running().add({ kind: 'event', object: 'web', reason: 'DeadlineExceeded', message: '' });

const restarted = () => new Life().running().exit('app1', 3).start('app2');
const PORTED = app({ ports: [{ hostPort: 80 }] });
/** The life of web, in which a second pod begins once web runs. */
function withRival(life: Life, spec: object, steps: (rival: Life) => unknown): Life {
  const rival = new Life(spec).with((each) => (each.uid = 'uid-2')).with(steps);
  const copies = JSON.parse(
    JSON.stringify(rival.entries).replaceAll('"web"', '"rival"').replaceAll('uid-1', 'uid-2').replaceAll('app1', 'app7'),
  );
  const from = life.t;
  for (const entry of copies)
    life.entries.push({ ...entry, t: (life.t = from + entry.t), call: entry.call && { ...entry.call, id: 100 + entry.call.id } });
  return life;
}

/** Each writes a life that breaks one invariant in this way, and with `false` the nearest life that breaks none. */
const CASES: [broken: string, write: (bug: boolean) => Life][] = [
  [
    'init-order: an app container started though an init container before it had not run in that sandbox',
    (bug) =>
      new Life(INIT)
        .start('init1')
        .exit('init1')
        .with(newSandbox)
        .with((life) => bug || life.start('init2').exit('init2'))
        .start('app1'),
  ],
  [
    "status-remembers: a pod's startTime changed",
    (bug) =>
      new Life()
        .start('app1')
        .show('Running', { startTime: 'one' })
        .show('Running', { startTime: bug ? 'two' : 'one' }),
  ],
  [
    'status-remembers: a container ran on, and its restartCount changed',
    (bug) =>
      restarted()
        .show()
        .show('Running', { app: { restartCount: bug ? 0 : 1 } }),
  ],
  [
    'status-remembers: a container ran again, and its restartCount did not rise',
    (bug) =>
      restarted()
        .with((life) => bug || life.fault('prune-container: pod web'))
        .show('Running', { app: { restartCount: 0 } }),
  ],
  [
    'status-remembers: a container ran again, and had no lastState',
    (bug) =>
      restarted()
        .with((life) => bug || life.call('RemoveContainer', 'app1'))
        .show('Running', { app: { lastState: {} } }),
  ],
  [
    'status-remembers: a container had another exit code in its lastState than the runtime gave',
    (bug) =>
      restarted().show('Running', {
        app: { lastState: { terminated: { containerID: 'containerd://app1', exitCode: bug ? 0 : 3 } } },
      }),
  ],
  [
    'conditions-agree: an app container was shown as ready and as not running',
    (bug) => new Life().show('Pending', { app: { ready: bug } }),
  ],
  [
    'conditions-agree: ContainersReady was True and an app container was not ready',
    (bug) => new Life().show('Pending', { ContainersReady: bug ? 'True' : 'False' }),
  ],
  [
    'conditions-agree: Ready was True and ContainersReady was not',
    (bug) => new Life().show('Pending', { ContainersReady: 'False', Ready: bug ? 'True' : 'False' }),
  ],
  [
    'conditions-agree: every container was ready and ContainersReady was False',
    (bug) =>
      new Life().start('app1').show('Running', { Ready: 'False', ContainersReady: 'False', reason: bug ? undefined : 'Evicted' }),
  ],
  [
    'conditions-agree: Initialized was True before an init container had run',
    (bug) => new Life(INIT).with((life) => bug || life.start('init1').exit('init1')).show('Pending', { Initialized: 'True' }),
  ],
  [
    'spec-is-delivered: a container was made without one of its volumes',
    (bug) =>
      new Life(app({ volumeMounts: [{ mountPath: '/data' }] })).start('app1', {
        config: { mounts: [{ containerPath: bug ? '/other' : '/data' }] },
      }),
  ],
  [
    'spec-is-delivered: a container was made without the readOnly of one of its volumes',
    (bug) =>
      new Life(app({ volumeMounts: [{ mountPath: '/data', readOnly: bug }] })).start('app1', {
        config: { mounts: [{ containerPath: '/data' }] },
      }),
  ],
  [
    'spec-is-delivered: a container was made without one of its variables',
    (bug) => new Life(app({ env: [{ name: 'A', ...(bug ? { value: '' } : { valueFrom: {} }) }] })).start('app1', { config: {} }),
  ],
  [
    'spec-is-delivered: a container was made without its memory limit',
    (bug) =>
      new Life(app({ resources: { limits: { memory: '1Mi' } } })).start('app1', {
        config: {},
        resources: { memoryLimit: bug ? 0 : 2 ** 20 },
      }),
  ],
  [
    'claims-are-exclusive: two pods ran with one hostPort',
    (bug) => withRival(new Life(PORTED).running(), bug ? PORTED : {}, (rival) => rival.start('app1')).pass(2),
  ],
  [
    'claims-are-exclusive: two pods ran with one device',
    (bug) => {
      const device = (number) => ({ config: { devices: [{ containerPath: `/dev/podproof${number}` }] } });
      return withRival(new Life().start('app1', device(0)).show(), {}, (rival) => rival.start('app1', device(+!bug))).pass(2);
    },
  ],
  [
    'claims-are-exclusive: a pod was rejected for a hostPort that was free',
    (bug) =>
      withRival(
        new Life(PORTED).running().with((life) => bug && life.delete().stop('app1').gone()),
        PORTED,
        (rival) => rival.show('Failed', { reason: 'NodePorts' }),
      ),
  ],
  [
    'init-order: an app container started though an init container before it had failed',
    (bug) => new Life(INIT).start('init1').exit('init1', +bug).start('app1'),
  ],
  [
    'init-order: an app container started though a sidecar before it had not passed its startup probe',
    (bug) => new Life(sidecar({ startupProbe: probe })).start('proxy1').exec('proxy1', 'probe', +bug).start('app1'),
  ],
  [
    'one-instance: an app container ran twice at once',
    (bug) =>
      new Life()
        .running()
        .with((life) => bug || life.exit('app1'))
        .start('app2')
        .pass(2),
  ],
  [
    'one-instance: an app container ran again after it had ended for good',
    (bug) =>
      new Life({ restartPolicy: 'OnFailure' })
        .running()
        .exit('app1', bug ? 0 : 1)
        .start('app2'),
  ],
  [
    'one-instance: an app container ran again after it had ended for good',
    (bug) =>
      new Life({ restartPolicy: 'OnFailure', ...app({ livenessProbe: probe }) })
        .running()
        .exec('app1', 'probe', 1)
        .exec('app1', 'probe', 1)
        .with((life) => bug || life.stop('app1'))
        .exit('app1', 0)
        .start('app2'),
  ],
  [
    'one-instance: an init container ran again after it had ended for good',
    (bug) =>
      new Life(INIT)
        .start('init1')
        .exit('init1')
        .running()
        .with((life) => bug || life.exit('app1', 1))
        .fault('prune-container: pod web')
        .start('init2'),
  ],
  [
    'one-instance: a pod that had finished got a new sandbox',
    (bug) => new Life(bug ? NEVER : {}).running().exit('app1').pass(1).with(newSandbox),
  ],
  [
    'phase-moves-forward: a pod went from Succeeded to Failed',
    (bug) =>
      new Life(NEVER)
        .running()
        .exit('app1')
        .show('Succeeded')
        .show(bug ? 'Failed' : 'Succeeded'),
  ],
  [
    'phase-moves-forward: a container still ran when its pod was shown as ended',
    (bug) =>
      new Life(NEVER)
        .running()
        .with((life) => bug || life.exit('app1', 1))
        .show('Failed')
        .pass(3),
  ],
  ['status-is-true: an app container ran and the API did not show that', (bug) => new Life().start('app1').pass(bug ? 40 : 30)],
  [
    'status-is-true: the API showed another exit code for an app container than the runtime gave',
    (bug) =>
      new Life(NEVER)
        .running()
        .exit('app1', 1)
        .show('Failed', { app: { state: { terminated: { exitCode: bug ? 2 : 1 } } } })
        .pass(40),
  ],
  [
    "status-is-true: the API did not show its sandbox's address",
    (bug) =>
      new Life()
        .with((life) => life.addresses.push({ ip: bug ? '10.0.0.3' : '10.0.0.2', sandboxId: life.sandboxId }))
        .running()
        .pass(40),
  ],
  [
    'status-is-true: its containers ran, no probe failed, and it was not Ready',
    (bug) =>
      new Life()
        .start('app1')
        .show('Running', { Ready: bug ? 'False' : 'True' })
        .pass(40),
  ],
  [
    'status-is-true: the phase was Running while an init container ran',
    (bug) => new Life(INIT).start('init1').show(bug ? 'Running' : 'Pending'),
  ],
  [
    'status-is-true: the phase was Succeeded though an app container had never started',
    (bug) => new Life(NEVER).show(bug ? 'Succeeded' : 'Failed'),
  ],
  [
    'ready-is-earned: a container was shown as ready before its readinessProbe had passed',
    (bug) => new Life(app({ readinessProbe: probe })).start('app1').exec('app1', 'probe', +bug).show(),
  ],
  [
    'ready-is-earned: a container was made unready by a restart of the kubelet',
    (bug) =>
      new Life(app({ readinessProbe: probe }))
        .start('app1')
        .exec('app1', 'probe')
        .show()
        .restart('kubelet')
        .exec('app1', 'probe', +!bug)
        .show('Running', { app: { ready: false } })
        .pass(3),
  ],
  [
    'ready-is-earned: a container was made unready by a restart of the kubelet',
    (bug) =>
      new Life(app({ readinessProbe: probe }))
        .start('app1')
        .exec('app1', 'probe')
        .show('Running', { Ready: bug ? 'True' : 'False' })
        .restart('kubelet')
        .show('Running', { app: { ready: false } })
        .pass(3),
  ],
  ['converges: its activeDeadlineSeconds had run out and its phase was not terminal', (bug) => expired().pass(bug ? 75 : 45)],
  [
    'status-is-true: the API showed an app container running that did not run',
    (bug) =>
      expired()
        .stop('app1')
        .show('Failed', { app: { state: { running: {} } } })
        .pass(bug ? 75 : 45),
  ],
  [
    'converges: its app had ended and a sidecar ran on',
    (bug) =>
      new Life({ ...NEVER, ...sidecar() })
        .start('proxy1')
        .running()
        .exit('app1')
        .show()
        .pass(bug ? 75 : 45),
  ],
  [
    'ready-is-earned: a pod that had ended was shown as Ready',
    (bug) =>
      new Life(NEVER)
        .running()
        .exit('app1', 1)
        .show('Failed', { Ready: bug ? 'True' : 'False' }),
  ],
  [
    'probes-are-heeded: a container had a livenessProbe that outlasted its timeout',
    (bug) =>
      new Life(app({ livenessProbe: probe }))
        .running()
        .exec('app1', 'probe', 0, { tookMs: bug ? Infinity : 900 })
        .pass(15),
  ],
  [
    'probes-are-heeded: a container was not restarted though its livenessProbe kept failing',
    (bug) => probing(new Life(app({ livenessProbe: probe })).running(), +bug, 30),
  ],
  [
    'probes-are-heeded: a container stayed ready though its readinessProbe kept failing',
    (bug) => probing(new Life(app({ readinessProbe: probe })).start('app1').exec('app1', 'probe').show(), 1, bug ? 26 : 15),
  ],
  [
    'probes-are-heeded: a container was not restarted though its livenessProbe kept failing',
    (bug) =>
      serving({ livenessProbe: HTTP })
        .show()
        .with((life) => life.pass(30, 1, () => served(life, bug ? 'failed' : 'passed'))),
  ],
  [
    'ready-is-earned: a container was shown as ready before its readinessProbe had passed',
    (bug) =>
      served(serving({ readinessProbe: HTTP }), 'passed', { tookMs: 0, ...(bug && { path: '/cgi-bin/ask?other' }) })
        .show()
        .pass(2),
  ],
  [
    'ready-is-earned: a container was shown as ready before its readinessProbe had passed',
    (bug) =>
      served(serving({ readinessProbe: HTTP }).pass(3), 'passed', { tookMs: bug ? 1500 : 500 })
        .show()
        .pass(2),
  ],
  [
    'ready-is-earned: a container was shown as ready before its readinessProbe had passed',
    (bug) =>
      served(serving({ readinessProbe: { grpc: { port: 80 } } }, { protocol: 'grpc' }), bug ? 'failed' : 'passed', {
        protocol: 'grpc',
        path: undefined,
      })
        .show()
        .pass(2),
  ],
  [
    'ready-is-earned: a container was shown as ready before its readinessProbe had passed',
    (bug) => {
      const life = new Life(app({ readinessProbe: { tcpSocket: { port: 80 } } })).start('app1');
      return served(bug ? life.show().pass(2) : life, 'listening', { protocol: 'tcpSocket' })
        .show()
        .pass(2);
    },
  ],
  [
    'ready-is-earned: a container was shown as ready before its readinessProbe had passed',
    (bug) =>
      serving({ readinessProbe: HTTP }, { port: bug ? 80 : 81 })
        .show()
        .pass(2),
  ],
  [
    'hooks-are-delivered: a container was shown as ready, and its postStart hook was never sent',
    (bug) =>
      serving({ lifecycle: { postStart: HTTP } })
        .with((life) => bug || served(life, 'failed'))
        .show()
        .pass(2),
  ],
  [
    'probes-are-heeded: a container stayed ready and was no longer probed',
    (bug) =>
      new Life(app({ readinessProbe: probe }))
        .start('app1')
        .exec('app1', 'probe')
        .show()
        .with((life) => (bug ? life.pass(26) : probing(life, 0, 26))),
  ],
  [
    'grace-is-kept: a container was stopped before its preStop hook had run',
    (bug) =>
      new Life(HOOK)
        .running()
        .delete()
        .with((life) => bug || life.exec('app1', 'hook'))
        .stop('app1'),
  ],
  [
    'grace-is-kept: a container was given less than its grace period',
    (bug) =>
      new Life()
        .running()
        .delete()
        .stop('app1', bug ? 20 : 30),
  ],
  [
    'grace-is-kept: a container was given its whole grace period again after its preStop hook',
    (bug) =>
      new Life(HOOK)
        .running()
        .delete()
        .exec('app1', 'hook', 0, { tookMs: 5000 })
        .stop('app1', bug ? 30 : 25),
  ],
  [
    'grace-is-kept: a container was stopped while a container that it serves still ran',
    (bug) =>
      new Life(sidecar())
        .start('proxy1')
        .running()
        .delete()
        .with((life) => bug || life.stop('app1'))
        .stop('proxy1')
        .pass(2),
  ],
  [
    'grace-is-kept: a container was killed with its sandbox before its grace period was over',
    (bug) =>
      new Life()
        .running()
        .delete()
        .call('StopContainer', 'app1', { timeoutSeconds: 30, outcome: { code: bug ? 'Unknown' : 'OK' } })
        .call('StopPodSandbox')
        .exit('app1', 137),
  ],
  [
    'grace-is-kept: a container was not asked to stop after its pod was deleted',
    (bug) =>
      new Life()
        .running()
        .delete()
        .pass(bug ? 28 : 20),
  ],
  [
    'grace-is-kept: a container ran long past its grace period',
    (bug) =>
      new Life()
        .running()
        .delete(60)
        .call('StopContainer', 'app1', { timeoutSeconds: 60, tookMs: Infinity })
        .with((life) => bug && life.delete(2))
        .pass(30),
  ],
  [
    'gone-means-stopped: a mirror pod left the API while a container ran',
    (bug) =>
      new Life({}, true)
        .running()
        .delete()
        .with((life) => bug || life.stop('app1'))
        .gone()
        .pass(2),
  ],
  [
    'grace-is-kept: a container was given less than its grace period',
    (bug) => new Life({}, !bug).running().delete().restart('kubelet').stop('app1', 2),
  ],
  [
    'healthy-pods-undisturbed: a container was stopped after a restart of the kubelet',
    (bug) =>
      new Life(app({ livenessProbe: probe }))
        .running()
        .restart('kubelet')
        .exec('app1', 'probe', 1)
        .exec('app1', 'probe', +!bug)
        .stop('app1'),
  ],
  [
    'healthy-pods-undisturbed: a container died after a restart of the runtime',
    (bug) =>
      new Life()
        .running()
        .fault(`stop-sandbox: pod ${bug ? 'another' : 'web'}`)
        .restart('runtime')
        .exit('app1', 255),
  ],
  [
    'volumes-outlive-containers: a csi volume was not mounted while a container ran',
    (bug) =>
      new Life()
        .with((life) => life.mounts.push(VOLUME))
        .running()
        .with((life) => bug || life.exit('app1'))
        .with((life) => life.mounts.pop())
        .pass(3),
  ],
  [
    'volumes-outlive-containers: a csi volume was not mounted while a container ran',
    (bug) =>
      new Life({}, true)
        .with((life) => life.mounts.push(VOLUME))
        .running()
        .delete()
        .with((life) => bug || life.restart('kubelet'))
        .with((life) => life.mounts.pop())
        .pass(3),
  ],
  [
    'volumes-outlive-containers: a csi volume was not mounted while a container ran',
    (bug) =>
      new Life()
        .with((life) => life.mounts.push(VOLUME))
        .running()
        .delete(0)
        .show('Running', {}, 'DELETED')
        .with((life) => bug || life.restart('kubelet'))
        .with((life) => life.mounts.pop())
        .pass(3),
  ],
  [
    'volumes-outlive-containers: a csi volume lacked its content while a container ran',
    (bug) =>
      new Life()
        .running()
        .add({ kind: 'file', path: `${VOLUME}/a`, found: {} })
        .add({ kind: 'file', path: `${VOLUME}/${bug ? 'a' : 'b'}` })
        .pass(2),
  ],
  [
    'converges: it was Pending and an init container was made and not started',
    (bug) =>
      new Life(INIT).with((life) => (bug ? life.call('CreateContainer', 'init1') : life.start('init1').show('Pending'))).pass(45),
  ],
  [
    'converges: it was Pending and an app container had not been made',
    (bug) =>
      new Life()
        .add({ kind: 'event', object: 'web', reason: 'FailedMount', message: bug ? 'timed out' : 'hostPath type check failed' })
        .pass(45),
  ],
  [
    'converges: it was Pending and an app container had not been made',
    (bug) => {
      const failedPull = (life) => life.call('PullImage', undefined, { outcome: { code: 'NotFound' } });
      return new Life()
        .with(failedPull)
        .pass(12)
        .with((life) => bug || failedPull(life))
        .pass(45);
    },
  ],
  [
    'converges: it was Running and an app container was not started again',
    (bug) =>
      new Life()
        .running()
        .exit('app1', 1)
        .with((life) => bug || life.start('app2').exit('app2', 1))
        .show()
        .pass(45),
  ],
  [
    'converges: it was deleted, nothing of it ran, and it stayed in the API',
    (bug) =>
      new Life()
        .running()
        .delete()
        .stop('app1')
        .with((life) => bug || life.gone())
        .pass(45),
  ],
  [
    'converges: its app had ended and its phase was not terminal',
    (bug) =>
      new Life(NEVER)
        .running()
        .exit('app1')
        .show(bug ? 'Running' : 'Succeeded')
        .pass(45),
  ],
  [
    'nothing-left-behind: a pod that was gone left its mount',
    (bug) =>
      new Life()
        .with((life) => life.mounts.push(VOLUME))
        .running()
        .delete()
        .stop('app1')
        .gone()
        .pass(5)
        .with((life) => bug || life.mounts.pop())
        .pass(30),
  ],
  [
    'nothing-left-behind: a sandbox that was never made left an address',
    (bug) =>
      new Life()
        .call('RunPodSandbox', undefined, { sandboxId: undefined, outcome: { code: 'Unavailable' } })
        .with((life) => life.addresses.push({ ip: '10.0.0.2', sandboxId: bug ? 'lost' : life.sandboxId }))
        .running()
        .pass(32),
  ],
  [
    'converges: it had Failed though its restartPolicy was Always',
    (bug) => new Life(bug ? {} : NEVER).running().exit('app1', 1).show('Failed').pass(45),
  ],
  [
    'nothing-left-behind: a pod that was gone left its address',
    (bug) =>
      new Life()
        .with((life) => life.addresses.push({ ip: '10.0.0.2', sandboxId: life.sandboxId }))
        .running()
        .delete()
        .stop('app1')
        .gone()
        .restart('kubelet')
        .pass(bug ? 100 : 70),
  ],
  [
    'hooks-are-delivered: a container was shown as ready, and its postStart hook was never sent',
    (bug) =>
      new Life(app({ lifecycle: { postStart: command('hook') } }))
        .start('app1')
        .with((life) => bug || life.exec('app1', 'hook'))
        .show()
        .pass(3),
  ],
  ['agent-stays-up: the runtime exited unasked', (bug) => new Life().running().restart('runtime', !bug)],
];

describe('the invariants', () => {
  for (const [broken, write] of CASES) {
    it(broken, () => {
      expect(write(true).broken).to.deep.equal([broken]);
      expect(write(false).broken).to.deep.equal([]);
    });
  }

  it('each have a case above', () => {
    expect([...new Set(CASES.map(([broken]) => broken.split(':')[0]))]).to.have.members(INVARIANT_IDS);
  });

  it('are as docs/invariants.md has them, which npm run docs writes', () => {
    expect(readFileSync(new URL('../../../docs/invariants.md', import.meta.url), 'utf8')).to.equal(invariantsPage());
  });

  it('excuse lateness on an overloaded machine, and while a fault lasts', () => {
    expect(new Life().pass(45).broken).to.have.length(1);
    expect(new Life().pass(45, 7).broken).to.be.empty;
    expect(new Life().fault('hold-cri: CreateContainer of pod web', 'applied').pass(45).broken).to.be.empty;
    expect(new Life().fault('hold-cri: CreateContainer of pod another', 'applied').pass(45).broken).to.have.length(1);
  });

  it('miss a preStop request only if the kubelet did not wait the grace period for it', () => {
    const stoppedAfter = (seconds) =>
      serving({ lifecycle: { preStop: { httpGet: HTTP.httpGet } } })
        .show()
        .delete(2)
        .pass(seconds)
        .call('StopContainer', 'app1', { timeoutSeconds: 2 }).broken;
    expect(stoppedAfter(0)).to.eql(['grace-is-kept: a container was stopped before its preStop hook had run']);
    expect(stoppedAfter(2)).to.be.empty;
  });

  it('blame no kill on a StopPodSandbox that never reached the runtime', () => {
    const refused = { outcome: { code: 'Unavailable' } };
    const life = new Life()
      .running()
      .delete(8)
      .call('StopContainer', 'app1', { timeoutSeconds: 8, ...refused })
      .call('StopPodSandbox', undefined, refused);
    expect(life.pass(10).exit('app1', 137).call('StopPodSandbox').broken).to.be.empty;
  });

  it("keep a pod's probes apart from the containers of another pod of its name", () => {
    const life = serving({ readinessProbe: HTTP }).call('StartContainer', 'app9', { pod: { name: 'web', uid: 'uid-0' } });
    expect(served(life.pass(1), 'passed').show().broken).to.be.empty;
  });

  it('hold nothing against the agent that came before an upgrade in place', () => {
    const moved = (life: Life) => life.show('Running', { startTime: 'one' }).show('Running', { startTime: 'two' });
    expect(moved(new Life().start('app1')).fault('upgrade: the node').broken).to.be.empty;
    expect(moved(new Life().start('app1').fault('upgrade: the node')).broken).to.have.length(1);
  });

  it('allow a sandbox on which the kubelet had decided before it heard of the last exit', () => {
    const life = new Life(NEVER)
      .running()
      .fault('kill-shim: pod web')
      .call('StopPodSandbox', undefined, { rule: 'held', tookMs: Infinity });
    const { call } = life.entries.at(-1);
    expect(
      life
        .exit('app1', 255)
        .pass(3)
        .add({ kind: 'cri', call, outcome: { code: 'OK' } })
        .with(newSandbox).broken,
    ).to.eql([]);
  });

  it('allow a pod to be rejected that took the name of one that ran', () => {
    const life = new Life().running().request('delete').exit('app1').gone();
    life.uid = 'uid-2';
    expect(
      life
        .request('create')
        .show('Failed', { app: { containerID: undefined } })
        .pass(45).broken,
    ).to.be.empty;
  });

  it('count the grace period of a restart that a deletion overtook from its own hook', () => {
    const life = new Life(HOOK).running().request('update').exec('app1', 'hook').pass(3).delete();
    expect(life.stop('app1', 27).broken).to.eql([]);
  });

  it('hold no pod to the deadline of an earlier one of its name', () => expect(expired({}).pass(120).broken).to.eql([]));

  it('miss no probe in the log of a server whose shim was killed', () =>
    expect(serving({ readinessProbe: HTTP }).fault('kill-shim: pod web').show().broken).to.eql([]));

  it('look at a deadline that passed in a stall only when podproof has caught up', () => {
    const stalled = () => new Life().pass(45).add({ kind: 'load', stalledMs: 12_000, slowdown: 1 });
    expect(stalled().running().pass(5).broken).to.be.empty;
    expect(stalled().pass(5).broken).to.have.length(1);
  });

  it('leave undecided only what the load excuses', () => {
    const undecided = (life: Life) => undecidedIn(historyOf(life.entries)).map(({ invariant }) => invariant);
    expect(undecided(new Life().pass(45, 7))).to.deep.equal(['converges']);
    expect(undecided(new Life().pass(45))).to.be.empty;
    expect(undecided(new Life().running().pass(45, 7))).to.be.empty;
  });

  it('excuse a pod that is refused after a reboot only if it asks for a device', () => {
    const refused = (limits) =>
      new Life(app({ resources: { limits } }))
        .running()
        .fault('power-off')
        .exit('app1', 255)
        .show('Failed', { reason: 'UnexpectedAdmissionError' })
        .pass(45).broken;
    expect(refused({ 'example.com/gpu': '1' })).to.be.empty;
    expect(refused({ cpu: '1' })).to.deep.equal(['converges: it had Failed though its restartPolicy was Always']);
  });

  it('excuse no wrong order for load', () => {
    expect(new Life(INIT).pass(2, 20).start('app1').pass(2, 20).broken).to.have.length(1);
  });

  it('find nothing in the first part of a sound life, wherever it is cut off', () => {
    const lives = CASES.map(([, write]) => write(false).entries);
    fc.assert(
      fc.property(fc.constantFrom(...lives), fc.nat(), (entries, cut) => {
        expect(violationsIn(historyOf(entries.slice(0, cut % entries.length)))).to.deep.equal([]);
      }),
      { seed: 17, numRuns: 500 },
    );
  });

  it('never throw, whichever entries a recording lacks', () => {
    const lives = CASES.map(([, write]) => write(true).entries);
    fc.assert(
      fc.property(
        fc.constantFrom(...lives).chain((entries) => fc.subarray(entries)),
        (entries) => void expect(violationsIn(historyOf(entries))).to.be.an('array'),
      ),
      { seed: 17, numRuns: 500 },
    );
  });
});

describe('the quiet times between disturbances', () => {
  it('hold just the moments that no span covers', () => {
    const span = fc.tuple(fc.nat(50), fc.nat(10)).map(([from, length]) => ({ from, to: from + length }));
    fc.assert(
      fc.property(fc.array(span, { minLength: 1 }), fc.nat(59), (spans, whole) => {
        const at = whole + 0.5;
        const isQuiet = spans.some(({ from }) => from < at) && spans.every(({ from, to }) => at < from || at > to);
        expect(gapsBetween(spans, 60).some(({ from, to }) => from < at && at < to)).to.equal(isQuiet);
      }),
      { seed: 17 },
    );
  });
});

describe('an outage of the API server', () => {
  const ignoredFor = (outage, seconds) =>
    new Life()
      .running()
      .fault('cut-api: the kubelet', 'applied', 'landed')
      .delete(1)
      .pass(outage)
      .fault('cut-api: the kubelet', 'undone')
      .pass(seconds).broken;

  it("lasts until the kubelet's back-off has let it reconnect, and no longer", () => {
    const notAsked = 'grace-is-kept: a container was not asked to stop after its pod was deleted';
    expect(ignoredFor(60, 80)).to.not.include(notAsked);
    expect(ignoredFor(60, 95)).to.include(notAsked);
    expect(ignoredFor(2, 40)).to.include(notAsked);
  });
});
