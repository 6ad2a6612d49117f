// The tools take several specifications.

import type { Domain } from '../domain.js';
import { InputError } from '../errors.js';
import type { Term } from '../term.js';

/** One specification, or a list of them. A list within the list is one with several roots. */
export type Specifications =
  string | Term | readonly (string | Term | readonly (string | Term)[])[];

/** The roots of each. */
export function readSpecifications<Data>(domain: Domain<Data>, given: Specifications): Term[][] {
  return [given].flat().map((specification, position) => {
    const context = `specification ${position + 1}`;
    const roots = [specification].flat();
    if (roots.length === 0) throw new InputError(`${context} has no terms`);
    return roots.map((root) =>
      typeof root === 'string' ? domain.read({ text: root }, context) : root,
    );
  });
}
