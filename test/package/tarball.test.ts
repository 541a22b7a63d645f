import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { describeNative, resultsIn } from '../cluster/support.ts';
import { guideExample } from '../fixtures/guide.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

describeNative("npm pack's tarball, in a project whose path has a space", () => {
  let root, project;
  const inProject = (file, args, env = {}) => execa(file, args, { cwd: project, env, reject: false, all: true });

  before(async () => {
    root = mkdtempSync(join(tmpdir(), 'package-test-'));
    project = join(root, 'my project');
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{ "private": true }');
    writeFileSync(join(project, 'my-bug.ts'), guideExample());
    const { stdout } = await execa('npm', ['pack', '--silent', '--pack-destination', root], { cwd: CHECKOUT });
    await execa(
      'npm',
      ['install', '--engine-strict', '--no-audit', '--no-fund', '--prefer-offline', join(root, stdout.split('\n').at(-1))],
      {
        cwd: project,
      },
    );
  });
  after(() => root && rmSync(root, { recursive: true }));

  it("has types that accept the guide's spec, and catch a check that it does not declare", async () => {
    writeFileSync(join(project, 'wrong.ts'), guideExample().replace("check('phase", "check('faze"));
    const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'preserve'];
    const { stdout } = await inProject(join(CHECKOUT, 'node_modules/.bin/tsc'), [...flags, 'my-bug.ts', 'wrong.ts']);
    expect(stdout).to.match(/^wrong\.ts.*faze-is-terminal.*$/);
  });

  it('diagnoses and explains for a user who is not root, and has no cache', async () => {
    await execa('chmod', ['-R', 'a+rX', root]);
    const asNobody = (args, input = '') =>
      execa(process.execPath, ['node_modules/podproof/bin/podproof.js', ...args], {
        ...{ cwd: project, input, extendEnv: false, env: { HOME: '/nonexistent', TSX_DISABLE_CACHE: '1' } },
        ...(process.getuid() === 0 && { uid: 65_534, gid: 65_534 }),
      });
    expect((await asNobody(['diagnose'], 'no PodsandBox found with Id 1')).stdout).to.include('likely  orphaned-sandbox-restart');
    expect((await asNobody(['explain', 'pause-image-gc'])).stdout).to.include('failed to get sandbox image');
  });

  it('runs the core, and writes its reports there', async () => {
    const { exitCode, all } = await inProject('npx', ['--no', 'podproof', 'run', 'core', '--provider', 'native']);
    expect(exitCode, all).to.equal(0);
    expect(resultsIn(join(project, 'reports/latest')).results).to.have.length(5);
    expect(existsSync(join(project, 'reports/latest/allure/index.html'))).to.equal(true);
  });

  it("runs the guide's spec under mocha, with the set-up that the manual gives", async () => {
    const args = [
      '--no',
      '--',
      'mocha',
      '--require',
      'podproof/mocha',
      '--parallel',
      '--jobs',
      '2',
      '--reporter',
      'json',
      'my-bug.ts',
    ];
    const { exitCode, stdout, all } = await inProject('npx', args, { PODPROOF_PROVIDER: 'native' });
    expect(exitCode, all).to.equal(0);
    expect(JSON.parse(stdout).passes.map(({ fullTitle }) => fullTitle)).to.eql(['my-bug A deleted pod says how it ended']);
    expect(resultsIn(join(project, 'reports/mocha/my-bug')).results[0].verdict).to.equal('pass');
  });

  it("lists the catalogue's specs under mocha", async () => {
    const args = ['--require', 'podproof/mocha', '--dry-run', '--grep', '@core', 'node_modules/podproof/suites/**/*.spec.ts'];
    expect((await inProject('npx', ['--no', '--', 'mocha', ...args])).all).to.include('5 passing');
  });

  it('fails under mocha without that set-up', async () => {
    const { exitCode, all } = await inProject('npx', ['--no', '--', 'mocha', 'my-bug.ts']);
    expect(exitCode, all).to.not.equal(0);
    expect(all).to.include('.ts').and.not.include('passing');
  });

  it("proves the guide's spec", async () => {
    const { exitCode, all } = await inProject('npx', ['--no', 'podproof', 'prove', './my-bug.ts', '--provider', 'native']);
    expect(exitCode, all).to.equal(0);
    const sides = resultsIn(join(project, 'reports/prove')).results;
    expect(sides.map(({ verdict }) => verdict)).to.eql(['fail', 'pass']);
    expect(sides[0].reproduce).to.include('prove ./my-bug.ts');
  });
});
