// The program form for one node: procedures of loop nests over flat arrays, with BLAS calls.
//
// Expressions and statements are unions tagged by `kind`, and every pass over them is an exhaustive
// match. So a new construct is a new member here, and the compiler then lists what must learn it.

export type ElementType = 'f64' | 'f32';

/** `u8` and `i32` have no arithmetic: they are only loaded, stored, compared, selected and converted. */
export type ArrayType = ElementType | 'u8' | 'i32';

export const BYTES: Readonly<Record<ArrayType, number>> = { f64: 8, f32: 4, i32: 4, u8: 1 };

/** An `index` is a signed integer that is exact up to 2^53 on every target. */
export type ScalarType = ArrayType | 'index';

/** Variables and arrays are known by identity. A name is any text, and need not be unique. */
export interface Variable {
  readonly kind: 'variable';
  readonly name: string;
  readonly type: ScalarType;
}

/** Contiguous elements, with no promise of alignment. */
export interface ArrayVariable {
  readonly kind: 'array';
  readonly name: string;
  readonly type: ArrayType;
  readonly writable: boolean;
}

/** An element, or in a call the elements from that one on. */
export interface Element {
  readonly kind: 'element';
  readonly array: ArrayVariable;
  readonly index: Expression;
}

export interface Literal {
  readonly kind: 'literal';
  readonly type: ScalarType;
  readonly value: number;
}

/**
 * Both sides have one type. On indices `/` truncates. `%` has the sign of its left side, and is
 * exact on real numbers too. What `min` and `max` give for a NaN, or for 0 and -0, is left to the
 * target; those of a `MathCall` are JavaScript's. Unless the program is `relaxed`, every operation is
 * rounded to its type, so no product is fused with a sum.
 *
 * `&`, `|`, `^`, `<<` and `>>` take indices that fit an `i32`, and shift by 0 to 31. As in JavaScript they
 * give such an index too, so `1 << 31` is negative, and all 32 bits of an `i32` can be used. The
 * left side of `<<` may be any index, so `x << 0` wraps one to 32 bits.
 */
export interface Binary {
  readonly kind: 'binary';
  readonly operator: '+' | '-' | '*' | '/' | '%' | 'min' | 'max' | '&' | '|' | '^' | '<<' | '>>';
  readonly left: Expression;
  readonly right: Expression;
}

/** The index that counts the threads of a parallel loop. */
export interface Threads {
  readonly kind: 'threads';
}

/** The functions that a target takes from its library, so that their last digit may differ. */
export const LIBRARY_FUNCTIONS = [
  'sin',
  'cos',
  'tan',
  'asin',
  'acos',
  'atan',
  'atan2',
  'sinh',
  'cosh',
  'tanh',
  'asinh',
  'acosh',
  'atanh',
  'cbrt',
  'hypot',
  'expm1',
  'log1p',
  'log2',
  'log10',
] as const;

/**
 * A function of `f64` or `f32` values of one type, which but for the first two is that of `Math`.
 * `multiplyAdd` is a b + c, rounded once or twice. `min`, `max`, `pow`, `atan2` and `hypot` take
 * two operands, and the others one.
 */
export interface MathCall {
  readonly kind: 'math';
  readonly name:
    | 'negate'
    | 'multiplyAdd'
    | 'min'
    | 'max'
    | 'sqrt'
    | 'abs'
    | 'exp'
    | 'log'
    | 'floor'
    | 'ceil'
    | 'trunc'
    | 'pow'
    | (typeof LIBRARY_FUNCTIONS)[number];
  readonly operands: readonly Expression[];
}

/**
 * To `u8` as in a `Uint8ClampedArray`: clamped, rounded half to even, and 0 for a NaN. To `index` or
 * `i32` it truncates a value that must fit.
 */
export interface Convert {
  readonly kind: 'convert';
  readonly type: ScalarType;
  readonly value: Expression;
}

/** Both sides have one type. Only `!=` holds for a NaN. */
export interface Comparison {
  readonly operator: '<' | '<=' | '==' | '!=';
  readonly left: Expression;
  readonly right: Expression;
}

/** `yes` if all comparisons hold, of which there is at least one. Only the chosen side is evaluated. */
export interface Select {
  readonly kind: 'select';
  readonly when: readonly Comparison[];
  readonly yes: Expression;
  readonly no: Expression;
}

/**
 * The entry that an `f64` or `f32` key names, in the key's type, or NaN if the key is no whole number
 * below `length`. It reads nothing outside the table, whose length is from 1 to below 2^31.
 */
export interface Lookup {
  readonly kind: 'lookup';
  readonly table: ArrayVariable;
  readonly length: number;
  readonly key: Expression;
}

export type Expression =
  Literal | Variable | Element | Binary | Threads | MathCall | Convert | Select | Lookup;

/**
 * Counts from `start` up to below `end`, which may be read from arrays, but which the body may not
 * change.
 * - `parallel`: passes are independent, and may run on any threads. A parallel loop inside another
 *   is its whole body and has bounds that do not depend on it; the two then share out their passes.
 * - `vector`: passes are independent, and may run in lanes. It holds only `let`, `assign`, `if` and
 *   serial loops, or else another vector loop as its whole body.
 *
 * Neither assigns to a variable from outside, except that a vector loop may add to one.
 */
export interface For {
  readonly kind: 'for';
  readonly schedule: 'serial' | 'parallel' | 'vector';
  readonly counter: Variable;
  readonly start: Expression;
  readonly end: Expression;
  readonly step: number;
  /** A hint: how many passes of a vector loop are best run at once. */
  readonly lanes?: number;
  /** A hint: the passes of a parallel loop are uneven, so threads should take them as they go. */
  readonly balance?: 'dynamic';
  readonly body: readonly Statement[];
}

/**
 * Repeats while all comparisons hold, and with none until a `break`. One that calls a kernel also
 * ends when the run is stopped.
 */
export interface While {
  readonly kind: 'while';
  readonly when: readonly Comparison[];
  readonly body: readonly Statement[];
}

/** Leaves the innermost loop, which is a `while` or a serial `for`. */
export interface Break {
  readonly kind: 'break';
}

/**
 * Changes an element in one step, so that passes of a parallel loop may share it. It orders no other
 * access, and a plain load of that element in the same loop may give any value that it has had there.
 * So after a failure, try again from `old`.
 * - `add`, and `or` for whole numbers, combine it with `value`.
 * - `min` stores `value` if that is less.
 * - `swap-if` stores `value` if the element equals `expected`.
 *
 * `value`, `expected` and `old` have the type of the element, or for `i32` and `u8` may be indices.
 */
export interface Atomic {
  readonly kind: 'atomic';
  readonly operator: 'add' | 'min' | 'or' | 'swap-if';
  readonly target: Element;
  readonly value: Expression;
  readonly expected?: Expression;
  /** Is declared as a constant for the rest of the block, and holds what the element was before. */
  readonly old?: Variable;
}

/** Declares a variable for the rest of its block. In a parallel loop, each pass has its own. */
export interface Let {
  readonly kind: 'let';
  readonly variable: Variable;
  readonly value: Expression;
}

export interface Assignment {
  readonly kind: 'assign';
  readonly target: Variable | Element;
  readonly operator: '=' | '+=';
  readonly value: Expression;
}

/** Column-major from `start` on, with `stride` elements from one stored column to the next. */
export interface Matrix {
  readonly start: Element;
  /** An expression is an index. */
  readonly stride: number | Expression;
}

/** C (+)= alpha op(A) op(B) on the calling thread. Sizes are positive and, like strides, below 2^31. */
export interface Gemm {
  readonly kind: 'gemm';
  readonly rows: Expression;
  readonly columns: Expression;
  readonly depth: Expression;
  readonly alpha: number;
  readonly a: Matrix;
  readonly transposeA: boolean;
  readonly b: Matrix;
  readonly transposeB: boolean;
  readonly c: Matrix;
  /** An index: C is overwritten if it is 0, and added to otherwise. */
  readonly accumulate: Expression;
  /** SYRK: op(B) is the transpose of op(A), and what C has above its diagonal is left undefined. */
  readonly lower?: boolean;
}

/** An array parameter takes an `Element`. What the callee writes overlaps no other argument. */
export interface Call {
  readonly kind: 'call';
  readonly callee: Procedure;
  readonly arguments: readonly Expression[];
}

/** Runs `body` if all comparisons hold, of which there is at least one. */
export interface If {
  readonly kind: 'if';
  readonly when: readonly Comparison[];
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[];
}

/**
 * Declares an array for the rest of its block. In a parallel loop, each pass has its own. It
 * starts undefined, unless it is a constant: not writable, and given `values`.
 */
export interface Scratch {
  readonly kind: 'scratch';
  readonly array: ArrayVariable;
  readonly length: number;
  readonly values?: readonly number[];
}

/** A hint that `count` elements will soon be read. They need not lie within the array. */
export interface Prefetch {
  readonly kind: 'prefetch';
  readonly from: Element;
  readonly count: Expression;
}

export type Statement =
  For | While | Break | Let | Assignment | Atomic | Gemm | Call | If | Scratch | Prefetch;

export interface Procedure {
  readonly name: string;
  /** Lines of any text. */
  readonly comment: readonly string[];
  readonly parameters: readonly (ArrayVariable | Variable)[];
  readonly body: readonly Statement[];
}

/** A procedure that the outside calls. */
export interface Entry extends Procedure {
  readonly parameters: readonly ArrayVariable[];
}

/** A program has no state: all storage is the caller's. */
export interface LoopProgram {
  readonly comment: readonly string[];
  /** Whole numbers that a caller needs, such as the length of an array. */
  readonly sizes: readonly { readonly name: string; readonly value: number }[];
  /** Each calls only earlier ones. A run can be stopped before each call of one. */
  readonly kernels: readonly Procedure[];
  readonly entries: readonly Entry[];
  /** Lets a target fuse any product with a sum, and keep more digits. For code that no user wrote. */
  readonly relaxed?: boolean;
}
