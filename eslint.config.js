import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const PROVIDERS = ['kind', 'native', 'existing', 'machine'];

/**
 * The folders of lib/, lowest first, with those that each may import, and those from which it may take only types.
 * A folder may name only those listed before it, so that no two can depend on each other.
 */
const LAYERS = {
  host: {},
  cri: {},
  images: {},
  programs: { uses: ['host'] },
  results: {},
  agent: { uses: ['host', 'programs'] },
  recording: { types: ['cri'] },
  node: { uses: ['recording'], types: ['results', 'cri', 'agent', 'programs'] },
  plugins: { uses: ['node', 'cri'], types: ['recording'] },
  runtimes: { uses: ['node'], types: ['recording'] },
  providers: {
    uses: ['host', 'plugins', 'runtimes', 'recording', 'node', 'cri', 'images', 'agent', 'programs'],
    types: ['results'],
  },
  moments: { uses: ['recording'] },
  checks: { uses: ['moments', 'recording'], types: ['results'] },
  history: { uses: ['moments', 'recording'], types: ['cri'] },
  invariants: { uses: ['history', 'checks', 'moments', 'recording'], types: ['results'] },
  verdict: { uses: ['invariants', 'checks', 'moments', 'results'] },
  faults: { uses: ['checks', 'moments', 'recording', 'node'], types: ['cri'] },
  report: { uses: ['host', 'verdict', 'invariants', 'checks', 'moments', 'recording', 'results'], types: ['cri'] },
  spec: {
    uses: ['faults', 'invariants', 'history', 'checks', 'moments', 'recording', 'node', 'results', 'agent'],
    types: ['verdict'],
  },
  catalogue: { uses: ['spec', 'invariants', 'node'] },
  baseline: { uses: ['agent'], types: ['verdict'] },
  capture: { uses: ['report', 'providers', 'runtimes', 'agent', 'programs'] },
  scenarios: { uses: ['spec', 'faults', 'invariants', 'history', 'checks', 'moments', 'recording', 'node'], types: ['cri'] },
  runner: { usesAllBefore: true },
  explore: { usesAllBefore: true },
  latency: { usesAllBefore: true },
  commands: { usesAllBefore: true },
  cli: { usesAllBefore: true },
  mocha: { usesAllBefore: true },
};

/** These do no I/O: each is a function of recorded entries, or of results. */
const PURE = ['history', 'moments', 'checks', 'invariants', 'verdict'];

const FOLDERS = readdirSync(`${import.meta.dirname}/lib`).filter((name) => !name.includes('.'));

const banned = (regex, message, more) => ({ regex, message, ...more });
const into = (folders) => `^(\\.\\./)+(${folders.join('|')})/`;

function layerOf(folder) {
  if (!LAYERS[folder]) throw new Error(`Give lib/${folder} a place in LAYERS.`);
  const before = Object.keys(LAYERS).slice(0, Object.keys(LAYERS).indexOf(folder));
  const { usesAllBefore, uses = usesAllBefore ? before : [], types = [] } = LAYERS[folder];
  const later = [...uses, ...types].find((other) => !before.includes(other));
  if (later) throw new Error(`LAYERS lets lib/${folder} import lib/${later}, which is not listed before it.`);
  const others = FOLDERS.filter((other) => ![folder, ...uses, ...types].includes(other));
  return [
    banned('^(\\.\\./)+index\\.ts$', 'The index is for specs.'),
    banned(into(others), `lib/${folder} does not import this layer. See LAYERS in eslint.config.js.`),
    ...types.map((other) => banned(into([other]), `lib/${folder} takes only types from here.`, { allowTypeImports: true })),
  ];
}

const apartFrom = (providers) =>
  banned(`^(\\./|(\\.\\./)+)(${providers.join('|')})/`, 'What providers share lies beside their folders.');

/** For a file that two of these match, the later replaces the earlier. */
const IMPORT_BANS = [
  ...FOLDERS.map((folder) => [`lib/${folder}/**`, layerOf(folder)]),
  ['lib/providers/**', [...layerOf('providers'), apartFrom(PROVIDERS)]],
  // The private engine runs in the native provider's namespaces.
  ['lib/providers/kind/private-engine.ts', layerOf('providers')],
  ...PURE.map((folder) => [
    `lib/${folder}/**`,
    [...layerOf(folder), banned('^node:|/recording/(?!entry|moment|recording)', `lib/${folder} does no I/O.`)],
  ]),
  ['lib/report/browser/**', [banned('^node:|^\\.\\./(?!evidence/figures\\.ts$)', 'This is bundled for the browser.')]],
  ['suites/**', [banned('/lib/(?!index\\.ts$)', "A spec has what a user's own has: lib/index.ts.")]],
];

export default defineConfig(
  { ignores: ['test/fixtures/released/', 'reports/', 'types/'] },
  js.configs.recommended,
  {
    files: ['lib/**/*.ts', 'suites/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['test/**/*.ts'],
    extends: [typescript.configs.recommended],
    // chai asserts through properties, as in `expect(x).to.be.true`.
    rules: { '@typescript-eslint/no-unused-expressions': 'off', '@typescript-eslint/no-explicit-any': 'off' },
  },
  IMPORT_BANS.map(([glob, patterns]) => ({
    files: [[glob, '**/*.ts']],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  })),
);
