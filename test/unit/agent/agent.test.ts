import { symlinkSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { kubeletText, parseKubelet, parseRuntime, runtimeText } from '../../../lib/agent/agent.ts';
import { UsageError } from '../../../lib/errors.ts';
import { scratch, SEEDED } from '../../fixtures/support.ts';

describe('--kubelet and --runtime', () => {
  const { path, file, script } = scratch();

  it('takes versions with or without a v and a patch', () => {
    expect(['1.30.3', 'v1.30.3', '1.30'].map((text) => parseKubelet(text))).to.deep.equal([
      { version: '1.30.3' },
      { version: '1.30.3' },
      { version: '1.30' },
    ]);
    expect(['docker', 'docker@20.10', 'containerd@v1.7.24'].map((text) => parseRuntime(text))).to.deep.equal([
      { name: 'docker' },
      { name: 'docker', version: '20.10' },
      { name: 'containerd', version: '1.7.24' },
    ]);
  });

  it('takes any executable, by a bare name, a path or a link', () => {
    const wrapper = script('my wrapper');
    symlinkSync(wrapper, path('link'));
    for (const text of ['my wrapper', './my wrapper', wrapper]) {
      expect(parseKubelet(text, path())).to.deep.equal({ path: wrapper });
      expect(parseRuntime(text, path())).to.deep.equal({ name: 'containerd', path: wrapper });
    }
    expect(parseKubelet(path('link'))).to.deep.equal({ path: path('link') });
  });

  it("does not let a file in the folder change a version's or a runtime's meaning", () => {
    script('1.30.3');
    script('docker');
    expect(parseKubelet('1.30.3', path())).to.deep.equal({ version: '1.30.3' });
    expect(parseRuntime('docker', path())).to.deep.equal({ name: 'docker' });
  });

  it('says what is wrong with a path', () => {
    symlinkSync(path('missing'), path('dangling'));
    for (const parse of [parseKubelet, parseRuntime]) {
      expect(() => parse(path('missing'))).to.throw(UsageError, 'does not exist');
      expect(() => parse(path('dangling'))).to.throw(UsageError, 'does not exist');
      expect(() => parse(path())).to.throw(UsageError, 'is not a file');
      expect(() => parse(file('plain', ''))).to.throw(UsageError, 'chmod +x');
    }
  });

  it('says what it takes in place of anything else', () => {
    for (const text of ['', 'latest', '1', '1.30.3.1', '1.30.x'])
      expect(() => parseKubelet(text, path())).to.throw(UsageError, 'such as 1.31.4');
    for (const text of ['', 'cri-o', '1.7.24', 'containerd1.7'])
      expect(() => parseRuntime(text, path())).to.throw(UsageError, 'containerd@VERSION');
    for (const text of ['containerd@', 'docker@new'])
      expect(() => parseRuntime(text, path())).to.throw(UsageError, 'is not a version of');
  });

  it('either refuses a text with a UsageError, or reads its own words for it the same way', () => {
    const piece = fc.constantFrom(
      'containerd',
      'docker',
      '@',
      'v',
      '1.7',
      '.24',
      '.',
      '/',
      '\0',
      '\n',
      ' ',
      'é',
      'x'.repeat(300),
    );
    const property = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
      for (const [parse, words] of [
        [parseKubelet, kubeletText],
        [parseRuntime, runtimeText],
      ]) {
        let choice;
        try {
          choice = parse(pieces.join(''), path());
        } catch (error) {
          expect(error).to.be.instanceOf(UsageError);
          continue;
        }
        expect(parse(words(choice))).to.deep.equal(choice);
      }
    });
    fc.assert(property, { ...SEEDED, numRuns: 1000 });
  });
});
