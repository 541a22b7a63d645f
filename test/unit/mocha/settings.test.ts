import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { UsageError } from '../../../lib/errors.ts';
import { KEYS, readSettings, variableOf, VARIABLES } from '../../../lib/cli/mocha/settings.ts';
import { CHECKOUT } from '../../fixtures/mocha.ts';
import { scratch } from '../../fixtures/support.ts';

describe('the settings of specs under mocha', () => {
  const { file, path, script } = scratch();
  const config = (text: string) => file('podproof.config.yaml', text);
  beforeEach(() => file('package.json', '{}'));

  it('name no agent where there are none', () => {
    expect(readSettings({ PODPROOF_CACHE: '/cache' }, path())).to.eql({
      options: { provider: 'auto', out: path('reports/mocha') },
      sources: [],
    });
  });

  it('come from a file with a BOM, CRLF and an unquoted 1.30, and the environment wins', () => {
    config('\ufeffkubelet: 1.30\r\nruntime: ./absent\r\nstrict: true\r\nrepeat: 3\r\n');
    const { options, sources } = readSettings({ PODPROOF_RUNTIME: 'containerd@2.1', PODPROOF_STRICT: '0' }, path());
    expect(options).to.include({ kubelet: '1.30', runtime: 'containerd@2.1', strict: undefined, repeat: 3 });
    expect(sources).to.eql(['PODPROOF_RUNTIME', 'PODPROOF_STRICT', 'podproof.config.yaml']);
  });

  it("take a file's paths from its folder, and a variable's from the working folder", () => {
    mkdirSync(path('below'));
    script('kubelet');
    config('kubelet: kubelet\nagent: node.yaml\nreference: systemd\nout: out');
    expect(readSettings({ PODPROOF_OUT: 'here' }, path('below')).options).to.include({
      kubelet: path('kubelet'),
      agent: path('node.yaml'),
      reference: 'systemd',
      out: path('below/here'),
    });
  });

  it('come from the file that PODPROOF_CONFIG names, and from none above the project', () => {
    config('kubelet: 1.30.3');
    mkdirSync(path('project'));
    file('project/package.json', '{}');
    file('other.yaml', 'reference: none');
    expect(readSettings({}, path('project')).sources).to.eql([]);
    expect(readSettings({ PODPROOF_CONFIG: 'other.yaml' }, path()).options).to.have.all.keys('provider', 'out', 'reference');
  });

  it('may be all commented out', () => {
    config('# kubelet: 1.30.3\n');
    expect(readSettings({}, path()).options).to.have.all.keys('provider', 'out');
  });

  for (const [env, words] of [
    [{ PODPROOF_NODEIMAGE: 'x' }, /Did you mean PODPROOF_NODE_IMAGE\?/],
    [{ podproof_kubelet: '1.30.3' }, /Did you mean PODPROOF_KUBELET\?/],
    [{ PODPROOF_JOBS: '2' }, /no variable PODPROOF_JOBS. There are PODPROOF_KUBELET, /],
    [{ PODPROOF_KUBELET: '' }, /PODPROOF_KUBELET: It is empty/],
    [{ PODPROOF_KUBELET: 'latest' }, /PODPROOF_KUBELET: .*neither a version nor a file/],
    [{ PODPROOF_PROVIDER: 'minikube' }, /PODPROOF_PROVIDER: .*auto, kind, native/],
    [{ PODPROOF_STRICT: 'maybe' }, /PODPROOF_STRICT: Give true or false/],
    [{ PODPROOF_TIME_SCALE: '0' }, /PODPROOF_TIME_SCALE: Give a whole number/],
    [{ PODPROOF_CONFIG: 'absent.yaml' }, /absent.yaml cannot be used.\nIt does not exist/],
  ] as const) {
    it(`refuse ${JSON.stringify(env)}`, () => void expect(() => readSettings(env, path())).to.throw(UsageError, words));
  }

  for (const [text, words] of [
    ['strict: true\nkublet: 1.30.3', /line 2: There is no key "kublet". Did you mean kubelet\?/],
    ['constructor: x', /There is no key "constructor"/],
    ['kubelet:\n  version: 1.30.3', /line 1, kubelet: Expected one value/],
    ['kubelet:', /It is empty/],
    ['kubelet: 1.30\nkubelet: 1.31', /line 2: It is not valid YAML/],
    ['- kubelet', /Expected keys with values/],
  ] as const) {
    it(`refuse a file of ${JSON.stringify(text)}`, () => {
      config(text);
      expect(() => readSettings({}, path())).to.throw(UsageError, words);
    });
  }

  it('refuse a file whose name is nearly right', () => {
    file('podproof.config.yml', 'kubelet: 1.30.3');
    expect(() => readSettings({}, path())).to.throw(UsageError, /does not read .*config\.yml/);
  });

  it('know every variable that podproof reads', () => {
    const sources = readdirSync(join(CHECKOUT, 'lib'), { recursive: true, encoding: 'utf8' }).filter((name) =>
      /\.[jt]s$/.test(name),
    );
    const read = sources.flatMap(
      (name) => readFileSync(join(CHECKOUT, 'lib', name), 'utf8').match(/(?<=env\.)PODPROOF_\w+/g) ?? [],
    );
    expect(read).to.include('PODPROOF_CACHE');
    expect(VARIABLES, 'the variables that lib/cli/mocha/settings.ts accepts').to.include.members(read);
  });

  it('are all in the manual', () => {
    const manual = readFileSync(join(CHECKOUT, 'docs/writing-a-spec.md'), 'utf8');
    for (const key of KEYS)
      expect(manual)
        .to.include(`\`${key}\``)
        .and.include(`\`${variableOf(key)}\``);
  });

  it('are not read by podproof run, which says so', async () => {
    config('kubelet: 1.30.3');
    const args = [join(CHECKOUT, 'bin/podproof.js'), 'run', 'no-such-spec'];
    const { stderr } = await execa(process.execPath, args, { cwd: path(), reject: false });
    expect(stderr).to.include('Only mocha reads podproof.config.yaml');
  });
});
