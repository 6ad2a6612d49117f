// The program form for one node: procedures of loop nests over flat arrays, with BLAS calls.
//
// Expressions and statements are unions tagged by `kind`, and every pass over them is an exhaustive
// match. So a new construct is a new member here, and the compiler then lists what must learn it.

export type ElementType = 'f64' | 'f32';

/** An `index` is a signed integer that is exact up to 2^53 on every target. */
export type ScalarType = ElementType | 'index';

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
  readonly type: ElementType;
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

/** Both sides have one type. On indices `/` truncates. `%`, `min` and `max` take only indices. */
export interface Binary {
  readonly kind: 'binary';
  readonly operator: '+' | '-' | '*' | '/' | '%' | 'min' | 'max';
  readonly left: Expression;
  readonly right: Expression;
}

/** The index that counts the threads of a parallel loop. */
export interface Threads {
  readonly kind: 'threads';
}

export type Expression = Literal | Variable | Element | Binary | Threads;

/**
 * Counts from `start` up to below `end`, neither of which the body may change.
 * - `parallel`: passes are independent, and may run on any threads. A parallel loop inside another
 *   is its whole body and has bounds that do not depend on it; the two then share out their passes.
 * - `vector`: passes are independent, and may run in lanes. It holds no loop or call.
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
  readonly body: readonly Statement[];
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
  readonly stride: number;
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
}

/** An array parameter takes an `Element`. What the callee writes overlaps no other argument. */
export interface Call {
  readonly kind: 'call';
  readonly callee: Procedure;
  readonly arguments: readonly Expression[];
}

export type Statement = For | Let | Assignment | Gemm | Call;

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
}
