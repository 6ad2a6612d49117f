import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const outside = (...folders) => ({
  regex: `^(\\.\\./)+(${folders.join('|')})/`,
  message: 'This import runs against the arrows in docs/architecture.md.',
});
const staticNode = {
  regex: '^node:',
  allowTypeImports: true,
  message:
    'This module must load in a browser. Import Node dynamically, in emit/native/ or a loader.',
};
const ownName = { regex: '^eggwright', message: 'Import the module by its path.' };
const engineButErrors = {
  regex: '^(\\.\\./)+src/(?!(errors|text|json)\\.js$)',
  message: 'emit/ may import only the errors, and the readers of text and JSON, of src/.',
};
const restrict = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});
const above = ['cli', 'bench', 'examples', 'test'];
const domains = ['tensor', 'image', 'gmm', 'graph', 'sparse', 'tasks'];

export default typescript.config(
  { ignores: ['dist', 'out', 'wasm/pkg', '**/target', '.toolchains', '**/page-text.js'] },
  js.configs.recommended,
  typescript.configs.strict,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.ts'],
    ignores: ['test/**'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  restrict(['src/**'], outside('emit', 'domains', 'report', ...above), staticNode, ownName),
  restrict(
    ['emit/**'],
    outside('wasm', 'domains', 'report', ...above),
    engineButErrors,
    staticNode,
    ownName,
  ),
  restrict(
    ['emit/native/**'],
    outside('wasm', 'domains', 'report', ...above),
    engineButErrors,
    ownName,
  ),
  restrict(
    ['domains/**'],
    outside('wasm', 'report', 'domains', ...domains, ...above),
    staticNode,
    ownName,
  ),
  restrict(['report/**'], outside('wasm', 'emit', 'domains', ...above), staticNode, ownName),
  restrict(['bench/**', 'examples/**'], outside('wasm', 'src', 'emit', 'domains', 'report', 'cli')),
);
