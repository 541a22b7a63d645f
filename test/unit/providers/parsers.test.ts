import { expect } from 'chai';
import fc from 'fast-check';
import { parseCgroups } from '../../../lib/providers/native/cgroups.ts';
import { splitImageName } from '../../../lib/node/images/node-images.ts';
import { SEEDED } from '../../fixtures/support.ts';

describe('parseCgroups', () => {
  const V1 = '12:pids:/user.slice\n4:cpu,cpuacct:/\n3:net_cls,net_prio:/\n1:name=systemd:/user.slice/session-2.scope\n';
  const V1_LAYOUT = {
    version: 1,
    hierarchies: ['pids', 'cpu,cpuacct', 'net_cls,net_prio', 'name=systemd'],
    parents: [
      '/sys/fs/cgroup/pids/user.slice',
      '/sys/fs/cgroup/cpu,cpuacct',
      '/sys/fs/cgroup/net_cls,net_prio',
      '/sys/fs/cgroup/systemd/user.slice/session-2.scope',
    ],
  };

  it('keeps co-mounted v1 controllers together, and finds a named hierarchy by its name', () => {
    expect(parseCgroups(V1, 1)).to.deep.equal(V1_LAYOUT);
  });

  it('leaves out the unified hierarchy of a hybrid machine', () => {
    expect(parseCgroups(`${V1}0::/user.slice/session-2.scope\n`, 1)).to.deep.equal(V1_LAYOUT);
  });

  it('has one parent on v2, even beside a stray v1 hierarchy', () => {
    expect(parseCgroups('0::/\n', 2)).to.deep.equal({ version: 2, hierarchies: [], parents: ['/sys/fs/cgroup'] });
    expect(parseCgroups('1:net_cls:/\n0::/init.scope\n', 2)).to.deep.equal({
      version: 2,
      hierarchies: [],
      parents: ['/sys/fs/cgroup/init.scope'],
    });
  });

  it("keeps a group's name whole, with its colons and spaces", () => {
    const name = fc.stringMatching(/^[a-z0-9][a-z0-9:=@ .\\-]{0,12}$/);
    const property = fc.property(fc.array(name, { minLength: 1, maxLength: 4 }), (names) => {
      const group = names.join('/');
      const membership = `5:memory:/${group}\n0::/${group}\n`;
      expect(parseCgroups(membership, 1).parents).to.deep.equal([`/sys/fs/cgroup/memory/${group}`]);
      expect(parseCgroups(membership, 2).parents).to.deep.equal([`/sys/fs/cgroup/${group}`]);
    });
    fc.assert(property, SEEDED);
  });
});

describe('splitImageName', () => {
  for (const [name, host, repository, tag] of [
    ['registry.k8s.io/pause:3.10', 'registry.k8s.io', 'pause', '3.10'],
    ['127.0.0.1:5000/podproof/pause', '127.0.0.1:5000', 'podproof/pause', 'latest'],
    ['localhost/pause:1', 'localhost', 'pause', '1'],
    ['rancher/mirrored-pause:3.6', 'docker.io', 'rancher/mirrored-pause', '3.6'],
    ['pause:3', 'docker.io', 'library/pause', '3'],
    [`registry.example/pause:3.9@sha256:${'0'.repeat(64)}`, 'registry.example', 'pause', '3.9'],
  ]) {
    it(`splits ${name.slice(0, 40)}`, () => void expect(splitImageName(name)).to.deep.equal({ host, repository, tag }));
  }

  it('gives back the parts that a name was made of', () => {
    const host = fc.constantFrom('localhost', 'localhost:5000', 'registry:443', 'a.example', '[::1]:5000');
    const repository = fc.array(fc.stringMatching(/^[a-z0-9]{1,5}([._-][a-z0-9]{1,5})?$/), { minLength: 1, maxLength: 3 });
    const property = fc.property(host, repository, fc.stringMatching(/^\w[\w.-]{0,10}$/), (host, names, tag) => {
      const repository = names.join('/');
      expect(splitImageName(`${host}/${repository}:${tag}`)).to.deep.equal({ host, repository, tag });
    });
    fc.assert(property, SEEDED);
  });
});
