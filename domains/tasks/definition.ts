// What a user writes to describe a task graph, and what the functions in it are handed.
import type { ArrayType } from '../../emit/loops/program.js';
import type { Access } from '../../emit/tasks/program.js';

/** Bounds on the tiles that the search may choose. */
export interface RangeDefinition {
  readonly extent?: number;
  /** Fixes the tile. */
  readonly tile?: number;
  readonly leastTile?: number;
  readonly mostTile?: number;
}

/** A range, an extent that is never cut, or one element for each tile of a range. */
export type AxisDefinition = string | number | { readonly tilesOf: string };

export interface ArrayDefinition {
  readonly axes: readonly AxisDefinition[];
  /** By default `f64`. */
  readonly type?: ArrayType;
  /** By default `workspace`. */
  readonly role?: 'input' | 'output' | 'update' | 'workspace';
  /** What estimates take an element to be, where it decides how long a loop runs. */
  readonly typical?: number;
}

export interface BlockParameter<Rank extends number = number> {
  readonly access: Access;
  readonly rank: Rank;
  readonly type: ArrayType;
}

export type ParameterDefinition = BlockParameter | 'integer' | 'real' | 'event';

type Lower = [never, 0, 1, 2, 3];

/** Subscripts count from the tile's own corner, and take one axis at a time: `a[i][j]`. */
export type Elements<Rank extends number> = Rank extends 1
  ? { [index: number]: number; readonly length: number }
  : { readonly [index: number]: Elements<Lower[Rank]>; readonly length: number };

export interface BlockHandle {
  readonly shape: readonly number[];
  /** Where it lies in its array. */
  readonly start: readonly number[];
}

/** A tile of an array, or a block that a task has made. */
export type Block<Rank extends number> = Elements<Rank> & BlockHandle;

declare const opaque: unique symbol;

export interface TaskEvent {
  readonly [opaque]: 'event';
}

export interface Tile {
  readonly [opaque]: 'tile';
}

/** Names tiles for other tasks. Given itself, for reading, it stands for the whole array. */
export interface TiledArray {
  /** Takes an index for each axis that is cut. */
  tile(...at: number[]): Tile;
}

export interface Ordering {
  readonly after?: readonly TaskEvent[];
  readonly satisfies?: readonly TaskEvent[];
}

interface Scaling {
  /** Both are 1 by default. */
  readonly alpha?: number;
  readonly beta?: number;
}

/** A triangle is the lower one. The upper one is neither read nor written. */
export interface BlasCalls {
  /** c = alpha op(a) op(b) + beta c */
  gemm(
    a: Block<2>,
    b: Block<2>,
    c: Block<2>,
    options?: Scaling & { readonly transposeA?: boolean; readonly transposeB?: boolean },
  ): void;
  /** c = alpha a a' + beta c, in the triangle of c */
  syrk(a: Block<2>, c: Block<2>, options?: Scaling): void;
  /** b = op(a)^-1 b, or with `side: 'right'` b op(a)^-1, for the triangle of a */
  trsm(
    a: Block<2>,
    b: Block<2>,
    options?: { readonly side?: 'left' | 'right'; readonly transposeA?: boolean },
  ): void;
  /** Replaces the triangle of a by l, where l l' = a. Fails unless a is positive definite. */
  potrf(a: Block<2>): void;
}

type Argument = number | BlockHandle | Tile | TiledArray | TaskEvent;

/** The second argument of every task. Its members may be taken apart. */
export interface TaskContext<Constants = Readonly<Record<string, number>>> {
  readonly constants: Constants;
  readonly ranges: Readonly<
    Record<string, { readonly extent: number; readonly tile: number; readonly tiles: number }>
  >;
  readonly arrays: Readonly<Record<string, TiledArray>>;
  readonly events: Readonly<Record<string, { at(...at: number[]): TaskEvent }>>;
  /**
   * By the name of the task, which starts after this one has ended. An event may be given for a block.
   * For a task with `returns`, it gives the output event.
   */
  readonly create: Readonly<
    Record<string, (given?: Readonly<Record<string, Argument>>, ordering?: Ordering) => TaskEvent>
  >;
  /** A new block of zeros. */
  readonly block: <const Shape extends readonly number[]>(
    shape: Shape,
    type?: ArrayType,
  ) => Block<Shape['length']>;
  readonly event: () => TaskEvent;
  /** With a block, the event carries that, and this task may no longer touch it. */
  readonly satisfy: (event: TaskEvent, block?: BlockHandle | Tile) => void;
  /** Ends the run with an error that names this task. */
  readonly fail: (...message: (string | number)[]) => never;
  readonly blas: BlasCalls;
}

export type Parameters = Readonly<Record<string, ParameterDefinition>>;

export type Given<Takes> = {
  readonly [Name in keyof Takes]: Takes[Name] extends BlockParameter<infer Rank>
    ? Block<Rank>
    : Takes[Name] extends 'event'
      ? TaskEvent
      : number;
};

export interface TaskDefinition<Takes = Parameters, Constants = unknown> {
  readonly takes: Takes;
  /** Of the tasks that are ready, those with more go first. By default 0. */
  readonly priority?: number;
  /**
   * `run` returns the block that its output event is to carry, or the output event of a task that it
   * has created, which then owes that block. By default, what it returns means nothing.
   */
  readonly returns?: boolean;
  /** Its text is read and compiled, so it can use no variable from outside. */
  run(given: Given<Takes>, context: TaskContext<Constants>): void;
}

export interface TasksDefinition<
  Tasks extends Readonly<Record<string, Parameters>> = Readonly<Record<string, Parameters>>,
  Constants = unknown,
> {
  readonly name?: string;
  /** A number is the extent. It may be left to the shapes of the inputs. */
  readonly ranges?: Readonly<Record<string, number | RangeDefinition>>;
  readonly arrays: Readonly<Record<string, ArrayDefinition>>;
  /** Families of events, each with its axes: ranges, for one event to a tile, or counts. */
  readonly events?: Readonly<Record<string, readonly (string | number)[]>>;
  /** Numbers, truths, texts and functions, and lists and objects of them. They are compiled in. */
  readonly constants?: Constants;
  /**
   * With `creation`, the default, the tasks of one creator use each block in the order in which they
   * were created. With `events`, only events order them.
   */
  readonly order?: 'creation' | 'events';
  readonly tasks: { readonly [Name in keyof Tasks]: TaskDefinition<Tasks[Name], Constants> };
  /** The first task. */
  main(context: TaskContext<Constants>): void;
}

const withAccess =
  (access: Access) =>
  <Rank extends 1 | 2 | 3 | 4>(rank: Rank, type: ArrayType = 'f64'): BlockParameter<Rank> => ({
    access,
    rank,
    type,
  });

export const reads = withAccess('read');
/** The task stores to the block, and never loads from it. */
export const writes = withAccess('write');
export const updates = withAccess('update');
/** The task only hands the block on to tasks that it creates. */
export const passes = withAccess('pass');
