// The built-in theories, by name.

import { InputError } from '../errors.js';
import type { Evaluator } from '../tools/evaluator.js';
import { bitVectors, booleans } from './bits.js';
import { rationals } from './rationals.js';
import { evaluatorOf, type Theory } from './theory.js';

export type TheoryName = 'bool' | 'bv4' | 'bv8' | 'bv32' | 'rational';

const THEORIES: Readonly<Record<TheoryName, () => Theory>> = {
  bool: booleans,
  bv4: () => bitVectors(4),
  bv8: () => bitVectors(8),
  bv32: () => bitVectors(32),
  rational: rationals,
};

/** @internal */
export const THEORY_NAMES = Object.keys(THEORIES);

/** @internal */
export function theoryNamed(name: TheoryName): Theory {
  if (THEORY_NAMES.includes(name)) return THEORIES[name]();
  throw new InputError(`there is no theory "${name}". The theories are ${THEORY_NAMES.join(', ')}`);
}

/** The evaluator of a built-in theory, for a domain or for `checkSoundness`. */
export const theoryEvaluator = (name: TheoryName): Evaluator => evaluatorOf(theoryNamed(name));
