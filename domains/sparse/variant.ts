// The choices that make one implementation, and the shapes of register tiles.
//
// A *slice* is as many consecutive rows as a tile is high. A *block* is the slices that are taken
// through all products of a round while they are in the cache. Its *ghosts* are the rows of other
// blocks that it computes again, so that it need not wait for them.

export type TileName =
  'csr' | 'ell' | 'diagonal' | '2x2' | '3x3' | '4x4' | '6x6' | 'symmetric' | 'matrix-free';

export interface SparseVariant {
  /** How the rows are numbered inside. Callers always see their own numbering. */
  readonly order: 'given' | 'breadth-first';
  readonly tile: TileName;
  /** How entries are stored: `f32` only if that rounds none. Arithmetic is always in `f64`. */
  readonly values: 'f64' | 'f32';
  /** The rows that a cache block owns, or 0 for plain products. */
  readonly blockRows: number;
  /** The products of one round. */
  readonly depth: number;
  readonly threads: number;
}

/** The caller's compressed rows, one product at a time. */
export const PLAIN = {
  order: 'given',
  tile: 'csr',
  values: 'f64',
  blockRows: 0,
  depth: 1,
} as const;

export interface Tile {
  /**
   * - `gathered`: the next entry of each row, each with its own column index
   * - `diagonal`: row i has the column `index + i`
   * - `dense`: every row has the columns from `index` on
   * - `band`: one value of a whole diagonal, which stands for its mirror image too
   * - `stencil`: nothing is stored
   */
  readonly kind: 'gathered' | 'diagonal' | 'dense' | 'band' | 'stencil';
  readonly height: number;
  /** The values that it holds for each row. */
  readonly width: number;
}

export const LANES = 8;

const square = (side: number): Tile => ({ kind: 'dense', height: side, width: side });

export const TILES: Readonly<Record<TileName, Tile>> = {
  csr: { kind: 'gathered', height: 1, width: 1 },
  ell: { kind: 'gathered', height: LANES, width: 1 },
  diagonal: { kind: 'diagonal', height: LANES, width: 1 },
  '2x2': square(2),
  '3x3': square(3),
  '4x4': square(4),
  '6x6': square(6),
  symmetric: { kind: 'band', height: 1, width: 1 },
  'matrix-free': { kind: 'stencil', height: 1, width: 0 },
};

/** Those that can hold any matrix, in any order and in blocks. */
export const TILE_NAMES = (Object.keys(TILES) as TileName[]).filter(
  (name) => !['band', 'stencil'].includes(TILES[name].kind),
);

/** A preconditioner's matrix goes through the same kernel as the system's, if that is stored. */
export const inverseTileOf = (tile: TileName): TileName => (tile === 'matrix-free' ? 'csr' : tile);

/** The caller's compressed rows serve as they are. */
export const isAsGiven = ({ order, tile, values, blockRows }: Partial<SparseVariant>): boolean =>
  order === 'given' && tile === 'csr' && values === 'f64' && blockRows === 0;

/** Plain steps of conjugate gradients need no kernel for powers. */
export const hasRounds = ({ depth, blockRows }: SparseVariant): boolean =>
  depth > 1 || blockRows > 0;

export const valuesPerTile = ({ height, width }: Tile): number => height * width;

export const indicesPerTile = ({ kind, height }: Tile): number =>
  kind === 'gathered' ? height : kind === 'band' ? 0 : 1;

/** How many consecutive rows a partition must keep together for the tiles to stay whole. */
export const granuleOf = ({ kind, height }: Tile): number => (kind === 'gathered' ? 1 : height);

export const roundUp = (count: number, unit: number): number => Math.ceil(count / unit) * unit;
