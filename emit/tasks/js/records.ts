// The tasks, events, tiles and blocks of one run, as the parts of the runtime share them.
import type { LoopData } from '../../loops/load.js';
import type { ArrayType } from '../../loops/program.js';

export interface Block {
  readonly name: string;
  readonly bytes: number;
  /** Among the tasks that the running one has created: the last to write it, and readers since. */
  writer: Task | undefined;
  readers: Task[] | undefined;
}

/** What a body gets for a view: a tile, a whole array, or a block that a task has made. */
export interface Region {
  readonly name: string;
  /** The place of its array, or -1 if a task has made it. */
  readonly array: number;
  readonly type: ArrayType;
  readonly shape: readonly number[];
  readonly start: readonly number[];
  readonly strides: readonly number[];
  /** From its first element on, if the run has data. */
  elements: LoopData | undefined;
  readonly blocks: readonly Block[];
  /** Those of a whole array. */
  readonly tiles: readonly Region[] | undefined;
  /** It lies in an input, so that its readers need no order. */
  readonly isConstant: boolean;
  /** If it was made: how many tasks that have not ended were given it, and events carry it. */
  holders: number;
  /** Among the tasks that have begun: the last to write it, and readers since. */
  writer: Task | undefined;
  readers: Task[];
}

export interface Event {
  readonly name: string;
  /** The last task that was created to satisfy it as it ends. */
  promiser: Task | undefined;
  satisfier: Task | undefined;
  /** What it carries, and the kind of the task that gave it that. */
  block: Region | undefined;
  giver: number;
  waiters: Task[];
  /** How many tasks that have not ended can name it. One of a family is held for good. */
  holders: number;
}

export type Value = number | Region | Event;

export const isEvent = (value: Value): value is Event =>
  typeof value !== 'number' && (value as Event).waiters !== undefined;

export const isMade = (value: Value): value is Region =>
  typeof value !== 'number' && (value as Region).array === -1;

/** One `create`. */
export interface Part {
  /** A place among the program's kinds. */
  readonly kind: number;
  /** As its task begins, the event in each slot gives way to its block. */
  readonly arguments: Value[];
}

export interface Task {
  /** Counts tasks as they are created. */
  readonly id: number;
  /** Counts tasks as they begin, and is -1 until then. */
  order: number;
  priority: number;
  /** More than one if it is fused. */
  parts: Part[];
  /** With those of its slots. */
  after: readonly Event[];
  satisfies: readonly Event[];
  hasSlots: boolean;
  /** How many of its predecessors and events it still waits for. */
  waits: number;
  creator: Task | undefined;
  predecessors: Task[];
  successors: Task[];
  /** Its place in the list of waiting tasks, and later in the history. */
  slot: number;
  /** What the history notes during a search, and the orders of tasks known to precede this one. */
  mark: number;
  known: Set<number> | undefined;
}
