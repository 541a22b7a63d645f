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
  'lib/agent': ['cli', 'harness', 'providers', 'faults', 'checks', 'report'],
  'lib/cri': ['cli', 'harness', 'providers', 'faults', 'checks', 'report'],
  suites: ['cli', 'providers'],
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
