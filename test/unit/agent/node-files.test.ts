import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { parseFlags } from '../../../lib/agent/node-files.ts';
import { profileJsonSchema } from '../../../lib/agent/profile-schema.ts';
import { loadProfile } from '../../../lib/agent/profile.ts';
import { UsageError } from '../../../lib/errors.ts';
import { scratch, SEEDED } from '../../fixtures/support.ts';

const FILES = {
  'agent.yaml':
    'kubelet:\n  config: k.yaml\n  flags: [--max-pods=5]\n  featureGates: { A: false }\nruntime:\n  config: c.toml\ncontrolPlane:\n  version: 1.30\nsetup: s.sh\n',
  'k.yaml': 'kind: KubeletConfiguration\nmaxPods: 58\nserializeImagePulls: no\n',
  'c.toml': 'version = 2\n[debug]\nlevel = "info"\n',
  's.sh': '#!/bin/sh\ntrue\n',
};
const SECRET = 'hunter2hunter2';

describe("a profile with a node's own files", () => {
  const { file, path } = scratch();
  const load = (changes = {}, save = (text) => text) => {
    for (const [name, text] of Object.entries({ ...FILES, ...changes })) file(name, save(text));
    return structuredClone(loadProfile(path('agent.yaml')));
  };
  const refusal = (changes) => {
    try {
      load(changes);
    } catch (error) {
      expect(error).to.be.instanceOf(UsageError);
      return error.message;
    }
    return expect.fail('It was accepted.');
  };

  it('holds their contents, and leaves the programs to the provider', () => {
    expect(load()).to.eql({
      controlPlane: '1.30',
      config: {
        profile: relative('.', path('agent.yaml')),
        kubelet: { kind: 'KubeletConfiguration', maxPods: 58, serializeImagePulls: false },
        flags: ['--max-pods=5'],
        featureGates: { A: false },
        containerd: { version: 2n, debug: { level: 'info' } },
        script: '#!/bin/sh\ntrue\n',
      },
    });
  });

  it('gives the same with a BOM and CRLF in every file', () => {
    expect(load({}, (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`)).to.eql(load());
  });

  it('takes a section with nothing in it, and a last separator, as absent', () => {
    const text = 'kubelet:\n  version: 1.30\n  featureGates:\n    # A: true\nruntime:\n---\n';
    expect(load({ 'agent.yaml': text })).to.eql({ kubelet: { version: '1.30' } });
  });

  it('reads a line of kubeadm-flags.env, several flags in one item, quotes and underscores', () => {
    for (const given of ['KUBELET_KUBEADM_ARGS="--max-pods=5 --v=2"', ['--max_pods="5" --v 2']])
      expect(parseFlags(given)).to.eql(['--max-pods=5', '--v=2']);
  });

  for (const [flaw, changes, words] of [
    [
      'a misspelt key',
      { 'agent.yaml': '# ours\nkubelet:\n  featuregate: {}' },
      'line 3: There is no key "featuregate". Did you mean "featureGates"?',
    ],
    [
      'a key that is like none',
      { 'agent.yaml': 'runtime:\n  zzz: 1' },
      'line 2: There is no key "zzz". The keys here are name, version',
    ],
    [
      'a wrong type',
      { 'agent.yaml': 'kubelet:\n  featureGates:\n    A: maybe' },
      'line 3, kubelet.featureGates.A: Expected true or false',
    ],
    [
      'a missing file',
      { 'agent.yaml': '\nruntime:\n  config: none.toml' },
      /line 3, runtime.config: .*none.toml: It does not exist/,
    ],
    [
      "a kubeconfig for the kubelet's config",
      { 'k.yaml': 'kind: Config' },
      /line 2, kubelet.config: .*kind: KubeletConfiguration/,
    ],
    ['an alias within itself', { 'k.yaml': 'kind: KubeletConfiguration\na: &a [*a]' }, 'within its own anchor'],
    ['a config.toml with no version', { 'c.toml': 'root = "/a"' }, 'no "version = 2"'],
    ['a config.toml with no CRI', { 'c.toml': 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]' }, 'has the CRI'],
    [
      'a version for a section',
      { 'agent.yaml': 'kubelet: 1.30.3' },
      'line 1, kubelet: Expected a mapping, with keys such as version',
    ],
    [
      'a config.toml of two versions',
      { 'c.toml': 'version = 2\n[plugins."io.containerd.cri.v1.images"]' },
      'tables of version 3',
    ],
    ['deep TOML', { 'c.toml': `a = ${'['.repeat(100_000)}` }, 'nested'],
  ] as const) {
    it(`refuses ${flaw}`, () =>
      void expect(refusal(changes)).to.satisfy((text) => (typeof words === 'string' ? text.includes(words) : words.test(text))));
  }

  it('quotes no value of a file that it refuses', () => {
    for (const changes of [
      { 'c.toml': `version = 2\npassword = "${SECRET}" x` },
      { 'k.yaml': `kind: KubeletConfiguration\ntoken: "${SECRET}` },
      { 'k.yaml': `kind: KubeletConfiguration\ntoken: *${SECRET}` },
      { 'agent.yaml': `kubelet: { flags: [--a=b, ${SECRET}] }` },
      { 'agent.yaml': `kubelet: { flags: "--a='${SECRET}" }` },
      { 'agent.yaml': `setup: login --password ${SECRET}` },
      { 'agent.yaml': `token: ${SECRET}` },
    ])
      expect(refusal(changes))
        .to.match(/line \d/)
        .and.not.include(SECRET);
  });

  it('reads flags alike from a list and from a line, with or without the equals sign', () => {
    const flag = fc.tuple(
      fc.stringMatching(/^[a-z][a-z-]{0,8}$/),
      fc.stringMatching(/^[a-z0-9][a-z0-9=,<.]{0,8}$/),
      fc.constantFrom('=', ' '),
    );
    const property = fc.property(fc.array(flag), (flags) => {
      const written = flags.map(([name, value, between]) => `--${name}${between}${value}`);
      const expected = flags.map(([name, value]) => `--${name}=${value}`);
      expect([parseFlags(written), parseFlags(written.join(' '))]).to.eql([expected, expected]);
    });
    fc.assert(property, SEEDED);
  });

  it('has its JSON Schema in clusters/, as npm run docs writes it', () => {
    expect(readFileSync(new URL('../../../clusters/profile.schema.json', import.meta.url), 'utf8')).to.equal(profileJsonSchema());
  });
});
