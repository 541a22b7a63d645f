import { expect } from 'chai';
import fc from 'fast-check';
import { loadProfile, referenceAgent, shippedProfiles } from '../../../lib/agent/profile.ts';
import { MAX_FILE_BYTES } from '../../../lib/agent/user-files.ts';
import { UsageError } from '../../../lib/errors.ts';
import { scratch, SEEDED } from '../../fixtures/support.ts';

const TEXT = 'kubelet:\n  version: 1.30.3\nruntime:\n  name: containerd\n  version: 1.6.20\nsandboxImage:\n  load: cri-pull\n';
const AGENT = {
  kubelet: { version: '1.30.3' },
  runtime: { name: 'containerd', version: '1.6.20' },
  sandboxImage: { load: 'cri-pull' },
};

describe('profiles', () => {
  const { path, file, script } = scratch();
  const load = (content) => loadProfile(file('agent.yaml', content));

  it('loads every shipped profile by name, and pins the reference to exact releases', () => {
    expect(shippedProfiles()).to.include('reference');
    for (const name of shippedProfiles()) expect(loadProfile(name)).not.to.be.empty;
    const { kubelet, runtime } = referenceAgent();
    for (const { version } of [kubelet, runtime]) expect(version).to.match(/^\d+\.\d+\.\d+$/);
  });

  for (const [form, content] of Object.entries({
    'as it is': TEXT,
    'with CRLF': TEXT.replaceAll('\n', '\r\n'),
    'with a BOM': `\ufeff${TEXT}`,
    'with a document marker and comments': `---\n# Our nodes\n${TEXT.replaceAll('\n', ' # why\n')}`,
    'with a v before each version': TEXT.replaceAll('version: ', 'version: v'),
    'as JSON': JSON.stringify(AGENT, null, '\t'),
  })) {
    it(`reads a profile ${form}`, () => void expect(load(content)).to.deep.equal(AGENT));
  }

  it('does not read an unquoted 1.30 as 1.3, and takes containerd for an unnamed runtime', () => {
    expect(load('kubelet: { version: 1.30 }\nruntime: { version: 2.0 }')).to.deep.equal({
      kubelet: { version: '1.30' },
      runtime: { name: 'containerd', version: '2.0' },
    });
  });

  it("finds a path from the profile's own folder, and takes it for a path whatever its name", () => {
    const [kubelet, runtime] = [script('1.30'), script('docker')];
    expect(load('kubelet: { path: 1.30 }\nruntime: { path: docker }')).to.deep.equal({
      kubelet: { path: kubelet },
      runtime: { name: 'containerd', path: runtime },
    });
  });

  const bomb = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}, *a${level}]`);
  for (const [flaw, content, words] of [
    ['an empty file', '', 'It is empty'],
    ['only a comment', '# kubelet: 1.30\n', 'It is empty'],
    ['a misspelt key', 'kubelet: { verison: 1.30 }', '"verison"'],
    ['an unknown section', 'kubeletConfig: {}', '"kubeletConfig"'],
    ['a key given twice', 'kubelet: { version: 1.30 }\nkubelet: { version: 1.31 }', 'line 2'],
    ['a second document', `${TEXT}---\n${TEXT}`, 'multiple documents'],
    ['a tab as indentation', 'kubelet:\n\tversion: 1.30', 'line 2'],
    ['a version that is none', 'kubelet: { version: latest }', 'kubelet.version'],
    ['both a version and a path', 'kubelet: { version: 1.30, path: ./kubelet }', 'either a version or a path'],
    ['a path for Docker', 'runtime: { name: docker, path: ./dockerd }', 'A path is for containerd'],
    ['a missing executable', 'kubelet: { path: ./kubelet }', 'does not exist'],
    ['an unknown route', 'sandboxImage: { load: push }', 'ctr-pull'],
    ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le'), 'Save it as UTF-8'],
    ['an alias bomb', ['a0: &a0 [x]', ...bomb].join('\n'), 'alias count'],
    ['an alias of itself', 'kubelet: &self { version: *self }', 'kubelet.version'],
    ['deep brackets', '['.repeat(250_000), 'nests deeper'],
    ['deep blocks', '- '.repeat(100_000), 'nests deeper'],
    ['a flood of keys', Array.from({ length: 20_000 }, (_, index) => `k${index}: a`).join('\n'), 'YAML tokens'],
    ['a file over the limit', `${TEXT}#${'x'.repeat(MAX_FILE_BYTES)}`, '256 KiB'],
  ]) {
    it(`refuses ${flaw}, and names the file`, () => {
      expect(() => load(content))
        .to.throw(UsageError, words)
        .with.property('message')
        .that.includes(path('agent.yaml'));
    });
  }

  it('refuses a folder, a device and an unknown name', () => {
    for (const name of [path(), '/dev/null']) expect(() => loadProfile(name)).to.throw(UsageError, 'It is not a file');
    expect(() => loadProfile('refrence')).to.throw(UsageError, /no profile "refrence".* one of: .*reference/);
  });

  it('refuses a damaged profile with a UsageError, or reads no version that is not in it', () => {
    const noise = fc.string({ unit: fc.constantFrom(...':-[]{}&*!|>#"\'%? \n\t0a'), maxLength: 3 });
    const property = fc.property(fc.nat(TEXT.length), fc.nat(3), noise, (at, cut, inserted) => {
      const content = TEXT.slice(0, at) + inserted + TEXT.slice(at + cut);
      let agent;
      try {
        agent = load(content);
      } catch (error) {
        return void expect(error).to.be.instanceOf(UsageError);
      }
      for (const part of [agent.kubelet, agent.runtime]) expect(content).to.include(part?.version ?? '');
    });
    fc.assert(property, SEEDED);
  });
});
