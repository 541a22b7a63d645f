import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import semver from 'semver';
import which from 'which';
import { PINS } from '../../../lib/agent/programs/catalogue.ts';
import { buildProgram } from '../../../lib/cli/program.ts';
import { stockImageFor } from '../../../lib/providers/kind/stock-images.ts';
import { actionInputs, load, ROOT, runStep, stepsOf } from '../../tools/steps.ts';
import { writeProgram } from '../programs/fixtures.ts';
import { runOn, saveRun } from '../report/save-run.ts';
import { scratchFolder } from '../report/scratch.ts';
import { agent, result, run, side } from '../verdict/examples.ts';

const WORKFLOWS = readdirSync(join(ROOT, '.github/workflows')).map((name) => `.github/workflows/${name}`);
const [KIND, PROVE, ACTION] = ['.github/workflows/kind.yml', '.github/workflows/prove.yml', 'action.yml'];

const SUDO = `#!/bin/sh
case $1 in
  --preserve-env) shift; exec env VIA=sudo "$@";;
  --preserve-env=*) name=\${1#*=}; shift; exec env -i VIA=sudo "$name=$(printenv "$name")" "$@";;
  *) exec env -i VIA=sudo "$@";;
esac
`;

/** What podproof's own command line makes of the arguments. */
function parsed(args) {
  const program = buildProgram();
  let seen;
  for (const command of program.commands)
    command.action((specs, options) => void (seen = { command: command.name(), specs, ...options }));
  program.parse(args, { from: 'user' });
  return seen;
}

describe('the workflows and the action', () => {
  it('put no expression in a shell line, and pin each action to a commit', () => {
    for (const { run: line, uses } of [...WORKFLOWS, ACTION].flatMap(stepsOf)) {
      if (uses) expect(uses).to.match(/^actions\/[\w-]+@[0-9a-f]{40}$/);
      else expect(line).not.to.include('${{');
    }
  });

  it('may only read the repository, and leave no token in the checkout', () => {
    for (const file of WORKFLOWS) {
      expect(load(file).permissions).to.eql({ contents: 'read' });
      for (const job of Object.values(load(file).jobs)) expect(job).not.to.have.property('permissions');
      const checkouts = stepsOf(file).filter(({ uses }) => uses?.startsWith('actions/checkout'));
      for (const step of checkouts) expect(step.with['persist-credentials']).to.be.false;
    }
  });

  it('run only scripts that package.json has', () => {
    const scripts = WORKFLOWS.flatMap(stepsOf).flatMap((step) => /^npm run (\S+)/.exec(step.run ?? '')?.[1] ?? []);
    expect(load('package.json').scripts).to.include.keys(scripts);
  });

  it('run on the Node.js that podproof pins, and run the checks on the oldest that it supports too', () => {
    const [oldest, pinned] = [load('package.json').engines.node, PINS.node.version].map((text) => semver.coerce(text).major);
    const setUps = [KIND, PROVE, ACTION].flatMap(stepsOf).filter(({ uses }) => uses?.startsWith('actions/setup-node'));
    expect([...new Set(setUps.map((step) => step.with['node-version']))]).to.eql([pinned]);
    expect(load('.github/workflows/checks.yml').jobs.checks.strategy.matrix.node).to.include.members([oldest, pinned]);
  });

  it('try four minors up to the newest that podproof knows, each with a stock image', () => {
    const last = Number(PINS.kubernetes.newestKnown.split('.')[1]);
    const minors = load(KIND).jobs.suite.strategy.matrix.kubelet;
    expect(minors).to.eql([3, 2, 1, 0].map((back) => `1.${last - back}`));
    for (const minor of minors) expect(stockImageFor(minor), minor).to.exist;
  });
});

describe("the steps' own commands", () => {
  const at = scratchFolder();

  /** Runs a step as a user who is not root, with a `node` that tells its arguments and a `sudo` that drops the environment. */
  async function argumentsOf(file, id, values = {}) {
    writeProgram(at('path/node'), `#!/bin/sh\nprintf '%s\\0' "$VIA" "$PODPROOF_CACHE" "$GITHUB_TOKEN" "$@"\n`);
    writeProgram(at('path/id'), '#!/bin/sh\necho 1001\n');
    writeProgram(at('path/sudo'), SUDO);
    const { stdout, exitCode, all } = await runStep(file, id, {
      cwd: at(),
      values: { 'github.token': 'secret', ...values },
      env: { PATH: `${at('path')}:${process.env.PATH}` },
    });
    expect(exitCode, all).to.equal(0);
    const [via, cache, token, script, ...args] = stdout.split('\0').slice(0, -1);
    return { via, cache, token, script, args };
  }
  const proving = () => argumentsOf(PROVE, 'prove', { 'matrix.shard': '2', 'strategy.job-total': '4' });
  const action = (inputs) => argumentsOf(ACTION, 'run', { ...actionInputs(inputs), 'steps.cache.outputs.dir': at('cache') });

  it('runs the core specs on kind for a minor of the matrix', async () => {
    const { args } = await argumentsOf(KIND, 'run', { 'matrix.kubelet': '1.31' });
    expect(parsed(args)).to.deep.include({ command: 'run', specs: ['core'], provider: 'kind', kubelet: '1.31' });
    expect(parsed(args)).to.include({ out: 'reports/matrix/1.31', summary: at('summary.md') });
  });

  it('merges the matrix, and fails as its worst run did', async () => {
    symlinkSync(join(ROOT, 'bin'), at('bin'));
    await saveRun(at('reports/matrix/1.31'), runOn('1.31.14', 'fail'));
    await saveRun(at('reports/matrix/1.34'), runOn('1.34.3'));
    const { exitCode, all } = await runStep(KIND, 'merge', { cwd: at() });
    expect(exitCode, all).to.equal(1);
    const uploaded = stepsOf(KIND).at(-1).with.path;
    expect(readFileSync(at(uploaded, 'index.html'), 'utf8'))
      .to.include('1.31.14')
      .and.include('1.34.3');
    expect(readFileSync(at('summary.md'), 'utf8')).to.include('| `a` | ✗ fail | ✓ pass |');
  });

  it('proves every spec as root, with the cache that the job saves', async () => {
    const { via, cache, args } = await proving();
    expect(load(PROVE).jobs.prove.strategy.matrix.shard).to.eql([1, 2, 3, 4]);
    expect(parsed(args).shard).to.eql({ index: 2, count: 4 });
    expect([via, cache]).to.eql(['sudo', load(PROVE).env.PODPROOF_CACHE]);
    expect(parsed(args)).to.deep.include({ command: 'prove', specs: [], provider: 'native', summary: at('summary.md') });
  });

  it("hands GitHub's token through sudo in the environment, and never as an argument", async () => {
    for (const { token, args } of [await proving(), await action({ provider: 'native' })]) {
      expect(token).to.equal('secret');
      expect(args.join()).not.to.include('secret');
    }
  });

  it('fails the night on a skipped side, unless its kubelet needs cgroup v1', async function () {
    if (!which.sync('jq', { nothrow: true })) this.skip();
    const exitCodeWhenSkipping = async (kubelet) => {
      const skipped = result('skipped', { proof: { role: 'affected', agent: agent(kubelet), expects: 'fail a' } });
      await saveRun(at('reports/prove'), run([side('a', 'fixed', 'pass'), skipped]));
      return (await runStep(PROVE, 'skips', { cwd: at() })).exitCode;
    };
    expect([await exitCodeWhenSkipping('1.17.2'), await exitCodeWhenSkipping('1.20.1')]).to.eql([0, 1]);
  });

  it("gives the action's defaults, and no flag for an input that is empty", async () => {
    const { via, cache, script, args } = await action({});
    expect([via, cache, join(script)]).to.eql(['', at('cache'), join(ROOT, 'bin/podproof.js')]);
    expect(args).to.eql(['run', '--out=podproof-report', `--summary=${at('summary.md')}`, '--provider=kind', '--', 'core']);
    expect(parsed((await action({ specs: '' })).args).specs).to.eql([]);
  });

  it('takes specs on several lines, and runs the native provider as root', async () => {
    const { via, cache, args } = await action({ specs: 'a b\n  c\n', provider: 'native' });
    expect([via, cache, parsed(args).specs]).to.eql(['sudo', at('cache'), ['a', 'b', 'c']]);
  });

  it('passes on a shard, --strict and --fail-on', async () => {
    const { args } = await action({ shard: '2/3', strict: 'true', 'fail-on': 'regression' });
    expect(parsed(args)).to.deep.include({ shard: { index: 2, count: 3 }, strict: true, failOn: 'regression' });
  });

  it('takes strict in each way that YAML has for yes and no, and refuses any other word', async () => {
    for (const strict of ['yes', 'True', 'ON', '1', ' true\n'])
      expect(parsed((await action({ strict })).args).strict, strict).to.equal(true);
    for (const strict of ['no', 'FALSE', '']) expect(parsed((await action({ strict })).args).strict, strict).to.equal(undefined);
    for (const strict of ['ture', 'true\u00a0']) {
      const values = { ...actionInputs({ strict }), 'steps.cache.outputs.dir': at('cache') };
      const { exitCode, stderr } = await runStep(ACTION, 'run', { cwd: at(), values });
      expect([exitCode, stderr.includes('Give true or false')], strict).to.eql([2, true]);
    }
  });

  it('refuses an input that the action lacks', async () => {
    const check = (inputs) => runStep(ACTION, 'inputs', { cwd: ROOT, values: { 'toJSON(inputs)': JSON.stringify(inputs) } });
    expect((await check({ kubelet: '1.31', 'Fail-On': 'any' })).exitCode).to.equal(0);
    const { exitCode, stderr } = await check({ 'kubelet-version': '1.31' });
    expect([exitCode, stderr.includes('no input "kubelet-version"')]).to.eql([2, true]);
  });

  it("hands each of the action's inputs to podproof as it was typed", async () => {
    const pieces = [
      '$(touch ran)',
      '`touch ran`',
      '; touch ran',
      '"',
      "'",
      '\\',
      ' ',
      '\n',
      '*',
      '~',
      '$HOME',
      '--keep',
      '-',
      '=',
      'é',
    ];
    const text = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 5 });
    const inputs = fc.record({
      specs: text,
      kubelet: text,
      runtime: text,
      agent: text,
      reference: text,
      out: text,
      nodeImage: text,
    });
    const property = fc.asyncProperty(inputs, async ({ specs, ...options }) => {
      const { args } = await action({ ...options, specs, 'node-image': options.nodeImage });
      expect(parsed(args)).to.deep.include({ ...options, specs: specs.split(/\s+/).filter(Boolean) });
      expect(existsSync(at('ran'))).to.be.false;
    });
    await fc.assert(property, { seed: 7, numRuns: 30 });
  });

  it("looks for a kubelet's path in the caller's workspace", async () => {
    mkdirSync(at('my build'));
    writeFileSync(at('my build/kubelet'), '');
    const values = { ...actionInputs({ kubelet: 'my build/kubelet' }), 'steps.cache.outputs.dir': at('cache') };
    const { exitCode, stderr } = await runStep(ACTION, 'run', { cwd: at(), values });
    expect(exitCode).to.equal(2);
    expect(stderr).to.include(`${at('my build/kubelet')} is not executable`);
  });

  it('names a cache for each set of inputs, in words of its own', async function () {
    if (!which.sync('sha256sum', { nothrow: true })) this.skip();
    const env = { GITHUB_OUTPUT: at('output'), RUNNER_TEMP: at('temp'), PODPROOF_CACHE: '' };
    for (const inputs of ['{}', '\ndir=/elsewhere', '{}'])
      await runStep(ACTION, 'cache', { cwd: at(), env, values: { 'toJSON(inputs)': inputs } });
    const lines = readFileSync(at('output'), 'utf8').trim().split('\n');
    const keys = lines.filter((line) => /^key=podproof-[0-9a-f]{16}$/.test(line));
    expect(keys[0]).to.equal(keys[2]).and.not.equal(keys[1]);
    expect(lines).to.eql(keys.flatMap((key) => [key, `dir=${at('temp/podproof-cache')}`]));
  });
});
