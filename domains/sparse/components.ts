// The components of the sparse domain. A matrix is wrapped in the steps that lay it out, a basis is
// some products with it, and a task consumes a basis:
//
//   (avoiding-cg (block-powers[4] (blocked[..] (tiled[diagonal] (shared[2] matrix)))))
import type { Analysis, Component, Labels } from '../../src/index.js';
import type { Prices } from './cost.js';
import type { SparseVariant, TileName } from './variant.js';

/** The choices that a class has made. Those that it leaves open are absent. */
export type Choices = Partial<SparseVariant>;

export type Blocking = Pick<SparseVariant, 'blockRows' | 'depth'>;

/** The choice that a node makes itself. */
export function choiceOf(component: string, attribute: unknown): Choices {
  const choices: Record<string, Choices | undefined> = {
    matrix: { order: 'given', values: 'f64', blockRows: 0 },
    shared: { threads: attribute as number },
    reordered: { order: 'breadth-first' },
    tiled: { tile: attribute as TileName },
    narrowed: { values: 'f32' },
    blocked: attribute as Blocking,
    sweeps: { depth: attribute as number },
  };
  return choices[component] ?? {};
}

const BASES = ['basis', 'sweeps', 'block-powers'];
const TASKS = ['solve', 'powers', 'cg', 'avoiding-cg', 'rounds'];

/** A basis is the same vectors in any layout, so its class keeps only what its consumer must know. */
export const choices: Analysis<Choices> = {
  make({ component, attribute, inputs: [input] }) {
    if (TASKS.includes(component)) return {};
    if (BASES.includes(component)) return { depth: attribute as number, threads: input.threads };
    return { ...input, ...choiceOf(component, attribute) };
  },
};

function formatLayout({ order, tile, values, blockRows, threads }: Choices): string {
  return [
    tile ? `the matrix as ${tile}` : 'the matrix',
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

export const labels: Labels<Choices> = {
  unit: 'seconds',
  attribute(attribute, component) {
    const { blockRows, depth } = attribute as Blocking;
    return component === 'blocked' ? `${blockRows} rows, ${depth} deep` : undefined;
  },
  node({ component, attribute, inputs: [input] }) {
    if (BASES.includes(component))
      return `${component}[${Number(attribute)}] of ${formatLayout(input)}`;
    return TASKS.includes(component) && input.depth
      ? `${component} with ${formatBasis(input)}`
      : undefined;
  },
  class({ component, output }) {
    if (TASKS.includes(component)) return component === 'solve' ? 'the solution' : 'the powers';
    if (BASES.includes(component)) return formatBasis(output);
    return formatLayout(output) + (output.depth ? `, ${output.depth} deep` : '');
  },
};

/** @param pinned The caller's own choices. A kernel that differs from them is ruled out. */
export function componentsFor(prices: Prices, pinned: Choices): Record<string, Component<Choices>> {
  const free = { cost: (): number => 0 };
  const kernel = (price: (variant: SparseVariant) => number): Component<Choices> => ({
    cost({ attribute, inputs: [layout] }) {
      const variant = { ...layout, depth: attribute } as SparseVariant;
      const agrees = Object.entries(pinned).every(
        ([name, value]) => variant[name as keyof SparseVariant] === value,
      );
      return agrees ? price(variant) : Infinity;
    },
  });
  const task = (price: (depth: number, threads: number) => number): Component<Choices> => ({
    cost: ({ inputs: [{ depth = 1, threads = 1 }] }) => price(depth, threads),
  });
  return {
    /** The solution of A x = b. */
    solve: { interface: true },
    /** A x, ..., A^n x. */
    powers: { interface: true },
    /** So many products, each with the result of the last. */
    basis: { interface: true },

    matrix: free,
    shared: free,
    reordered: { cost: () => prices.setUp('reorder') },
    tiled: { cost: () => prices.setUp('tile') },
    narrowed: free,
    blocked: { cost: () => prices.setUp('block') },

    sweeps: kernel((variant) => prices.sweeps(variant)),
    'block-powers': kernel((variant) => prices.blockPowers(variant)),

    cg: task((depth, threads) => prices.updates(depth, threads)),
    'avoiding-cg': task((depth, threads) => prices.updates(depth, threads)),
    rounds: task((depth, threads) => prices.copies(depth, threads)),
  };
}
