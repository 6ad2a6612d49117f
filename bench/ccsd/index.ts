// npm run bench -- ccsd [search|iteration] [--all-candidates] [--small]
import { InputError } from 'eggwright';
import type { Suite } from '../suite.js';
import { iteration } from './iteration.js';
import { search } from './search.js';

const PARTS = ['search', 'iteration'];
const WORDS = [...PARTS, '--all-candidates', '--small'];
const FULL = { occupied: 12, virtual: 96 };
const SMALL = { occupied: 5, virtual: 24 };

export const suite: Suite = async function* (parameters) {
  const unknown = parameters.find((word) => !WORDS.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the ccsd suite has no "${unknown}". Choose from: ${WORDS.join(', ')}`);
  const has = (word: string): boolean => parameters.includes(word);
  const all = !PARTS.some(has);
  if (all || has('search')) yield* search(has('--all-candidates'));
  if (all || has('iteration')) yield* iteration(has('--small') ? SMALL : FULL);
};
