// Variables and control flow. A branch on a symbol follows both ways and then merges what they
// assigned. A `break`, `continue` or `return` waits at its label, and is merged there.
import { refuse, Symbolic, Unreadable, type Value } from './values.js';

export type Content = Value | Unreadable;
export type Condition = boolean | Symbolic;

/** A variable, or a place in memory that a domain tracks. */
export interface Cell {
  readonly initial: Content;
  readonly serial: number;
}

interface Path {
  /** When control comes this way. */
  readonly condition: Condition;
  readonly assigned: Map<Cell, Content>;
}

/** The end of a construct, in whatever form the `Control` that made it keeps. */
export type Label = object;

/** What the reader asks of variables and control flow. `Flow` is the kind that emits no statement. */
export interface Control {
  /** False after a jump, until its label. */
  readonly reachable: boolean;
  cell(initial: Content, name: string): Cell;
  read(cell: Cell, name: string): Value;
  write(cell: Cell, content: Value): void;
  test(value: Value): Condition;
  not(value: Value): Condition;
  /** Runs `test ? consequent() : alternate()`. */
  branch(test: Condition, consequent: () => Value, alternate: () => Value): Content;
  jump(label: Label): void;
  /** Runs `body`, which may jump to its own end. `name` is that of the jump. */
  labelled(body: (label: Label) => void, name: string): void;
}

/** What `Flow` asks of a domain. */
export interface Choices {
  /** The truth of a symbol, as a symbol if both outcomes are to be followed. */
  test(value: Symbolic): Condition;
  /** The value of `test ? a : b`, for a result of `test`. Nothing may read it, so do not refuse. */
  choose(test: Symbolic, a: Value, b: Value): Content;
}

const MAX_WAITING = 1000;
const CARRIED = new Unreadable('which carries a value out of one pass of a loop over data');

export class Flow implements Control {
  private path: Path = { condition: true, assigned: new Map() };
  private cells = 0;
  private waiting = 0;

  constructor(private readonly choices: Choices) {}

  get reachable(): boolean {
    return this.path.condition !== false;
  }

  /** When control comes to the code that is being read. */
  get condition(): Condition {
    return this.path.condition;
  }

  cell(initial: Content): Cell {
    return { initial, serial: this.cells++ };
  }

  read(cell: Cell, name: string): Value {
    const content = contentOf(cell, this.path);
    return content instanceof Unreadable ? refuse(`${name}, ${content.reason}`) : content;
  }

  write(cell: Cell, content: Content): void {
    this.path.assigned.set(cell, content);
  }

  test(value: Value): Condition {
    return value instanceof Symbolic ? this.choices.test(value) : Boolean(value);
  }

  not(value: Value): Condition {
    return this.pick(this.test(value), false, true);
  }

  branch(test: Condition, consequent: () => Value, alternate: () => Value): Content {
    if (typeof test === 'boolean') return test ? consequent() : alternate();
    const { path: entry, waiting } = this;
    const follow = (taken: Condition, run: () => Value): [Value, Path] => {
      const condition = this.pick(entry.condition, taken, false);
      this.path = { condition, assigned: new Map(entry.assigned) };
      return [run(), this.path];
    };
    const [a, first] = follow(test, consequent);
    const [b, second] = follow(this.not(test), alternate);
    this.path = this.merge(test, first, second);
    if (this.waiting === waiting) this.path = { ...this.path, condition: entry.condition };
    return this.choose(test, a, b);
  }

  jump(label: Path[]): void {
    if (!this.reachable) return;
    label.push(this.path);
    if (++this.waiting > MAX_WAITING) refuse('a loop whose number of passes depends on data');
    this.path = { condition: false, assigned: new Map() };
  }

  /** A label is the paths that have jumped to it. */
  labelled(body: (label: Label) => void): void {
    const { path: entry, waiting } = this;
    const label: Path[] = [];
    body(label);
    if (label.length === 0) return;
    for (const path of label.reverse()) this.path = this.merge(path.condition, path, this.path);
    this.waiting -= label.length;
    if (this.waiting === waiting) this.path = { ...this.path, condition: entry.condition };
  }

  /**
   * Runs a loop's body once for all its passes, so no pass may depend on or end another. Gives the
   * result of `summarize`, which can still read the cells that the body made.
   */
  independently<Result>(body: () => void, summarize: () => Result): Result {
    const { path: entry, cells, waiting } = this;
    const run = (): Cell[] => {
      this.path = { ...entry, assigned: new Map(entry.assigned) };
      body();
      if (this.waiting !== waiting) refuse('a loop over data that is left by break or return');
      return [...this.path.assigned.keys()].filter(
        (cell) =>
          cell.serial < cells && !Object.is(contentOf(cell, this.path), contentOf(cell, entry)),
      );
    };
    const carried = run();
    // A variable from outside the loop is harmless if each pass assigns it before reading it.
    for (const cell of carried) entry.assigned.set(cell, CARRIED);
    if (carried.length > 0) run();
    const result = summarize();
    this.path = entry;
    return result;
  }

  private merge(test: Condition, a: Path, b: Path): Path {
    if (a.condition === false) return b;
    if (b.condition === false) return a;
    const assigned = new Map<Cell, Content>();
    for (const cell of new Set([...a.assigned.keys(), ...b.assigned.keys()]))
      assigned.set(cell, this.choose(test, contentOf(cell, a), contentOf(cell, b)));
    return { condition: this.pick(a.condition, true, b.condition), assigned };
  }

  private pick(test: Condition, a: Condition, b: Condition): Condition {
    return this.choose(test, a, b) as Condition;
  }

  private choose(test: Condition, a: Content, b: Content): Content {
    if (typeof test === 'boolean') return test ? a : b;
    if (Object.is(a, b) || a instanceof Unreadable) return a;
    return b instanceof Unreadable ? b : this.choices.choose(test, a, b);
  }
}

const contentOf = (cell: Cell, { assigned }: Path): Content =>
  assigned.has(cell) ? assigned.get(cell) : cell.initial;
