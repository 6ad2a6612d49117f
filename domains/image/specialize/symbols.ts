// What stands in for numbers, points, grids and arrays while a function is read.
import { Symbolic, type Value } from '../../../emit/reader/index.js';
import type { PixelType } from '../pipeline.js';
import type { Grid } from './grid.js';
import type { Rounding, Term } from './terms.js';

/** A number that is not known yet. */
export class Quantity extends Symbolic {
  /** @param missing Is 1 where it is `undefined`, as beyond the end of a table. `term` is then NaN. */
  constructor(
    readonly term: Term,
    readonly missing?: Term,
  ) {
    super('a number');
  }
}

/** A boolean, as 1 or 0. */
export class Truth extends Symbolic {
  constructor(readonly term: Term) {
    super('a boolean');
  }
}

/** The point of the loop that is being read, plus a known distance in `data`. */
export class Point extends Symbolic {
  constructor(readonly distance: number) {
    super('a point');
  }
}

/** One of two points, as in an upwind difference. */
export class EitherPoint extends Symbolic {
  constructor(
    readonly test: Truth,
    readonly yes: Value,
    readonly no: Value,
  ) {
    super('a point that depends on a condition');
  }
}

export interface Region {
  readonly shape: readonly number[];
  /** The interior lies this many steps or more from every face. */
  readonly depth: number;
  readonly part: 'interior' | 'border';
}

export class Points extends Symbolic {
  constructor(readonly region: Region) {
    super('the points of a grid');
  }
}

/** A typed array. It is a grid's values where a point is its index, and a table where a number is. */
export class Storage extends Symbolic {
  /** That of the first grid whose data it is. */
  shape?: readonly number[];

  constructor(
    readonly array: number,
    readonly name: string,
    readonly type: PixelType,
    readonly rounding: Rounding | undefined,
    readonly length: number,
  ) {
    super('a typed array');
  }
}

export class GridSymbol extends Symbolic {
  /** @param grid Only its geometry is used. */
  constructor(
    readonly grid: Grid,
    readonly data: Storage,
  ) {
    super('a grid');
  }
}
