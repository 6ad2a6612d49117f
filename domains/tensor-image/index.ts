// The bridge between tensors and images: `conv` in tensor equations. The search loads only when a
// specification has one.
import { fromNow } from '../../driver/options.js';
import { InputError } from '../../src/errors.js';
import { checkMask, maskOf } from '../image/syntax/masks.js';
import { BOUNDARIES, oneOf } from '../image/syntax/specification.js';
import {
  optimizeTensors as optimizeAlone,
  planBy,
  type TensorOptions,
} from '../tensor/optimize.js';
import type { TensorPlan } from '../tensor/plan.js';
import { IndexedTensor, type Tensor } from '../tensor/syntax/builder.js';
import { parseTensors as parseAlone, type TensorSpecification } from '../tensor/syntax/index.js';
import { convolutionsIn } from '../tensor/syntax/tree.js';
import { filtersOf } from './filters.js';

/**
 * Reads the `.tensor` format, from text or bytes. `file` is the name that errors give for the text.
 * @throws InputError that lists the mistakes, each with its place.
 */
export function parseTensors(
  source: string | Uint8Array,
  options: { file?: string } = {},
): TensorSpecification {
  const specification = parseAlone(source, options);
  filtersOf(specification);
  return specification;
}

/**
 * `conv(X, mask)`, to be indexed as `X` is: `conv(X, [[1, 2, 1]])('i', 'j')`. The boundary is
 * `clamp` by default.
 */
export function conv(
  operand: Tensor,
  weights:
    | readonly number[]
    | readonly (readonly number[])[]
    | readonly (readonly (readonly number[])[])[],
  options: { readonly boundary?: 'clamp' | 'zero' | 'wrap' | 'mirror' } = {},
): Tensor {
  const bare = typeof operand === 'function' && operand();
  if (!(bare instanceof IndexedTensor))
    throw new InputError("conv takes a tensor without its indices, as in conv(X, [1, 2, 1])('i')");
  const boundary = oneOf(BOUNDARIES, options.boundary ?? 'clamp', 'the boundary');
  const mask = maskOf(weights);
  if (mask.shape.length === 0) throw new InputError('a mask is a list, as in [1, 2, 1]');
  if (bare.access.filter)
    throw new InputError('conv takes a named tensor. Assign the inner convolution to one');
  checkMask(mask, mask.shape.length);
  return (...indices) =>
    new IndexedTensor({ ...operand(...indices).access, filter: { mask, boundary } });
}

/**
 * Finds the cheapest way to compute tensor equations on a process grid.
 * @throws NoImplementationError if no plan was found within `memoryLimit`.
 */
export async function optimizeTensors(
  specification: string | TensorSpecification,
  given: TensorOptions = {},
): Promise<TensorPlan> {
  const options = fromNow(given);
  const parsed = typeof specification === 'string' ? parseTensors(specification) : specification;
  const needed = parsed.assignments.filter(({ left }) => parsed.needed.has(left.tensor.text));
  if (convolutionsIn(needed).length === 0) return optimizeAlone(parsed, options);
  const { checkOptions, searchMixed } = await import('./search.js');
  checkOptions(options);
  return planBy((request) => searchMixed(parsed, options, request), options);
}
