// The components of the sparse domain. A matrix is wrapped in the steps that lay it out, a basis is
// some products with it, and a task consumes a basis:
//
//   (avoiding-cg (block-powers[4] (blocked[..] (tiled[diagonal] (shared[2] matrix)))))
import { component, defineComponents, type NodeOf } from '../../src/components.js';
import type { Implementation } from '../../src/index.js';
import type { Prices } from './cost.js';
import { isAsGiven, type SparseVariant, type TileName } from './variant.js';

/** The choices that a class has made. Those that it leaves open are absent. */
export type Choices = Partial<SparseVariant>;

interface Pricing {
  readonly prices: Prices;
  /** The caller's own choices. A kernel that differs from them is ruled out. */
  readonly pinned: Choices;
}

/** The matrix as it is given, which is what no step has changed. */
const GIVEN = { order: 'given', values: 'f64', blockRows: 0 } as const;

const completed = (choices: Choices): SparseVariant => ({
  ...GIVEN,
  threads: 1,
  tile: 'csr',
  depth: 1,
  ...choices,
});

const node = component<Choices, Pricing>();
const unary = node.operands(1);
const counted = unary.attribute<number>();

const kernel = (price: 'sweeps' | 'blockPowers'): ReturnType<typeof counted.cost> =>
  counted.cost(({ attribute: depth, inputs: [layout] }, { prices, pinned }) => {
    const variant = completed({ ...layout, depth });
    const found = new Map(Object.entries(variant));
    const agrees = Object.entries(pinned).every(([name, value]) => found.get(name) === value);
    return agrees ? prices[price](variant) : Infinity;
  });

const task = (price: 'updates' | 'copies'): ReturnType<typeof unary.cost> =>
  unary.cost(({ inputs: [{ depth = 1, threads = 1 }] }, { prices }) =>
    prices[price](depth, threads),
  );

export const sparse = defineComponents({
  /** The solution of A x = b. */
  solve: unary.interface(),
  /** A x, ..., A^n x. */
  powers: unary.interface(),
  /** So many products, each with the result of the last. */
  basis: counted.interface(),

  matrix: node.operands(0).free(),
  /** Among so many threads. */
  shared: counted.free(),
  /** The order has been found by the time it is priced, so only following it is left. */
  reordered: unary.cost((_, { prices }) => prices.setUp('follow')),
  tiled: unary
    .attribute<TileName>()
    .cost(({ attribute: tile, inputs: [layout] }, { prices }) =>
      prices.tiling({ ...layout, tile }),
    ),
  narrowed: unary.cost(({ inputs: [layout] }, { prices }) =>
    isAsGiven(layout) ? prices.setUp('tile') : 0,
  ),
  blocked: unary
    .attribute<Pick<SparseVariant, 'blockRows' | 'depth'>>()
    .cost((_, { prices }) => prices.setUp('block')),

  sweeps: kernel('sweeps'),
  'block-powers': kernel('blockPowers'),

  cg: task('updates'),
  'avoiding-cg': task('updates'),
  rounds: task('copies'),
});

/** The choice that a node makes itself. */
function choiceOf({ component, attribute }: NodeOf<typeof sparse>): Choices {
  if (component === 'matrix') return GIVEN;
  if (component === 'shared') return { threads: attribute };
  if (component === 'reordered') return { order: 'breadth-first' };
  if (component === 'tiled') return { tile: attribute };
  if (component === 'narrowed') return { values: 'f32' };
  if (component === 'blocked') return attribute;
  return component === 'sweeps' ? { depth: attribute } : {};
}

export function variantOf(root: Implementation<Choices>): SparseVariant {
  const [operand] = root.children;
  return completed({ ...(operand && variantOf(operand)), ...choiceOf(sparse.read(root)) });
}

const BASES = ['basis', 'sweeps', 'block-powers'] as const;
const TASKS = ['solve', 'powers', 'cg', 'avoiding-cg', 'rounds'] as const;

/** A basis is the same vectors in any layout, so its class keeps only what its consumer must know. */
export const choices = sparse.analysis({
  make(it) {
    const [input] = it.inputs;
    if (sparse.is(it, ...BASES)) return { depth: it.attribute, threads: input.threads };
    return sparse.is(it, ...TASKS) ? {} : { ...input, ...choiceOf(it) };
  },
});

function formatLayout({ order, tile, values, blockRows, threads }: Choices): string {
  return [
    tile === 'matrix-free' ? 'the stencil itself' : `the matrix${tile ? ` as ${tile}` : ''}`,
    order === 'breadth-first' && 'reordered',
    values === 'f32' && 'in f32',
    blockRows && `in blocks of ${blockRows} rows`,
    threads && `on ${threads} thread${threads > 1 ? 's' : ''}`,
  ]
    .filter(Boolean)
    .join(', ');
}

const formatBasis = ({ depth, threads }: Choices): string =>
  `${depth} product${depth === 1 ? '' : 's'} on ${threads} thread${threads === 1 ? '' : 's'}`;

export const labels = sparse.labels({
  unit: 'seconds',
  attribute: ({ component, attribute }) =>
    component === 'blocked' ? `${attribute.blockRows} rows, ${attribute.depth} deep` : undefined,
  node(it) {
    const [input] = it.inputs;
    if (sparse.is(it, ...BASES))
      return `${it.component}[${it.attribute}] of ${formatLayout(input)}`;
    return sparse.is(it, ...TASKS) && input.depth
      ? `${it.component} with ${formatBasis(input)}`
      : undefined;
  },
  class(it) {
    const { component, output } = it;
    if (sparse.is(it, ...TASKS)) return component === 'solve' ? 'the solution' : 'the powers';
    if (sparse.is(it, ...BASES)) return formatBasis(output);
    return formatLayout(output) + (output.depth ? `, ${output.depth} deep` : '');
  },
});
