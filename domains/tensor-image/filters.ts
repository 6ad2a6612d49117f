// The mask and the boundary of each `conv`, which the reader of `.image` files makes of their tokens.
import { gather, orThrow, type Problem, unless } from '../../src/statements/problems.js';
import { excerpt } from '../../src/statements/tokens.js';
import { parseMask, parseStatements } from '../image/syntax/parse.js';
import { resolveMasks } from '../image/syntax/resolve.js';
import { countOf } from '../image/syntax/specification.js';
import {
  type Access,
  convolutionsIn,
  type Filter,
  type TensorSpecification,
} from '../tensor/syntax/tree.js';

/** @throws InputError that lists the mistakes. */
export function filtersOf({ assignments, filterLines }: TensorSpecification): Map<Access, Filter> {
  const accesses = convolutionsIn(assignments);
  const written = accesses.flatMap(({ filter }) => (filter instanceof Array ? [filter] : []));
  const [lines, ...uses] = orThrow(
    gather([parseStatements(excerpt(filterLines)), ...written.map((it) => parseMask(excerpt(it)))]),
  );
  const { boundary, masks } = orThrow(resolveMasks(lines, uses.flat()));
  const filters = new Map<Access, Filter>();
  const problems: Problem[] = [];
  let next = 0;
  for (const access of accesses) {
    const { tensor, indices, filter: given } = access;
    const filter = given && 'mask' in given ? given : { mask: masks[next++], boundary };
    const { length } = filter.mask.shape;
    filters.set(access, filter);
    if (length === indices.length) continue;
    problems.push({
      message: `the mask has ${countOf(length, 'dimension')}, but ${tensor.text} has ${indices.length}. A mask has one for each index, and a side of 1 leaves that index alone.`,
      place: tensor.place,
    });
  }
  return orThrow(unless(problems, () => filters));
}
