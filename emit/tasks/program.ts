// The program form for task graphs: kinds of tasks, whose bodies are loop nests and BLAS calls, and
// which create further tasks, events and blocks. It holds no extent and no grain, so one program,
// and one compiled library, serves every size and every `Layout`.
//
// A *range* is cut into *tiles*, and so is each array along its ranges. A body sees tiles. A *block*
// is a box of neighbouring tiles, and is what a runtime orders and moves.
import type {
  ArrayType,
  ArrayVariable,
  Assignment,
  Comparison,
  Expression,
  Let,
  Scratch,
  Variable,
} from '../loops/program.js';

/** Its three variables are indices that every body may read. The last tile may be shorter. */
export interface TiledRange {
  readonly name: string;
  readonly extent: Variable;
  readonly tile: Variable;
  readonly tiles: Variable;
}

/** `tiles` has one element for each tile of its range, and `whole` is never cut. */
export type Axis =
  | { readonly kind: 'elements' | 'tiles'; readonly range: TiledRange }
  | { readonly kind: 'whole'; readonly extent: number };

/** Row-major, of rank 1 to 4, with at most 3 axes that are cut. Outputs and workspaces start as zeros. */
export interface TaskArray {
  readonly name: string;
  readonly type: ArrayType;
  readonly axes: readonly Axis[];
  readonly role: 'input' | 'output' | 'update' | 'workspace';
}

/** Events that all tasks can name: one for each tile along a range, or element of a whole axis. */
export interface EventFamily {
  readonly name: string;
  readonly axes: readonly Axis[];
}

/** `write` is ordered as `update` is. `pass` only hands the block on, and orders nothing. */
export type Access = 'read' | 'write' | 'update' | 'pass';

/**
 * A tile, or a block that a task made, as a body sees it. Element (i, j) of one of rank 2 is
 * `elements[i * strides[0] + j]`: the last axis is contiguous, and has no stride. Two views of one
 * task may be the same tile.
 */
export interface View {
  readonly kind: 'view';
  readonly name: string;
  readonly access: Access;
  readonly elements: ArrayVariable;
  readonly shape: readonly Variable[];
  /** Where it lies in its array. */
  readonly start: readonly Variable[];
  readonly strides: readonly Variable[];
}

export interface EventVariable {
  readonly kind: 'event';
  readonly name: string;
}

/** A variable is an `index` or an `f64`. */
export type TaskParameter = Variable | View | EventVariable;

/** `at` has an index for each axis that is not `whole`. One outside the array is a failure. */
export interface TileOf {
  readonly kind: 'tile-of';
  readonly array: TaskArray;
  readonly at: readonly Expression[];
}

/** All blocks of an array, for `read` alone. A runtime may gather them into a copy. */
export interface AllOf {
  readonly kind: 'all-of';
  readonly array: TaskArray;
}

/** `at` has an index for each axis. One outside the family is a failure. */
export interface EventOf {
  readonly kind: 'event-of';
  readonly family: EventFamily;
  readonly at: readonly Expression[];
}

export type EventReference = EventVariable | EventOf;

/**
 * A view that is handed on may be given with any access, unless it lies in an `input` array. An event
 * that is given for a view makes that a *slot*: the task waits for the event, and gets its block.
 */
export type TaskArgument = Expression | View | TileOf | AllOf | EventReference;

/**
 * The new task starts once its creator has ended and all of `after` are satisfied. With the order
 * `creation` it also follows each earlier task of the same creator that it conflicts with: they
 * share a block, and one of them writes it. The blocks of slots take no part in that. Its end
 * satisfies all of `satisfies`, with what it has returned.
 */
export interface Create {
  readonly kind: 'create';
  /** A place in `TaskProgram.kinds`, since kinds may create each other. */
  readonly task: number;
  readonly arguments: readonly TaskArgument[];
  readonly after: readonly EventReference[];
  readonly satisfies: readonly EventReference[];
}

/**
 * Declares `view`, with access `update`, as a new block of zeros. It lives while a task holds it, or
 * an event that carries it can still be named.
 */
export interface MakeBlock {
  readonly kind: 'make-block';
  readonly view: View;
  readonly shape: readonly Expression[];
  readonly mayBeEmpty: boolean;
}

export interface MakeEvent {
  readonly kind: 'make-event';
  readonly event: EventVariable;
}

/** Takes effect when the task ends. To satisfy an event twice is a failure. */
export interface Satisfy {
  readonly kind: 'satisfy';
  readonly event: EventReference;
  /** What the event carries. */
  readonly block?: View | TileOf;
}

/**
 * Says what the events in the task's `satisfies` are to carry, and does not end the body. An event is
 * one that a task which this one has created satisfies, and that task takes them all over.
 */
export interface Return {
  readonly kind: 'return';
  readonly value: View | TileOf | EventVariable;
}

/** Ends the whole run with an error that names this task. The message is its parts in a row. */
export interface Fail {
  readonly kind: 'fail';
  readonly message: readonly (string | Expression)[];
}

/**
 * On row-major views of rank 2, all `f64` or all `f32`, whose shapes have been checked. A triangle
 * is the lower one, and the upper one is neither read nor written.
 */
export type Blas = { readonly kind: 'blas' } & (
  | {
      /** c = alpha op(a) op(b) + beta c. With beta 0, c is not read. */
      readonly routine: 'gemm';
      readonly a: View;
      readonly b: View;
      readonly c: View;
      readonly transposeA: boolean;
      readonly transposeB: boolean;
      readonly alpha: Expression;
      readonly beta: Expression;
    }
  | {
      /** c = alpha a a' + beta c, in the triangle of c. */
      readonly routine: 'syrk';
      readonly a: View;
      readonly c: View;
      readonly alpha: Expression;
      readonly beta: Expression;
    }
  | {
      /** b = op(a)^-1 b on the left, or b op(a)^-1 on the right, for the triangle of a. */
      readonly routine: 'trsm';
      readonly a: View;
      readonly b: View;
      readonly side: 'left' | 'right';
      readonly transposeA: boolean;
    }
  | {
      /**
       * Replaces the triangle of a by l, where l l' = a. Declares the index `failedAt`: 0, or from 1
       * the first row whose pivot is not positive or is NaN.
       */
      readonly routine: 'potrf';
      readonly a: View;
      readonly failedAt: Variable;
    }
);

/** Identifies a statement that a `leave` within it may end. */
export interface Label {
  readonly name: string;
}

/** Counts from `start` up to below `end`, which is evaluated once. */
export interface CountedLoop {
  readonly kind: 'for';
  readonly counter: Variable;
  readonly start: Expression;
  readonly end: Expression;
  /** A positive index. */
  readonly step: Expression;
  /**
   * A place in `TaskProgram.fusible`. If the layout gives it n > 0 passes, then all that n passes in
   * a row create is one task, which runs those bodies in order and holds all their blocks. Within a
   * fused loop, the passes of inner loops do not count.
   */
  readonly fusible?: number;
  readonly body: readonly TaskStatement[];
}

/** Repeats until a `leave`, or until the run is stopped. */
export interface Forever {
  readonly kind: 'forever';
  readonly body: readonly TaskStatement[];
}

export interface Labelled {
  readonly kind: 'labelled';
  readonly label: Label;
  readonly body: readonly TaskStatement[];
}

/** Jumps to the end of the `labelled` around it: `break`, `continue` and `return`. */
export interface Leave {
  readonly kind: 'leave';
  readonly label: Label;
}

/** Runs `body` if all comparisons hold, of which there is at least one. */
export interface Branch {
  readonly kind: 'if';
  readonly when: readonly Comparison[];
  readonly body: readonly TaskStatement[];
  readonly otherwise: readonly TaskStatement[];
}

/** A guard such as a bounds check: a failure unless all comparisons hold. It counts as no work. */
export interface Require {
  readonly kind: 'require';
  readonly when: readonly Comparison[];
  readonly message: Fail['message'];
}

export type TaskStatement =
  | Let
  | Assignment
  | Scratch
  | CountedLoop
  | Forever
  | Labelled
  | Leave
  | Branch
  | Require
  | Fail
  | Blas
  | Create
  | MakeBlock
  | MakeEvent
  | Satisfy
  | Return;

export interface TaskKind {
  /** Any text. Messages name a task by it and its arguments, as in `solve(a[2,2], a[5,2], 7)`. */
  readonly name: string;
  readonly parameters: readonly TaskParameter[];
  /** A hint: of the tasks that are ready, those with more go first. */
  readonly priority: number;
  /** Whether each of its tasks has an output event. */
  readonly returns?: boolean;
  readonly body: readonly TaskStatement[];
}

export interface TaskProgram {
  readonly name: string;
  readonly order: 'creation' | 'events';
  readonly ranges: readonly TiledRange[];
  readonly arrays: readonly TaskArray[];
  readonly events: readonly EventFamily[];
  /** The first has no parameters, and starts the run. The run ends when every task has. */
  readonly kinds: readonly TaskKind[];
  /**
   * The names, such as `main.i`, of the loops whose tasks may be fused: the order is `creation`, the
   * program has no slot, and those tasks have no `after` and no `satisfies`, and themselves use no event
   * and create no task.
   */
  readonly fusible: readonly string[];
}
