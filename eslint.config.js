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
  recording: {},
  bugs: {},
  judge: { uses: ['recording'] },
  agent: { uses: ['host'] },
  node: { uses: ['host', 'recording'], types: ['judge', 'agent'] },
  providers: { uses: ['host', 'recording', 'agent', 'node'], types: ['judge'] },
  faults: { uses: ['recording', 'judge', 'node'] },
  spec: { uses: ['recording', 'bugs', 'judge', 'agent', 'node', 'faults'] },
  report: { uses: ['host', 'recording', 'bugs', 'judge', 'agent', 'spec'] },
  runner: { usesAllBefore: true },
  cli: { usesAllBefore: true },
};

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
  ['lib/judge/**', [...layerOf('judge'), banned('^node:|/recording/file', 'The judge does no I/O.')]],
  [
    'lib/index.ts',
    [banned('^\\./(providers|report|runner|cli)/', "The package's API rests on lib/spec, and on what that may import.")],
  ],
  [
    'lib/report/browser/**',
    [
      banned(
        '^node:|^\\.\\./(?!evidence/(figures|log-format)\\.ts$|\\.\\./bugs/(?!catalogue))',
        'This is bundled for the browser.',
      ),
    ],
  ],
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
