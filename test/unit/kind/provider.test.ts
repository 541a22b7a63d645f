import { mkdirSync } from 'node:fs';
import { expect } from 'chai';
import { type Agent, parseKubelet, parseRuntime } from '../../../lib/agent/agent.ts';
import { kindProvider } from '../../../lib/providers/kind/provider.ts';
import { planPair } from '../../../lib/cli/environment.ts';
import { referenceUse } from '../../../lib/runner/run-plan.ts';
import { programsWith } from '../agent/stand-in-programs.ts';
import { scratch } from '../../fixtures/support.ts';
import { standInEngine } from './stand-ins.ts';

describe('agents on kind', () => {
  const { script, path } = scratch();

  /** Each image is at hand, and has the Kubernetes of its tag and containerd 2.3.4. An installed program is read from its path. */
  function provider(traits = {}) {
    const copied = new Map<string, string>();
    const versionIn = (text: string): string => /\d+\.\d+\.\d+/.exec(text)?.[0] ?? '';
    const engine = standInEngine(([verb, ...args]) => {
      if (verb === 'create') return args.at(-2);
      if (verb === 'image') return args.at(-1);
      if (verb === 'cp') copied.set(args[1].replace(/.*:/, ''), args[0]);
      const [image, program, ...rest] = args;
      if (verb !== 'exec') return '';
      if (program === 'cat') return `v${versionIn(image)}`;
      if (program === 'sh') return rest[1].replace('command -v ', '/usr/bin/');
      if (program === 'sha256sum') return rest[0];
      return versionIn(copied.get(program) ?? (program.endsWith('containerd') ? '2.3.4' : image)) || 'v24';
    }, traits);
    const sources = programsWith({ kubernetes: ['1.31.1', '1.99.0'], kind: ['0.32.0', '0.33.0'] });
    const install = async (release) => {
      mkdirSync(path(release.version), { recursive: true });
      for (const name of ['kubelet', 'containerd', 'busybox']) script(`${release.version}/${name}`);
      return { ...release, binDir: path(release.version) };
    };
    const programs = { ...sources, install };
    return kindProvider({ engine, programs, buildsImages: false, signal: new AbortController().signal, onStage() {} });
  }

  async function pairOf(agent: Agent, reference: Agent = {}) {
    const [ours, theirs] = await Promise.all((await planPair(provider(), [agent, reference])).map((plan) => plan.prepare()));
    const use = referenceUse({ needs: [] }, { agent: ours, reference: theirs, provider: 'kind', trusted: true });
    return { image: theirs.agent.nodeImage.replace(/@.*/, ''), use };
  }
  const notesOf = async (agent: Agent, traits = {}) => (await (await provider(traits).plan(agent)).prepare()).agent.notes;

  it('compares an agent in the default image with that image, which is trusted', async () => {
    expect(await pairOf({})).to.eql({ image: 'kindest/node:v1.34.3', use: { kind: 'identical', trusted: true } });
    expect((await pairOf({ runtime: parseRuntime('containerd@1.7.24') })).use).to.eql({ kind: 'other', trusted: true });
  });

  for (const [agent, image, kind] of [
    [{ kubelet: { version: '1.37' } }, 'v1.37.0', 'identical'],
    [{ kubelet: { version: '1.36.1' } }, 'v1.36.4', 'other'],
    [{ kubelet: { version: '1.31.1' } }, 'v1.31.14', 'other'],
    [{ kubelet: { version: '1.99' } }, 'v1.37.0', 'other'],
    [{ nodeImage: 'mine:1.33.2' }, 'v1.33.7', 'other'],
    [{ nodeImage: 'mine:1.99.0' }, 'v1.37.0', 'other'],
  ]) {
    it(`compares ${JSON.stringify(agent)} with the stock ${image}, which may have bugs`, async () => {
      expect(await pairOf(agent)).to.eql({ image: `kindest/node:${image}`, use: { kind, trusted: false, stock: true } });
    });
  }

  it('keeps a reference that is named, and takes the default for a minor that has no stock image', async () => {
    expect((await pairOf({ kubelet: { version: '1.37' } }, { kubelet: { version: '1.33.4' } })).image).to.include('v1.33.4');
    expect((await pairOf({ nodeImage: 'mine:1.18.2', runtime: parseRuntime('containerd@1.7.24') })).image).to.include('v1.34.3');
  });

  it('fetches the kind that fits the image', async () => {
    const { releases } = await provider().plan({ kubelet: { version: '1.37' } });
    expect(releases.find(({ name }) => name === 'kind').version).to.equal('0.33.0');
  });

  it('notes failCgroupV1 for 1.35 on cgroup v1, and only there', async () => {
    expect((await notesOf({ kubelet: { version: '1.35' } }, { cgroupVersion: 1 })).join()).to.include('failCgroupV1');
    expect(await notesOf({ kubelet: { version: '1.35' } })).to.equal(undefined);
    expect(await notesOf({}, { cgroupVersion: 1 })).to.equal(undefined);
  });

  it('notes a kubelet that is newer than podproof knows, and its older control plane', async () => {
    expect((await notesOf({ kubelet: { version: '1.99' } })).join()).to.match(/1\.99\.0 is newer.*older control plane 1\.37\.0/);
  });

  it("takes vendors' versions from the stock images and the downloads alike", async () => {
    const { message } = await notesOf({ kubelet: parseKubelet('v1.31.5+k3s1') }).catch((error) => error);
    expect(message).to.match(/1\.31\.5 is not available.*1\.31\.4/);
    expect((await notesOf({ kubelet: parseKubelet('v1.30.4-eks-a737599') })).join()).to.include('release 1.30.4. ');
  });
});
