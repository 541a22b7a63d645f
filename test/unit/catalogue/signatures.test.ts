import { expect } from 'chai';
import { loadCatalogue } from '../../../lib/spec/catalogue/catalogue.ts';
import type { Entry } from '../../../lib/recording/entry.ts';
import { causesIn } from '../../../lib/runner/causes.ts';
import type { Spec } from '../../../lib/spec/spec.ts';
import { tracesOf } from '../../fixtures/traces.ts';
import { agent } from '../verdict/examples.ts';

const specs = await loadCatalogue();
const named = (id: string): Spec => specs.find((spec) => spec.id === id)!;

describe("the catalogue's signatures", () => {
  for (const { id, signature } of specs) {
    it(`of ${id} shows with the bug, and not without`, () => {
      expect(signature.find(tracesOf(id, 'affected')), 'with the bug').not.to.be.empty;
      expect(signature.find(tracesOf(id, 'sound')), 'without the bug').to.deep.equal([]);
    });
  }

  it('do not show where a sound kubelet froze, at whatever point', function () {
    this.timeout(60_000);
    for (const { id, signature } of specs) {
      const { entries } = tracesOf(id, 'sound');
      for (const [index, { t }] of entries.entries()) {
        const later: Entry = { t: t + 120_000, kind: 'load', slowdown: 1, stalledMs: 0 };
        const frozen = { entries: [...entries.slice(0, index + 1), later], logs: {} };
        expect(signature.find(frozen), `${id}, frozen at ${t} ms`).to.deep.equal([]);
      }
    }
  });

  it('tell a pod that waits for garbage collection from one whose image was pruned', async () => {
    const causes = await causesIn(tracesOf('slow-deletion', 'affected'), named('prune-during-termination'), agent());
    expect(causes.map(({ spec }) => spec)).to.deep.equal(['slow-deletion']);
  });

  const call = (kind, method, name) => ({ kind, call: { method, pod: { name } }, outcome: { code: 'OK' } });
  // Kubelets without the bug were seen to do this, beside all else that the signature asks for.
  const innocent = [
    ['init-stuck-created', 'a pod that was deleted', (pod) => ({ kind: 'request', verb: 'delete', pod })],
    ['pod-ip-flickers', 'a sandbox that was collected', (pod) => call('cri', 'RemovePodSandbox', pod)],
    ['static-pod-stuck-init', 'an init that runs again', (pod) => call('cri-begin', 'CreateContainer', pod)],
  ];
  for (const [id, what, entryOf] of innocent) {
    it(`of ${id} does not fit ${what}`, () => {
      const { entries } = tracesOf(id, 'affected');
      const { find } = named(id).signature;
      const t = Math.max(0, ...entries.filter(({ kind }) => kind === 'start').map(({ t }) => t));
      const added = find({ entries, logs: {} }).map(({ pod }) => ({ t: t + 1, ...entryOf(pod) }));
      expect(find({ entries: [...entries, ...added].sort((a, b) => a.t - b.t), logs: {} })).to.deep.equal([]);
    });
  }

  const restartedAt = ({ entries }, t) => ({
    entries: [...entries, { t, kind: 'start', service: 'kubelet' }].sort((a, b) => a.t - b.t),
    logs: {},
  });

  for (const id of [
    'restart-flips-ready',
    'restart-kills-restarted-pod',
    'restart-kills-starting-pod',
    'restart-readies-unprobed',
    'restart-rejects-running-pod',
    'restart-rewrites-phase',
    'restart-skips-sidecar-probe',
  ])
    it(`of ${id} shows at a second restart of the kubelet`, () => {
      const traces = tracesOf(id, 'affected');
      const { find } = named(id).signature;
      const { t } = traces.entries.find((entry) => entry.kind === 'pod' && entry.pod.metadata.name === find(traces)[0].pod);
      expect(find(restartedAt(traces, t + 1))).to.deep.include(find(traces)[0]);
    });

  it('of claim-fetch-unmounts shows in a pod that replaced one of its name', () => {
    const { entries } = tracesOf('claim-fetch-unmounts', 'affected');
    const unpublish = entries.find((entry) => entry.kind === 'cri-begin' && entry.call.method === 'NodeUnpublishVolume');
    const former = { ...unpublish, t: 0, call: { ...unpublish.call, id: -1, pod: { ...unpublish.call.pod, uid: 'former' } } };
    expect(named('claim-fetch-unmounts').signature.find({ entries: [former, ...entries], logs: {} })).not.to.be.empty;
  });

  it('of run-once-loses-sandbox shows where only a sidecar had yet to start', () => {
    const { entries } = structuredClone(tracesOf('run-once-loses-sandbox', 'affected'));
    for (const { spec } of entries.flatMap((entry) => (entry.kind === 'pod' ? entry.pod : [])))
      spec.initContainers = spec.containers.splice(0).map((app) => ({ ...app, restartPolicy: 'Always' }));
    expect(named('run-once-loses-sandbox').signature.find({ entries, logs: {} })).not.to.be.empty;
  });

  it('of evicted-pod-changes-phase shows in a pod that a shutdown ended', () => {
    const traces = JSON.stringify(tracesOf('evicted-pod-changes-phase', 'affected')).replaceAll('"Evicted"', '"Terminated"');
    expect(named('evicted-pod-changes-phase').signature.find(JSON.parse(traces))).not.to.be.empty;
  });

  it('do not blame a rejection on a restart that came after it', () => {
    const traces = tracesOf('restart-kills-restarted-pod', 'affected');
    const { find } = named('restart-kills-starting-pod').signature;
    expect(find(restartedAt(traces, traces.entries.at(-1).t + 1))).to.deep.equal([]);
  });

  it('include the timeout of an exec probe that a newer kubelet drops, with its feature gate off', () => {
    const message = 'Liveness probe errored and resulted in unknown state: command timed out: "sh" timed out after 2s';
    const { entries } = tracesOf('exec-probe-timeout', 'affected');
    const reworded = entries.map((entry) => (entry.kind === 'event' ? { ...entry, message } : entry));
    expect(named('exec-probe-timeout').signature.find({ entries: reworded, logs: {} })).not.to.be.empty;
  });

  it('include a driver that answered and that the kubelet refused, unless it is asked again', () => {
    const { find } = named('driver-registration-not-retried').signature;
    const answer = (t, call) => ({ t, kind: 'cri', call, outcome: { code: 'OK' } });
    const attempt = (t, refusal) => [
      answer(t, { method: 'NodeGetInfo' }),
      answer(t + 1, { method: 'NotifyRegistrationStatus', refusal }),
    ];
    const sightings = (...entries) => find({ entries: [...entries, answer(60_000, { method: 'Status' })], logs: {} });
    expect(sightings(...attempt(0, 'error updating node'))).to.have.length(1);
    expect(sightings(...attempt(0, 'error updating node'), ...attempt(1000))).to.be.empty;

    const pod = (name, volumes) => ({
      t: 2,
      kind: 'pod',
      pod: { metadata: { name, uid: name }, spec: { containers: [], volumes } },
    });
    const claim = { t: 2, kind: 'object', verb: 'create', object: 'PersistentVolumeClaim data' };
    const pods = [pod('plain'), pod('claimant', [{ persistentVolumeClaim: { claimName: 'data' } }])];
    expect(sightings(...attempt(0, 'error updating node'), claim, ...pods).map(({ pod }) => pod)).to.eql(['claimant']);
  });

  it("are not offered for another spec's failure where the bug's trigger is a setting", async () => {
    const traces = tracesOf('negative-eviction-grace', 'affected');
    const offeredTo = async (id) => (await causesIn(traces, named(id), agent())).map(({ spec }) => spec);
    // That kubelet also lost the evicted container, which takes no setting.
    expect(await offeredTo('negative-eviction-grace')).to.have.members(['negative-eviction-grace', 'evicted-status-unknown']);
    expect(await offeredTo('hard-eviction-waits')).to.deep.equal(['evicted-status-unknown']);
  });
});
