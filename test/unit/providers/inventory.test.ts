import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { takeInventory } from '../../../lib/node/outpost/inventory.ts';
import { containerdTools } from '../../../lib/node/runtimes/containerd.ts';
import { rejection, scratch } from '../../fixtures/support.ts';

const STORE = 'var/lib/cni/networks';
const POD = 'pod0b7e2f0c-1111-2222-3333-444455556666';
const none = async () => [];
const EMPTY_RUNTIME = { sandboxes: none, containers: none, images: none };

describe("a node's inventory", () => {
  const { path, file } = scratch();
  const take = (runtime = {}) => takeInventory({ ...EMPTY_RUNTIME, ...runtime }, path());
  const remove = (name) => rmSync(path(name), { recursive: true });

  beforeEach(() => {
    for (const folder of [`${STORE}/pods`, 'proc/self', `sys/fs/cgroup/kubepods/${POD}/container`])
      mkdirSync(path(folder), { recursive: true });
    file(`${STORE}/pods/10.0.0.2`, 'sandbox\r\neth0');
    file(`${STORE}/pods/last_reserved_ip.0`, '10.0.0.2');
    file('proc/self/mounts', `proc /proc proc rw 0 0\ntmpfs /volumes/${POD} tmpfs rw 0 0\n`);
  });

  it('has the addresses, mounts and cgroups of pods', async () => {
    expect(await take()).to.deep.include({
      addresses: [{ ip: '10.0.0.2', sandboxId: 'sandbox' }],
      mounts: [`/volumes/${POD}`],
      cgroups: [path(`sys/fs/cgroup/kubepods/${POD}`)],
    });
  });

  it('leaves out an address that vanished after it was listed, and keeps the others', async () => {
    symlinkSync('nowhere', path(`${STORE}/pods/10.0.0.3`));
    expect((await take()).addresses.map(({ ip }) => ip)).to.eql(['10.0.0.2']);
  });

  it("has the shims of Kubernetes' sandboxes, and no other process", async () => {
    const id = 'ab'.repeat(32);
    const commands = [
      `/usr/bin/containerd-shim-runc-v2 -namespace k8s.io -address /run/c.sock -id ${id} `,
      `/usr/bin/containerd-shim-runc-v2 -namespace moby -id ${id} `,
      `grep containerd-shim -namespace k8s.io -id ${id} `,
    ];
    for (const [pid, command] of commands.entries()) {
      mkdirSync(path(`proc/${pid}`));
      file(`proc/${pid}/cmdline`, command.replaceAll(' ', '\0'));
    }
    mkdirSync(path('proc/99'));
    expect((await take()).shims).to.eql([{ pid: 0, sandboxId: id }]);
  });

  it('has no addresses before the first pod', async () => {
    remove(STORE);
    expect((await take()).addresses).to.eql([]);
  });

  const UNREADABLE = {
    'the folder of addresses': [() => (remove(STORE), file(STORE, '')), 'ENOTDIR'],
    'an address': [() => mkdirSync(path(`${STORE}/pods/10.0.0.3`)), 'EISDIR'],
    'the cgroups': [() => remove('sys/fs/cgroup'), 'ENOENT'],
    'the mounts': [() => remove('proc/self/mounts'), 'ENOENT'],
  };
  for (const [what, [spoil, code]] of Object.entries(UNREADABLE)) {
    it(`fails when it cannot read ${what}`, async () => {
      spoil();
      expect(await rejection(take())).to.have.property('code', code);
    });
  }

  for (const list of Object.keys(EMPTY_RUNTIME)) {
    it(`fails when the runtime cannot list its ${list}`, async () => {
      const failure = new Error('Unavailable');
      expect(await rejection(take({ [list]: () => Promise.reject(failure) }))).to.equal(failure);
    });
  }
});

describe('making containerd forget a sandbox', () => {
  async function forgetWhereListingSays(complaint) {
    const commands = [];
    const run = async (command) => {
      commands.push(command.slice(3).join(' '));
      if (command.includes('sandboxes')) throw new Error(complaint);
      return 'abc';
    };
    await containerdTools.forgetSandbox({ run, inventory: async () => ({ sandboxes: [] }) }, 'abc', new AbortController().signal);
    return commands;
  }

  it('goes on where ctr is too old to list sandboxes', async () => {
    expect(await forgetWhereListingSays("No help topic for 'sandboxes'")).to.include('containers delete abc');
  });

  it('fails when the list cannot be read', async () => {
    expect((await rejection(forgetWhereListingSays('connection refused'))).message).to.equal('connection refused');
  });
});
