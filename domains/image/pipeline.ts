// What the front ends hand to the search: whole-image algebra on arrays of one known shape.
// It is plain data, so its JSON can serve as the key of a cache.

export type PixelType = 'f32' | 'f64' | 'u8';

/** SciPy's `nearest`, `constant` with 0, `wrap` and `mirror`, for offsets of any length. */
export type Boundary = 'clamp' | 'zero' | 'wrap' | 'mirror';

export type UnaryOperator = 'negate' | 'sqrt' | 'abs' | 'exp' | 'log' | 'tanh' | 'floor' | 'trunc';

export type BinaryOperator = '+' | '-' | '*' | '/' | '^' | 'min' | 'max';

export type Comparison = '<' | '<=' | '==';

export type Arithmetic = (...operands: number[]) => number;

/** What each means before it is rounded to the precision. A comparison stands for its `select`. */
export const ARITHMETIC: Readonly<
  Record<UnaryOperator | BinaryOperator | Comparison | 'multiplyAdd', Arithmetic>
> = {
  negate: (a) => -a,
  sqrt: Math.sqrt,
  abs: Math.abs,
  exp: Math.exp,
  log: Math.log,
  tanh: Math.tanh,
  floor: Math.floor,
  trunc: Math.trunc,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '^': (a, b) => a ** b,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  multiplyAdd: (a, b, c) => a * b + c,
  '<': (a, b, x, y) => (a < b ? x : y),
  '<=': (a, b, x, y) => (a <= b ? x : y),
  '==': (a, b, x, y) => (a === b ? x : y),
};

/** Weights in C order. It has the rank of the arrays, and odd sides. */
export interface Mask {
  readonly shape: readonly number[];
  readonly weights: readonly number[];
}

/** The points p with `before[d] <= p[d] < shape[d] - after[d]` on every axis. There may be none. */
export interface Box {
  readonly before: readonly number[];
  readonly after: readonly number[];
}

/** What a node does. Its value is an array of the pipeline's shape and precision. */
export type Operation =
  /** These count into the pipeline's lists of the same name. */
  | { readonly op: 'input'; readonly input: number }
  | { readonly op: 'parameter'; readonly parameter: number }
  /** What an output held before the call. Only that output's node uses it, and never shifted. */
  | { readonly op: 'previous'; readonly output: number }
  | { readonly op: 'constant'; readonly value: number }
  | { readonly op: 'position'; readonly axis: number }
  | { readonly op: UnaryOperator | BinaryOperator }
  /** a b + c, rounded once or twice. Only a convolution is written with it. */
  | { readonly op: 'multiplyAdd' }
  /** Of the operands a, b, x, y: x where a and b compare so, and y elsewhere. */
  | { readonly op: 'select'; readonly comparison: Comparison }
  /** The entry that the operand names, or NaN if that is no whole number within the table. */
  | { readonly op: 'lookup'; readonly table: number }
  /** At p, the operand at p + offset. */
  | { readonly op: 'shift'; readonly offset: readonly number[]; readonly boundary: Boundary }
  /** At p, the sum of the operand at p + q times the weight at q, counted from the mask's centre. */
  | { readonly op: 'conv'; readonly mask: Mask; readonly boundary: Boundary }
  /** The first operand in the box and the second outside it, which gives the border its special cases. */
  | { readonly op: 'within'; readonly box: Box };

export type Node = Operation & {
  /** The positions of earlier nodes. */
  readonly operands: readonly number[];
  /** The user's name for it, which is any text. */
  readonly name?: string;
};

export interface Picture {
  readonly name: string;
  readonly type: PixelType;
}

/** A `u8` is stored as in a `Uint8ClampedArray`: clamped, rounded half to even, and 0 for a NaN. */
export interface Output extends Picture {
  readonly node: number;
  /** If given, the rest of the array is left as it was. */
  readonly box?: Box;
}

export interface Pipeline {
  /** One to three extents of at least 1, the last of which is contiguous. */
  readonly shape: readonly number[];
  /** The type of all arithmetic. */
  readonly precision: 'f32' | 'f64';
  readonly inputs: readonly Picture[];
  /** Scalars that may change from call to call. */
  readonly parameters: readonly string[];
  /** Whether each comes in an array of its own, of the precision, and not all in one of `f64`. */
  readonly hasScalarsApart?: boolean;
  readonly tables: readonly (Picture & { readonly length: number })[];
  readonly nodes: readonly Node[];
  readonly outputs: readonly Output[];
  /**
   * Runs the nodes `count` times, each time with some outputs of the time before as inputs. Those
   * have the type of the precision. No output then has a box or is read as `previous`.
   */
  readonly steps?: {
    readonly count: number;
    readonly feeds: readonly { readonly output: number; readonly input: number }[];
  };
}

/** Whether a power is computed as a product of doubles, whose error grows with the number of its factors. */
export const isProductPower = (exponent: number, precision: string): boolean =>
  Number.isInteger(exponent) && Math.abs(exponent) <= (precision === 'f32' ? 64 : 4);
