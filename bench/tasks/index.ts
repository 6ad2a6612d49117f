// npm run bench -- tasks [cholesky|stencil|sweep]... [sweep:APPLICATION]... [small]: task graphs on StarPU.
import { InputError } from 'eggwright';
import { confineTo } from '../machine.js';
import type { Suite } from '../suite.js';
import { againstOpenblas } from './cholesky.js';
import { WORKERS } from './sides.js';
import { againstSmallTasks } from './stencil.js';
import { againstSweep, SWEEPS } from './sweep.js';

const PARTS = [
  'cholesky',
  'stencil',
  'sweep',
  ...Object.keys(SWEEPS).map((name) => `sweep:${name}`),
];

export const suite: Suite = async function* (words) {
  const parts = words.filter((word) => word !== 'small');
  const unknown = parts.find((word) => !PARTS.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the tasks suite takes ${PARTS.join(', ')} and small, not ${unknown}`);
  const wanted = (...names: string[]): boolean =>
    parts.length === 0 || names.some((name) => parts.includes(name));
  const scale = words.includes('small') ? 1 / 4 : 1;
  confineTo(WORKERS);
  if (wanted('cholesky')) yield await againstOpenblas(6000 * scale);
  if (wanted('stencil')) yield await againstSmallTasks(2 ** 19 * scale);
  for (const name of Object.keys(SWEEPS))
    if (wanted('sweep', `sweep:${name}`)) yield* againstSweep(name, scale);
};
