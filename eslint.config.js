import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

/** Imports run one way: each folder names those that it must not reach. */
const forbiddenImports = {
  'lib/harness': ['cli', 'providers'],
  'lib/faults': ['cli', 'harness', 'providers', 'report'],
  'lib/checks': ['cli', 'harness', 'providers', 'report', 'faults', 'node'],
  'lib/recording': ['cli', 'harness', 'providers', 'report', 'faults', 'checks'],
  'lib/providers': ['cli', 'harness', 'faults', 'checks', 'report'],
  'lib/report': ['cli', 'harness', 'providers', 'faults'],
  'lib/node': ['cli', 'harness', 'providers', 'faults', 'checks', 'report'],
  'lib/images': ['cli', 'harness', 'providers', 'faults', 'checks', 'report', 'recording'],
  'lib/results': ['cli', 'harness', 'providers', 'faults', 'checks', 'report', 'recording'],
  'lib/agent': ['cli', 'harness', 'providers', 'faults', 'checks', 'report'],
  'lib/cri': ['cli', 'harness', 'providers', 'faults', 'checks', 'report'],
  // All but lib/index.ts.
  suites: ['(?!index|lib)[a-z-]+'],
};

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
  Object.entries(forbiddenImports).map(([folder, others]) => ({
    files: [`${folder}/**/*.ts`],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: `^(\\.\\./)+(lib/)?(${others.join('|')})/`, message: 'See the layers in docs/architecture.md.' }] },
      ],
    },
  })),
);
