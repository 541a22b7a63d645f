import { expect } from 'chai';
import fc from 'fast-check';
import { loadProfile } from '../../../lib/agent/profile.ts';
import { readBaseline } from '../../../lib/report/store/baseline-file.ts';
import { KUBELET_HEAD } from '../../fixtures/root.ts';
import { scratch, SEEDED } from '../../fixtures/support.ts';

const FILES = {
  'p.yaml':
    '# A node\nkubelet:\n  config: k.yaml\n  flags: --max-pods=5 --fail-swap-on false\n  featureGates: { A: false }\nruntime:\n  config: c.toml\nsetup: s.sh\n',
  'k.yaml': `${KUBELET_HEAD}featureGates:\n  ExecProbeTimeout: false # for now\nclusterDNS:\n  - 10.0.0.10\n`,
  'c.toml': 'version = 2\n[debug]\nlevel = "warn" # or info\n',
  's.sh': '# Pins it\nctr images label a b=c\n',
};

describe('a character that was pasted from a web page', () => {
  const { file, path } = scratch();
  const load = (changes = {}) => {
    for (const [name, text] of Object.entries({ ...FILES, ...changes })) file(name, text);
    const { script, ...config } = loadProfile(path('p.yaml')).config;
    return { ...config, script: script.replace(/#.*/g, '') };
  };

  it('leaves the meaning of a profile as it is, or is named with its line', () => {
    const clean = load();
    const spaces = Object.entries(FILES).flatMap(([name, text]) =>
      [...text.matchAll(/ /g)].map(({ index }) => ({ name, text, index })),
    );
    const property = fc.property(
      fc.constantFrom(...spaces),
      fc.constantFrom('\u00a0', '\u202f', '\u2003', ' \u200b'),
      ({ name, text, index }, odd) => {
        let config;
        try {
          config = load({ [name]: text.slice(0, index) + odd + text.slice(index + 1) });
        } catch ({ message }) {
          expect(message).to.match(new RegExp(`line ${text.slice(0, index).split('\n').length}: It has an? [\\w -]+ \\(U\\+`));
          return;
        }
        expect(config).to.eql(clean);
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 400 });
  });

  it('is named if it is a dash, a curly quote, or a byte of another encoding', () => {
    for (const [line, name] of [
      ['kubelet: { flags: --fail-swap-on –max-pods=5 }', 'a dash in place of a hyphen'],
      ['kubelet:\n  featureGates: { “A”: false }', 'a curly quote'],
      [Buffer.from('kubelet: { flags: --a=1\xa0--b=2 }', 'latin1'), 'a byte that is not UTF-8'],
    ])
      expect(() => load({ 'p.yaml': line })).to.throw(name);
  });

  it("may stand in a baseline's reason, and not in its ids", () => {
    expect(readBaseline(file('b.yaml', 'accepted:\n- spec: a\n  check: b\n  reason: “Voir\u00a012”')).accepted).to.have.length(1);
    expect(() => readBaseline(file('b.yaml', 'accepted:\n- spec: a\u00a0\n  check: b'))).to.throw(
      'line 2: It has a no-break space',
    );
  });
});
