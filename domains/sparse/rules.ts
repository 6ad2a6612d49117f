// The rules of the sparse domain. Each makes one choice, and any may follow any other whose choice
// it does not depend on. The guards fix one order for them, so that a layout has only one term.
import type { Deadline } from '../../src/extract/deadline.js';
import { type Match, rewrite, type Rule, term, type Term } from '../../src/index.js';
import type { Choices } from './components.js';
import type { Prices, Problem } from './cost.js';
import { roundUp, TILE_NAMES, type TileName, TILES, valuesPerTile } from './variant.js';

/** A deeper Chebyshev basis loses too many digits, and its Gram matrix costs more than it saves. */
export const MOST_DEPTH = 8;
const SOLVER_DEPTHS = [1, 2, 3, 4, 6, 8];
/** A tile that stores more than this for each entry cannot win. */
const MOST_FILL = 3;
/** The tiles of a block, as shares of a core's own cache. */
const BLOCK_SHARES = [0.25, 0.5, 2, 4];
const LEAST_BLOCK_ROWS = 64;

interface Bindings {
  readonly a: Choices;
  readonly k: number;
}

const choose = <Choice>(pinned: Choice | undefined, all: readonly Choice[]): readonly Choice[] =>
  pinned === undefined ? [...new Set(all)] : [pinned];

export function rulesFor(
  problem: Problem,
  prices: Prices,
  pinned: Choices,
  deadline: Deadline,
): Rule<Choices>[] {
  const { structure, powers = 1, machine } = problem;

  /** The same products, with the matrix wrapped in one more step of its layout. */
  const relayout = (
    name: string,
    step: string,
    when: (bindings: Bindings, match: Match<Choices>) => boolean,
    attributes: (
      bindings: Bindings,
      match: Match<Choices>,
    ) => readonly Term['attribute'][] = () => [undefined],
  ): Rule<Choices> =>
    rewrite<Choices, Bindings>(
      name,
      '(basis[?k] ?a)',
      (bindings, match) =>
        attributes(bindings, match).map((attribute) =>
          term('basis', [term(step, [match.classes.a], attribute)], bindings.k),
        ),
      { when, produces: ['basis', step] },
    );

  const inRounds =
    (depths: readonly number[], consumer: (depth: number) => string) =>
    (_: Bindings, { classes }: Match<Choices>): Term[] =>
      choose(pinned.threads, [1, machine.cores]).flatMap((threads) =>
        choose(pinned.depth, depths).map((depth) =>
          term(consumer(depth), [term('basis', [term('shared', [classes.a], threads)], depth)]),
        ),
      );

  /** Finding the order is most of its cost, so it is not even priced where it cannot repay that. */
  function mayRepayReordering({ a }: Bindings, match: Match<Choices>): boolean {
    if (a.order !== 'given' || a.tile !== undefined) return false;
    if (pinned.order) return pinned.order === 'breadth-first';
    const seconds = prices.setUp('reorder');
    const may = seconds < Math.min(prices.scatter('given', 1), deadline.remaining / 8);
    if (!may) match.dropped('another order of the rows');
    return may;
  }

  const tilesWithLittleFill = ({ a }: Bindings, match: Match<Choices>): readonly TileName[] =>
    choose(pinned.tile, TILE_NAMES).filter((tile) => {
      const stored = structure.tiles(a.order ?? 'given', tile) * valuesPerTile(TILES[tile]);
      const fits = tile === pinned.tile || stored <= MOST_FILL * structure.entries;
      if (!fits) match.dropped(`tiles that store over ${MOST_FILL} numbers for each entry`);
      return fits;
    });

  /** Powers of two, so that the tiles share their samples of ghosts. */
  const blockSizes = ({ order = 'given', tile = 'csr', values = 'f64' }: Choices): number[] => {
    const rowBytes = prices.matrixBytes({ order, tile, values }) / structure.rows + 32;
    return BLOCK_SHARES.map(
      (share) => 2 ** Math.round(Math.log2((share * machine.caches.own) / rowBytes)),
    )
      .filter((rows) => rows >= LEAST_BLOCK_ROWS && rows < structure.rows)
      .map((rows) => roundUp(rows, TILES[tile].height));
  };

  const isTiled = ({ a }: Bindings): boolean => a.tile !== undefined && a.blockRows === 0;
  const fewestRounds = Array.from({ length: MOST_DEPTH }, (_, n) =>
    Math.ceil(powers / Math.ceil(powers / (n + 1))),
  );

  return [
    // k steps of CG stay within the span of k products with the residual, and of the last k residuals.
    rewrite<Choices, Bindings>(
      'solve-in-rounds',
      '(solve ?a)',
      inRounds(SOLVER_DEPTHS, (depth) => (depth === 1 ? 'cg' : 'avoiding-cg')),
      { produces: ['cg', 'avoiding-cg', 'basis', 'shared'] },
    ),
    // A^(j+k) x = A^k (A^j x)
    rewrite<Choices, Bindings>(
      'powers-in-rounds',
      '(powers ?a)',
      inRounds(fewestRounds, () => 'rounds'),
      { produces: ['rounds', 'basis', 'shared'] },
    ),
    // A^k x = P' (P A P')^k P x
    relayout('reorder-breadth-first', 'reordered', mayRepayReordering),
    // Stored zeros change no sum, and a tile needs fewer indices than its entries did.
    relayout('tile-for-registers', 'tiled', ({ a }) => a.tile === undefined, tilesWithLittleFill),
    relayout(
      'narrow-exact-values',
      'narrowed',
      (bindings) => isTiled(bindings) && bindings.a.values === 'f64' && structure.isNarrow(),
    ),
    // Row i of A^k x depends only on the rows within k edges of i.
    relayout(
      'block-for-cache',
      'blocked',
      (bindings) => isTiled(bindings) && (pinned.blockRows ?? bindings.k - 1) > 0,
      ({ a, k }) =>
        choose(pinned.blockRows, blockSizes(a)).map((blockRows) => ({ blockRows, depth: k })),
    ),
    rewrite<Choices, Bindings>('sweep-for-each-product', '(basis[?k] ?a)', '(sweeps[?k] ?a)', {
      when: isTiled,
    }),
    rewrite<Choices, Bindings>(
      'all-products-in-each-block',
      '(basis[?k] ?a)',
      '(block-powers[?k] ?a)',
      {
        when: ({ a }) => a.blockRows !== 0,
      },
    ),
  ];
}
