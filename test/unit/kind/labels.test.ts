import { spawnSync } from 'node:child_process';
import { hostname } from 'node:os';
import { expect } from 'chai';
import {
  draftName,
  ownLabels,
  removeAbandoned,
  removeAbandonedDrafts,
  removeCluster,
} from '../../../lib/providers/kind/labels.ts';
import { standInEngine } from './stand-ins.ts';

const ofRun = (pid, host = hostname()) => ({ 'io.podproof.host': host, 'io.podproof.pid': String(pid) });
const nodesOf = (cluster) =>
  Object.fromEntries(['control-plane', 'worker'].map((role) => [`${cluster}-${role}`, { 'io.x-k8s.kind.cluster': cluster }]));

/** Lists and removes as Docker does. Each thing is its labels, under its name. */
function engineWith(containers, networks) {
  return standInEngine((args) => {
    const [things, verb, ...rest] = args[0] === 'network' ? [networks, ...args.slice(1)] : [containers, ...args];
    if (verb === 'rm') {
      for (const name of rest.filter((word) => !word.startsWith('--'))) {
        if (things === containers) expect(rest).to.include('--volumes');
        else expect(containers, 'the network is in use').to.not.have.any.keys(nodesOf(name));
        delete things[name];
      }
      return '';
    }
    const option = (name) => (rest.includes(name) ? rest[rest.indexOf(name) + 1] : undefined);
    const [, key, value] = option('--filter').split('=');
    const row = ([name, labels]) =>
      (option('--format') ?? name).replace(/{{\.Names?}}/, name).replace(/{{\.Label "(.*)"}}/, (_, label) => labels[label] ?? '');
    return Object.entries(things)
      .filter(([, labels]) => key in labels && (value === undefined || labels[key] === value))
      .map(row)
      .join('\n');
  });
}

describe('removing by label', () => {
  let dead = 0;
  before(() => void (dead = spawnSync('/bin/sh', ['-c', ':']).pid));

  it("removes a dead run's things, and nothing of a live run, of another machine or of the user", async () => {
    const spared = {
      containers: {
        ...nodesOf('kind'),
        ...nodesOf('podproof-mine'),
        ...nodesOf('live'),
        ...nodesOf('far'),
        'live-probe': ofRun(process.pid),
        db: {},
      },
      networks: { kind: {}, 'podproof-mine': {}, live: ofRun(process.pid), far: ofRun(dead, `not-${hostname()}`) },
    };
    const containers = { ...spared.containers, ...nodesOf('dead'), 'dead-probe': ofRun(dead) };
    const networks = { ...spared.networks, dead: ofRun(dead), 'dead-early': ofRun(dead) };
    expect(await removeAbandoned(engineWith(containers, networks))).to.have.members(['dead-probe', 'dead', 'dead-early']);
    expect({ containers, networks }).to.eql(spared);
  });

  it("reads Podman's lists, and removes the volumes that kind made for a dead run's nodes", async () => {
    const engine = standInEngine(
      (args) => {
        const command = args.join(' ');
        const runs = Object.entries({ dead: ofRun(dead), live: ofRun(process.pid) });
        if (/^ps .* json$/.test(command))
          return JSON.stringify(runs.map(([run, Labels]) => ({ Names: [`${run}-probe`], Labels })));
        if (/^network ls .* json$/.test(command)) return JSON.stringify(runs.map(([name, labels]) => ({ name, labels })));
        if (command.startsWith('network ls')) return 'dead\nlive';
        if (command.startsWith('ps')) return command.endsWith('=dead') ? 'c0ffee' : 'other';
        return /^volume ls .*label=(.*)/.exec(command)?.[1].concat('-var');
      },
      { name: 'podman' },
    );
    expect(await removeAbandoned(engine)).to.eql(['dead-probe', 'dead']);
    expect(engine.calls.filter((call) => call.includes('rm')).map((call) => call.join(' '))).to.eql([
      'rm --force --volumes --time=0 dead-probe',
      'rm --force --volumes --time=0 c0ffee',
      'volume rm dead-control-plane-var',
      ...['', 2, 3, 4].map((number) => `volume rm dead-worker${number}-var`),
      'network rm dead',
    ]);
  });

  it("removes a dead run's unfinished image and its container, which Podman lists under localhost", async () => {
    const draft = draftName().replace(`-${process.pid}-`, `-${dead}-`);
    const listing = `localhost/${draft}\nlocalhost/${draftName()}`;
    const engine = standInEngine(([verb]) => (verb === 'images' ? listing : ''), { name: 'podman' });
    expect(await removeAbandonedDrafts(engine)).to.eql([draft]);
    expect(engine.calls.slice(1).map((call) => `${call[0]} ${call.at(-1)}`)).to.eql([`rm ${draft}`, `rmi ${draft}`]);
  });

  it("spares what bears this run's own labels", async () => {
    const labels = Object.fromEntries(
      ownLabels()
        .filter((word) => word !== '--label')
        .map((word) => word.split('=')),
    );
    expect(labels).to.eql(ofRun(process.pid));
    const engine = engineWith({ probe: labels }, { cluster: labels });
    expect(await removeAbandoned(engine)).to.be.empty;
    expect(engine.calls.flat()).to.not.include('rm');
  });

  it('removes one cluster and not its namesakes, and may be asked twice', async () => {
    const [containers, networks] = [
      { ...nodesOf('a'), ...nodesOf('ab') },
      { a: ofRun(process.pid), ab: ofRun(process.pid) },
    ];
    for (let time = 0; time < 2; time++) await removeCluster(engineWith(containers, networks), 'a');
    expect([containers, Object.keys(networks)]).to.eql([nodesOf('ab'), ['ab']]);
  });
});
