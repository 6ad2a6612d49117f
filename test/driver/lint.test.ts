// The linter holds the design.
import { ESLint } from 'eslint';
import { expect, test } from 'vitest';

const linter = new ESLint();

test.each([
  ['src/whole.ts', "export { x } from '../driver/plan.js';", 'no-restricted-imports'],
  ['emit/text.ts', "export { x } from '../driver/plan.js';", 'no-restricted-imports'],
  ['emit/text.ts', "export const x = import('../driver/plan.js');", 'no-restricted-syntax'],
  ['driver/turns.ts', "export { x } from '../domains/gmm/index.js';", 'no-restricted-imports'],
  ['domains/gmm/seed.ts', "export { x } from '../image/index.js';", 'no-restricted-imports'],
  [
    'domains/gmm/seed.ts',
    "export { x } from '../../emit/targets/cuda.js';",
    'no-restricted-imports',
  ],
  ['packages/fft/rules.ts', "export { x } from '../../src/rule.js';", 'no-restricted-imports'],
  [
    'domains/gmm/seed.ts',
    "export const x = (target: string): boolean => target === 'cuda';",
    'no-restricted-syntax',
  ],
  ['domains/gmm/seed.ts', 'export const x = { openmp: 1 };', 'no-restricted-syntax'],
  [
    'domains/gmm/seed.ts',
    'export const x = (attribute: unknown): number => attribute as number;',
    'no-restricted-syntax',
  ],
  ['src/errors.ts', "export { checkWhole } from './whole.js';", 'no-cycle'],
])('in %s, %s is refused', async (filePath, text, rule) => {
  const [{ messages }] = await linter.lintText(text, { filePath });
  expect(messages.map(({ ruleId }) => ruleId)).toContainEqual(expect.stringContaining(rule));
});
