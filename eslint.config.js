import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import typescript from 'typescript-eslint';

const namesIn = (folder) =>
  readdirSync(new URL(folder, import.meta.url)).map((name) => name.replace(/\.ts$/, ''));
const domains = namesIn('domains');
const targets = namesIn('emit/targets').filter((name) => !/^(index|target|cpp)$/.test(name));

const against = 'This import runs against the arrows in docs/architecture.md.';
const outside = (...folders) => ({ regex: `^(\\.\\./)+(${folders.join('|')})/`, message: against });
const staticNode = {
  regex: '^node:',
  allowTypeImports: true,
  isStatic: true,
  message:
    'This module must load in a browser. Import Node dynamically, in emit/native/ or a loader.',
};
const ownName = { regex: '^eggwright', message: 'Import the module by its path.' };
const engineButErrors = {
  regex: '^(\\.\\./)+src/(?!(errors|text|json|whole)\\.js$)',
  message: 'emit/ may import only the errors of src/, and its readers of text, JSON and counts.',
};
const wholeEngine = {
  regex: '/src/index\\.js$',
  allowTypeImports: true,
  message:
    'Import the module itself. The entry point also loads the tools, which slows every start.',
};
const oneTarget = {
  regex: `/emit/(native/|targets/(${targets.join('|')})\\.js$)`,
  message: 'A domain sees traits and a Machine, never one target.',
};

const casts = {
  selector:
    'TSAsExpression[expression.name="attribute"], TSAsExpression[expression.property.name="attribute"]',
  message: 'Declare the type of the attribute with its component.',
};
const name = `/^(${targets.join('|')})$/`;
const targetNames = {
  selector: `Literal[value=${name}], TemplateElement[value.raw=${name}], Property[key.name=${name}]`,
  message: oneTarget.message,
};

/** The rule on imports does not see dynamic ones, so each pattern is a selector too. */
const restrict = (files, patterns, ...syntax) => ({
  files,
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      {
        patterns: patterns.map(({ regex, allowTypeImports, message }) => ({
          regex,
          allowTypeImports,
          message,
        })),
      },
    ],
    'no-restricted-syntax': [
      'error',
      casts,
      ...syntax,
      ...patterns
        .filter(({ isStatic }) => !isStatic)
        .map(({ regex, message }) => ({
          selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\x2f')}/]`,
          message,
        })),
    ],
  },
});
const above = ['egglog', 'cli', 'bench', 'examples', 'packages', 'test'];
const aboveEmit = outside('wasm', 'driver', 'domains', 'report', ...above);
const inDomains = (files, ...allowed) =>
  restrict(
    files,
    [
      outside(
        'wasm',
        'report',
        'domains',
        ...domains.filter((it) => !allowed.includes(it)),
        ...above,
      ),
      oneTarget,
      wholeEngine,
      staticNode,
      ownName,
    ],
    targetNames,
  );

export default typescript.config(
  { ignores: ['**/dist', 'out', 'wasm/**/pkg', '**/target', '.toolchains', '**/page-text.js'] },
  js.configs.recommended,
  typescript.configs.strict,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.ts'],
    ignores: ['test/**'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createTypeScriptImportResolver()],
    },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  restrict(
    ['src/**'],
    [outside('emit', 'driver', 'domains', 'report', ...above), staticNode, ownName],
  ),
  restrict(['emit/**'], [aboveEmit, engineButErrors, staticNode, ownName]),
  restrict(['emit/native/**'], [aboveEmit, engineButErrors, ownName]),
  restrict(['driver/**'], [outside('wasm', 'domains', 'report', ...above), staticNode, ownName]),
  inDomains(['domains/**']),
  // A bridge has the names of the two domains that it joins.
  inDomains(['domains/tensor-image/**'], 'tensor', 'image'),
  // An entry point is no part of its domain, and hands out the calls that a bridge has widened.
  inDomains(['domains/tensor/index.ts'], 'tensor-image'),
  restrict(
    ['report/**'],
    [outside('wasm', 'emit', 'driver', 'domains', ...above), staticNode, ownName],
  ),
  restrict(
    ['egglog/**'],
    [outside('emit', 'driver', 'domains', 'report', ...above), wholeEngine, staticNode, ownName],
  ),
  restrict(['cli/**'], [outside('wasm', 'bench', 'packages', 'test')]),
  restrict(
    ['bench/**', 'examples/**', 'packages/**'],
    [outside('wasm', 'src', 'emit', 'driver', 'domains', 'egglog', 'report', 'cli')],
  ),
);
