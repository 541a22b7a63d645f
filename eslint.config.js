import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const PROVIDERS = ['kind', 'native', 'existing'];

/** Imports run one way: the folders of lib/ that each may import, and those from which it may take only types. */
const LAYERS = {
  cli: { uses: ['harness', 'providers', 'report', 'faults', 'checks', 'results', 'agent'], types: ['node'] },
  harness: { uses: ['report', 'faults', 'checks', 'recording', 'node', 'results', 'agent'] },
  providers: { uses: ['recording', 'node', 'cri', 'images', 'agent'], types: ['results'] },
  report: { uses: ['checks', 'recording', 'results'], types: ['cri'] },
  faults: { uses: ['checks', 'recording', 'node'], types: ['cri'] },
  checks: { uses: ['recording'], types: ['results'] },
  recording: { uses: ['node'], types: ['cri'] },
  node: { types: ['recording', 'results', 'cri', 'agent'] },
};

const FOLDERS = readdirSync(`${import.meta.dirname}/lib`).filter((name) => !name.includes('.'));

const banned = (regex, message, more) => ({ regex, message, ...more });
const into = (folders) => `^(\\.\\./)+(${folders.join('|')})/`;

/** A folder that LAYERS leaves out imports no other. */
function layerOf(folder) {
  const { uses = [], types = [] } = LAYERS[folder] ?? {};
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
  [
    'lib/checks/**',
    [...layerOf('checks'), banned('^node:|/recording/(?!entry|moment|recording)', 'A check is a pure function of the entries.')],
  ],
  ['lib/report/browser/**', [banned('^node:|^\\.\\./(?!evidence/figures\\.ts$)', 'This is bundled for the browser.')]],
  ['suites/**', [banned('/lib/(?!index\\.ts$)', "A spec has what a user's own has: lib/index.ts.")]],
];

export default defineConfig(
  { ignores: ['reports/', 'types/'] },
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
