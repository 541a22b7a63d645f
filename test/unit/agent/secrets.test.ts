import { expect } from 'chai';
import fc from 'fast-check';
import { concealer, secretsIn, secretsOfFile, secretsOfSettings } from '../../../lib/agent/secrets.ts';
import { Recording } from '../../../lib/recording/recording.ts';
import { SEEDED } from '../../fixtures/support.ts';

const SHAPES = [
  (it) => `password = "${it}"`,
  (it) => `identitytoken = '${it}'`,
  (it) => `{"auths":{"a":{"auth":"${it}"}}}`,
  (it) => `client-key-data: ${it}\n`,
  (it) => `"env": ["AWS_SECRET_ACCESS_KEY=${it}"]`,
  (it) => `- name: REGISTRY_KEY\n  value: ${it}\n`,
  (it) => `{"name": "API_TOKEN", "value": "${it}"}`,
  (it) => `Authorization:\n- Bearer ${it}`,
  (it) => `"args": ["--token", "${it}"]`,
  (it) => `login --password ${it}`,
  (it) => `HTTPS_PROXY=http://me:${it}@proxy.example`,
  (it) => `-----BEGIN EC PRIVATE KEY-----\n${it}\n-----END EC PRIVATE KEY-----`,
];

describe("the credentials in a node's files", () => {
  it('are found, in each of their shapes', () => {
    const property = fc.property(fc.constantFrom(...SHAPES), fc.stringMatching(/^Q[A-Za-z0-9+/]{8,30}=?$/), (shape, secret) => {
      expect(secretsIn(shape(secret))).to.include(secret);
    });
    fc.assert(property, { ...SEEDED, numRuns: 300 });
  });

  it('are found under any name, where a setting is unknown or is handed on to another program', () => {
    const property = fc.property(fc.stringMatching(/^Q7[A-Za-z0-9+]{8,30}$/), (it) => {
      for (const found of [
        secretsOfSettings({ flags: [`--colour=${it}`] }),
        secretsOfSettings({ dropIns: { a: { colour: { of: [it] } } } }),
        secretsOfSettings({ containerd: { plugins: { 'io.containerd.shim.v1.manager': { env: [`A=${it}`] } } } }),
        secretsOfFile('/a.yaml', `providers:\n- args: [login, --as=${it}]`),
        secretsOfFile('/a.json', `{"process":{"env":["COLOUR=${it}"]}}`),
        secretsOfFile('/a.toml', `[a.header]\nb = """\n${it}"""`),
      ])
        expect(found).to.eql([it]);
    });
    fc.assert(property, { ...SEEDED, numRuns: 30 });
  });

  it('are not found in settings that only sound like them', () => {
    const text = [
      'authorization:\n  mode: Webhook',
      '"authorization": { "mode": "Webhook" }',
      '--anonymous-auth=false --authentication-token-webhook=true --authorization-mode=Webhook',
      'token = "/var/run/secrets/token"',
      'auth = ""',
      'TOKEN=$(cat file)',
    ].join('\n');
    expect(secretsIn(text)).to.eql([]);
  });

  it("are hidden in a recording's messages, and its names stay", () => {
    const whole = new Recording();
    whole.concealWith(concealer(['hunter2', 'hunter2hunter2']));
    const part = new Recording(whole);
    part.add({ kind: 'event', pod: 'hunter2', message: 'login hunter2hunter2 failed' }, 1);
    expect(part.entries).to.eql([{ t: 1, kind: 'event', pod: 'hunter2', message: 'login [hidden] failed' }]);
  });
});
