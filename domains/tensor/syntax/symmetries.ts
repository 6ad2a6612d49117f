// Reads `symmetry` lines as permutations of the modes of inputs.
import { type Problem, PROBLEMS_SHOWN } from '../../../src/statements/problems.js';
import { closureOf, type Symmetry } from '../symmetry.js';
import type { Access, SymmetryLine } from './tree.js';

/** A symmetry with the access that states it. */
export interface Declared extends Symmetry {
  readonly access: Access;
}

/** Of one tensor. Those that are known to follow from earlier ones do not count. */
const MOST_GENERATORS = 64;

const written = ({ tensor, indices }: Access): string =>
  `${tensor.text}[${indices.map(({ text }) => text).join(',')}]`;

/** By the name of the tensor. A line that is no set of symmetries adds a problem. */
export function declaredIn(
  lines: readonly SymmetryLine[],
  problems: Problem[],
): Map<string, Declared[]> {
  const declared = new Map<string, Declared[]>();
  const groups = new Map<string, readonly Symmetry[]>();
  for (const { first, images } of lines) {
    const name = first.tensor.text;
    const modes = first.indices.map(({ text }) => text);
    const repeated = first.indices.find(({ text }, mode) => modes.indexOf(text) < mode);
    if (repeated) {
      const message = `index ${repeated.text} occurs twice in ${written(first)}. In a symmetry, give each mode its own index.`;
      problems.push({ message, place: repeated.place });
      continue;
    }
    for (const { access, negated } of images) {
      const complain = (message: string): void =>
        void problems.push({ message, place: access.tensor.place });
      const permutation = access.indices.map(({ text }) => modes.indexOf(text));
      const known = declared.get(name) ?? [];
      const symmetry: Declared = { permutation, sign: negated ? -1 : 1, access };
      if (access.tensor.text !== name)
        complain(`a symmetry is about one tensor, but has ${name} and ${access.tensor.text}`);
      else if (
        permutation.length !== modes.length ||
        modes.some((_, mode) => !permutation.includes(mode))
      )
        complain(`${written(access)} must have the indices of ${written(first)}, each once`);
      else if (permutation.every((mode, at) => mode === at))
        complain(`${written(access)} permutes nothing. Write its indices in another order.`);
      else if (groups.get(name)?.some((each) => isAlike(each, symmetry))) continue;
      else if (known.length === MOST_GENERATORS)
        complain(
          `${name} has more than ${MOST_GENERATORS} symmetries. State only those that the others follow from.`,
        );
      else {
        const group = closureOf([...known, symmetry]);
        if (group === 'zero')
          complain(`with this symmetry, every element of ${name} would be zero. Check the signs.`);
        else declared.set(name, [...known, symmetry]);
        if (Array.isArray(group)) groups.set(name, group);
      }
      if (problems.length > PROBLEMS_SHOWN) return declared;
    }
  }
  return declared;
}

const isAlike = (a: Symmetry, b: Symmetry): boolean =>
  a.sign === b.sign && a.permutation.every((mode, at) => mode === b.permutation[at]);
