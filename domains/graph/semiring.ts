// The style of linear algebra: y<mask> = A ⊕.⊗ x. A product is one step, in which the entries of x are
// the frontier and the mask says who listens.
import { InputError } from '../../src/errors.js';
import { checkFunction, checkList, checkVertices } from './checks.js';
import { type AnyGraph, checkAnyGraph } from './distributed/graph.js';
import { type GraphOptions, type GraphRun, resultOf } from './job.js';
import { type Operator, type Program, typeOfField, type Values } from './program.js';
import { run } from './run.js';
import { checkValues } from './vertex-program.js';

export interface Semiring {
  /** Joins two terms, in any order. `(a) => a` says that any one will do. */
  readonly add: (a: number, b: number) => number;
  /** The term that `x[j]` gives to `y[i]` through the entry `a`. With `undefined` there is none. */
  readonly multiply: (a: number, x: number, i: number, j: number) => number | undefined;
  /** What a dense result has where there is no term. The default is 0. */
  readonly zero?: number;
}

const SEMIRINGS = {
  'plus-times': { add: (a, b) => a + b, multiply: (a, x) => a * x },
  'min-plus': { add: (a, b) => Math.min(a, b), multiply: (a, x) => a + x, zero: Infinity },
  'max-plus': { add: (a, b) => Math.max(a, b), multiply: (a, x) => a + x, zero: -Infinity },
  'max-min': { add: (a, b) => Math.max(a, b), multiply: (a, x) => Math.min(a, x), zero: -Infinity },
  'or-and': { add: (a, b) => a | b, multiply: (a, x) => (a !== 0 && x !== 0 ? 1 : 0) },
  'any-pair': { add: (a) => a, multiply: () => 1 },
  'any-index': { add: (a) => a, multiply: (_a, _x, _i, j) => j, zero: -1 },
} satisfies Record<string, Semiring>;

export type SemiringName =
  'plus-times' | 'min-plus' | 'max-plus' | 'max-min' | 'or-and' | 'any-pair' | 'any-index';

/** The indices are distinct. In a result they ascend. */
export interface SparseVector {
  readonly indices: ArrayLike<number>;
  readonly values: ArrayLike<number>;
}

export interface ProductOptions extends GraphOptions {
  /** Only the elements of y at which it is not 0 are computed. */
  readonly mask?: Values;
  /** Only those at which the mask is 0. */
  readonly complement?: boolean;
  /** Multiplies by the transpose, which carries values from the source of each edge to its target. */
  readonly transpose?: boolean;
}

export interface DenseProduct extends GraphRun {
  readonly values: Float64Array;
}

export interface SparseProduct extends DenseProduct {
  readonly indices: Int32Array;
}

type Fields = Record<'x' | 'y' | 'mask', number>;

const receiving = (code: (vertex: Fields, sum: number) => boolean): Operator => ({
  name: 'product',
  code,
  operands: [['target'], ['message']],
});
const masking = (code: (mask: number) => boolean): Operator => ({
  name: 'mask',
  code,
  operands: [['target', 'mask']],
});

/** Only a sparse result needs the list of its elements. */
const [INTO_SPARSE, INTO_DENSE] = [
  receiving((vertex, sum) => ((vertex.y = sum), true)),
  receiving((vertex, sum) => ((vertex.y = sum), false)),
];
const [MASKED, COMPLEMENTED] = [masking((mask) => mask !== 0), masking((mask) => mask === 0)];

function checkSemiring(given: Semiring | SemiringName): Semiring {
  if (typeof given !== 'object' || given === null) {
    if (Object.hasOwn(SEMIRINGS, given)) return SEMIRINGS[given];
    throw new InputError(
      `there is no semiring ${String(given)}; give { add, multiply }, or one of ${Object.keys(SEMIRINGS).join(', ')}`,
    );
  }
  checkFunction(given.add, 'add');
  checkFunction(given.multiply, 'multiply');
  if (typeof (given.zero ?? 0) !== 'number')
    throw new InputError(`zero must be a number, but is ${typeof given.zero}`);
  return given;
}

/** A graph keeps the dense forms of a sparse x and y, so that a product costs only its entries. */
const scratch = new WeakMap<AnyGraph, readonly [Float64Array, Float64Array]>();

/** Checks x, writes it into `dense`, and gives its indices. */
function scatter(x: SparseVector, dense: Float64Array): Int32Array {
  if (typeof x !== 'object' || x === null || !('indices' in x))
    throw new InputError(
      'x must be a typed array with an element for each vertex, or { indices, values }',
    );
  const indices = checkVertices(x.indices, 'x.indices', dense.length);
  checkList(x.values, 'x.values', indices.length);
  let ascends = true;
  for (let at = 0; at < indices.length; at++) {
    if (typeof x.values[at] !== 'number')
      throw new InputError(`x.values[${at}] must be a number, but is ${typeof x.values[at]}`);
    dense[indices[at]] = x.values[at];
    ascends &&= at === 0 || indices[at - 1] < indices[at];
  }
  const twice = ascends ? undefined : indices.sort().find((index, at) => index === indices[at - 1]);
  if (twice !== undefined) throw new InputError(`x.indices has ${twice} twice`);
  return indices;
}

/** y[i] is the sum over the edges from i to j of `multiply(weight, x[j], i, j)`. */
export function multiply(
  graph: AnyGraph,
  x: Values,
  semiring: Semiring | SemiringName,
  options?: ProductOptions,
): Promise<DenseProduct>;
/** For a sparse x, y has the elements that have a term. */
export function multiply(
  graph: AnyGraph,
  x: SparseVector,
  semiring: Semiring | SemiringName,
  options?: ProductOptions,
): Promise<SparseProduct>;
export async function multiply(
  graph: AnyGraph,
  x: Values | SparseVector,
  semiring: Semiring | SemiringName,
  options: ProductOptions = {},
): Promise<DenseProduct | SparseProduct> {
  checkAnyGraph(graph);
  const { vertices, weighted } = graph;
  const { add, multiply: term, zero = 0 } = checkSemiring(semiring);
  const { mask, complement, transpose } = options;
  if (mask !== undefined) checkValues(mask, 'the mask', vertices);
  else if (complement) throw new InputError('complement needs a mask');

  const product = (given: Values, y: Float64Array, active?: Int32Array): ReturnType<typeof run> => {
    const fields = { x: given, y, ...(mask && { mask }) };
    const program: Program = {
      send: {
        name: 'multiply',
        code: term,
        operands: [['weight'], ['source', 'x'], ['target', 'id'], ['source', 'id']],
      },
      combine: { name: 'add', code: add, operands: [['a'], ['b']] },
      receive: active ? INTO_SPARSE : INTO_DENSE,
      listens: mask && (complement ? COMPLEMENTED : MASKED),
      fields: Object.entries(fields).map(([name, values]) => [name, typeOfField(values)]),
      parameters: [],
      weighted,
    };
    const state = Object.values(fields);
    return run(
      { graph, isReversed: !transpose, program, state, parameters: [], active, stepLimit: 1 },
      options,
    );
  };

  if (ArrayBuffer.isView(x)) {
    checkValues(x, 'x', vertices);
    const values = new Float64Array(vertices).fill(zero);
    return resultOf({ values }, await product(x, values));
  }
  const [dense, y] = scratch.get(graph) ?? [new Float64Array(vertices), new Float64Array(vertices)];
  scratch.delete(graph);
  const outcome = await product(dense, y, scatter(x, dense));
  const indices = outcome.active;
  const values = new Float64Array(indices.length);
  for (let at = 0; at < indices.length; at++) values[at] = y[indices[at]];
  scratch.set(graph, [dense, y]);
  return resultOf({ indices, values }, outcome);
}
