// The rules of the sparse domain. Each makes one choice, and any may follow any other whose choice
// it does not depend on. The guards fix one order for them, so that a layout has only one term.
import type { Deadline } from '../../src/extract/deadline.js';
import type { Match, Rule, Term } from '../../src/index.js';
import { type Choices, sparse } from './components.js';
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
/** Whoever gives a stencil may have no room for more entries. */
const MOST_ASSEMBLED = 2 ** 26;

const { rewrite, terms } = sparse;

const choose = <Choice>(pinned: Choice | undefined, all: readonly Choice[]): readonly Choice[] =>
  pinned === undefined ? [...new Set(all)] : [pinned];

export function rulesFor(
  problem: Problem,
  prices: Prices,
  pinned: Choices,
  deadline: Deadline,
): Rule<Choices>[] {
  const { structure, powers = 1, machine } = problem;

  const { isStencil } = prices;
  const mayRepayBlocks =
    pinned.blockRows === undefined ? prices.mayRepayBlocks() : pinned.blockRows > 0;

  const inRounds = (
    matrix: Term,
    depths: readonly number[],
    dropped: Match['dropped'],
    task: (depth: number, basis: Term) => Term,
  ): Term[] => {
    if (!mayRepayBlocks && pinned.blockRows === undefined)
      dropped('cache blocks, and so deeper rounds');
    return choose(pinned.threads, [1, machine.cores]).flatMap((threads) =>
      choose(pinned.depth, mayRepayBlocks ? depths : [1]).map((depth) =>
        task(depth, terms.basis(depth, terms.shared(threads, matrix))),
      ),
    );
  };

  /** Finding the order is most of its cost, so it is not even priced where it cannot repay that. */
  function mayRepayReordering(a: Choices, dropped: Match['dropped']): boolean {
    if (a.order !== 'given' || a.tile !== undefined) return false;
    if (pinned.order) return pinned.order === 'breadth-first';
    const may = prices.setUp('reorder') < deadline.remaining / 8 && prices.mayRepayReordering();
    if (!may) dropped('another order of the rows');
    return may;
  }

  const tilesWithLittleFill = (a: Choices, dropped: Match['dropped']): readonly TileName[] =>
    choose(pinned.tile, TILE_NAMES).filter((tile) => {
      if (!TILE_NAMES.includes(tile)) return false;
      const isLarge = structure.entries > MOST_ASSEMBLED;
      if (isStencil && tile !== pinned.tile && (isLarge || TILES[tile].kind === 'dense')) {
        dropped(isLarge ? 'assembling so large a stencil' : 'dense tiles of a stencil');
        return false;
      }
      const stored = structure.tiles(a.order ?? 'given', tile) * valuesPerTile(TILES[tile]);
      const fits = tile === pinned.tile || stored <= MOST_FILL * structure.entries;
      if (!fits) dropped(`tiles that store over ${MOST_FILL} numbers for each entry`);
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

  const isTiled = (a: Choices): boolean => a.tile !== undefined && a.blockRows === 0;
  const isStored = (a: Choices): boolean => isTiled(a) && TILE_NAMES.some((it) => it === a.tile);
  const fewestRounds = Array.from({ length: MOST_DEPTH }, (_, n) =>
    Math.ceil(powers / Math.ceil(powers / (n + 1))),
  );

  return [
    // k steps of CG stay within the span of k products with the residual, and of the last k residuals.
    rewrite(
      'solve-in-rounds',
      '(solve ?a)',
      (_, { classes: { a }, dropped }) =>
        inRounds(a, SOLVER_DEPTHS, dropped, (depth, basis) =>
          terms[depth === 1 ? 'cg' : 'avoiding-cg'](basis),
        ),
      { produces: ['cg', 'avoiding-cg', 'basis', 'shared'] },
    ),
    // A^(j+k) x = A^k (A^j x)
    rewrite(
      'powers-in-rounds',
      '(powers ?a)',
      (_, { classes: { a }, dropped }) =>
        inRounds(a, fewestRounds, dropped, (_, basis) => terms.rounds(basis)),
      { produces: ['rounds', 'basis', 'shared'] },
    ),
    // A^k x = P' (P A P')^k P x
    rewrite('reorder-breadth-first', '(basis[?k] ?a)', '(basis[?k] (reordered ?a))', {
      when: ({ a }, { dropped }) => mayRepayReordering(a, dropped),
    }),
    // Stored zeros change no sum, and a tile needs fewer indices than its entries did.
    rewrite(
      'tile-for-registers',
      '(basis[?k] ?a)',
      ({ k, a }, { classes, dropped }) =>
        tilesWithLittleFill(a, dropped).map((tile) => terms.basis(k, terms.tiled(tile, classes.a))),
      { when: ({ a }) => a.tile === undefined, produces: ['basis', 'tiled'] },
    ),
    // A = U + D + U', so the diagonals of U serve twice.
    rewrite(
      'store-one-triangle',
      '(basis[?k] ?a)',
      ({ k }, { classes }) => terms.basis(k, terms.tiled('symmetric', classes.a)),
      {
        when: ({ a }) =>
          a.tile === undefined &&
          a.order === 'given' &&
          (pinned.tile ?? 'symmetric') === 'symmetric' &&
          structure.tiles('given', 'symmetric') < Infinity,
        produces: ['basis', 'tiled'],
      },
    ),
    // A stencil's entries follow from their places, and so need not be stored.
    rewrite(
      'leave-unassembled',
      '(basis[?k] ?a)',
      ({ k }, { classes }) => terms.basis(k, terms.tiled('matrix-free', classes.a)),
      {
        when: ({ a }) => isStencil && a.tile === undefined && a.order === 'given',
        produces: ['basis', 'tiled'],
      },
    ),
    rewrite(
      'narrow-exact-values',
      '(basis[?k] (tiled[?tile] ?a))',
      '(basis[?k] (narrowed (tiled[?tile] ?a)))',
      {
        when: ({ tile }) => structure.isNarrow && tile !== 'matrix-free',
      },
    ),
    // Row i of A^k x depends only on the rows within k edges of i.
    rewrite(
      'block-for-cache',
      '(basis[?depth] ?a)',
      ({ depth, a }, { classes }) =>
        choose(pinned.blockRows, blockSizes(a)).map((blockRows) =>
          terms.basis(depth, terms.blocked({ blockRows, depth }, classes.a)),
        ),
      {
        when: ({ depth, a }) =>
          mayRepayBlocks && isStored(a) && (pinned.blockRows ?? depth - 1) > 0,
        produces: ['basis', 'blocked'],
      },
    ),
    rewrite('sweep-for-each-product', '(basis[?k] ?a)', '(sweeps[?k] ?a)', {
      when: ({ a }) => isTiled(a),
    }),
    rewrite(
      'all-products-in-each-block',
      '(basis[?k] (blocked[?size] ?a))',
      '(block-powers[?k] (blocked[?size] ?a))',
    ),
  ];
}
