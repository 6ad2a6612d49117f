// Follows one task's body without data. A statement is visited with a weight, which says how often
// it would run, so a loop of equal passes is visited once, and a long one of unequal passes in samples.
import type { Expression } from '../../../emit/loops/program.js';
import { blasWork } from '../../../emit/tasks/blas.js';
import { viewsOfCall } from '../../../emit/tasks/inspect.js';
import { cutOf, type Layout } from '../../../emit/tasks/layout.js';
import type {
  Blas,
  Branch,
  CountedLoop,
  Create,
  EventFamily,
  Forever,
  Label,
  Labelled,
  TaskArgument,
  TaskArray,
  TaskKind,
  TaskProgram,
  TaskStatement,
  View,
} from '../../../emit/tasks/program.js';
import { type Control, controlOf, isAside, type Summary, summaryOf } from './control.js';
import { type Known, Values } from './values.js';

/** A tile, a whole array, or a block that a task has made. */
export interface Piece {
  readonly name: string;
  readonly shape: readonly number[];
  readonly start: readonly number[];
  readonly array?: TaskArray;
  /** A tile's index on each axis. */
  readonly at?: readonly number[];
  /** Whether a guess stood in for data in its shape. */
  readonly guessed?: boolean;
}

export interface Signal {
  readonly name: string;
  readonly family?: EventFamily;
  readonly at?: readonly number[];
}

export type Given = Known | Piece | Signal;

export interface Creation {
  readonly site: Create;
  readonly given: readonly Given[];
  readonly after: readonly Signal[];
  readonly satisfies: readonly Signal[];
  readonly weight: number;
}

export interface Watcher {
  create?(creation: Creation): void;
  satisfy?(event: Signal, block?: Piece): void;
  returns?(value: Piece | Signal): void;
  make?(view: View, block: Piece): void;
  /** Is called for each loop that creates or satisfies, and calls `run` unless it is to be skipped. */
  loop?(loop: CountedLoop, run: () => void): void;
  /** @param pass Counts from 0. */
  pass?(loop: CountedLoop, pass: number, passes: number): void;
  /** Whether every pass of those loops is visited. */
  readonly exact?: boolean;
  /** Whether loops that bear on none of these calls are left out, so that no work is counted. */
  readonly skims?: boolean;
}

export interface Setting {
  readonly program: TaskProgram;
  readonly layout: Pick<Layout, 'extents' | 'tiles'>;
  readonly typical: readonly Known[];
  /** About how many passes of a nest of unequal loops are visited. */
  readonly samples: number;
}

/** For a loop whose bounds come from data that has no typical value. */
export const GUESSED_PASSES = 8;
const MOST_REPEATS = 1e5;
const NEGLIGIBLE = 1e-3;

export class Walk extends Values {
  /** The part of `flops` in each BLAS routine. */
  readonly blas = new Map<Blas['routine'], number>();
  /** The accesses in BLAS calls, and the number of those calls. */
  blasAccesses = 0;
  blasCalls = 0;
  /** How often a counted loop starts. */
  loops = 0;
  private readonly handles = new Map<object, Given>();
  private readonly leaving = new Map<Label, number>();
  private readonly control: Control;
  private splits = 0;
  private samples: number;

  constructor(
    private readonly setting: Setting,
    private readonly kind: TaskKind,
    given: readonly Given[],
    private readonly watcher: Watcher = {},
  ) {
    super();
    const { program, layout, samples } = setting;
    this.control = controlOf(kind);
    this.samples = samples;
    for (const range of program.ranges) {
      const cut = cutOf({ kind: 'elements', range }, program, layout);
      for (const fact of ['extent', 'tile', 'tiles'] as const)
        this.variables.set(range[fact], cut[fact]);
    }
    kind.parameters.forEach((parameter, n) => {
      if (parameter.kind === 'variable') this.variables.set(parameter, given[n] as Known);
      else if (parameter.kind === 'view') this.bind(parameter, given[n] as Piece);
      else this.handles.set(parameter, given[n]);
    });
  }

  run(): this {
    this.block(this.kind.body, 1);
    return this;
  }

  private bind(view: View, piece: Piece): void {
    const { program, typical } = this.setting;
    this.handles.set(view, piece);
    if (piece.guessed) this.guesses++;
    view.shape.forEach((side, axis) => this.variables.set(side, piece.shape[axis]));
    view.start.forEach((start, axis) => this.variables.set(start, piece.start[axis]));
    if (this.accesses.has(view.elements)) return;
    const guess = piece.array && typical[program.arrays.indexOf(piece.array)];
    this.accesses.set(view.elements, { loads: 0, stores: 0, typical: guess });
  }

  /** Gives the weight that reaches its end. */
  private block(body: readonly TaskStatement[], weight: number): number {
    for (let n = 0; n < body.length && weight > 0; n++) weight = this.statement(body[n], weight);
    return weight;
  }

  private statement(it: TaskStatement, weight: number): number {
    const mayLoop = it.kind === 'for' || it.kind === 'labelled';
    if (mayLoop && this.watcher.skims && isAside(it)) return weight;
    switch (it.kind) {
      case 'for':
        return this.counted(it, weight);
      case 'forever':
        return this.forever(it, weight);
      case 'labelled':
        return this.labelled(it, weight);
      case 'if':
        return this.branch(it, weight);
      case 'leave':
        this.leaving.set(it.label, (this.leaving.get(it.label) ?? 0) + weight);
        return 0;
      case 'fail':
        return 0;
      case 'let':
        this.variables.set(it.variable, this.valueFor(it.variable, it.value, weight));
        return weight;
    }
    if (it.kind === 'assign') this.assign(it, weight);
    else if (it.kind === 'blas') this.call(it, weight);
    else if (it.kind === 'make-event') this.handles.set(it.event, { name: it.event.name });
    else if (it.kind === 'satisfy') {
      const block = it.block && (this.argument(it.block, weight) as Piece);
      this.watcher.satisfy?.(this.argument(it.event, weight) as Signal, block);
    } else if (it.kind === 'return')
      this.watcher.returns?.(this.argument(it.value, weight) as Piece | Signal);
    else if (it.kind === 'make-block') {
      const sides = it.shape.map((side) => this.evaluate(side, weight));
      const shape = sides.map((side, axis) => side ?? (axis > 0 ? GUESSED_PASSES : this.half()));
      const guessed = sides.includes(undefined);
      const block = { name: it.view.name, shape, start: shape.map(() => 0), guessed };
      this.bind(it.view, block);
      this.watcher.make?.(it.view, block);
    } else if (it.kind === 'create') {
      const signal = (event: TaskArgument): Signal => this.argument(event, weight) as Signal;
      const given = it.arguments.map((argument) => this.argument(argument, weight));
      const [after, satisfies] = [it.after.map(signal), it.satisfies.map(signal)];
      this.watcher.create?.({ site: it, given, after, satisfies, weight });
    }
    return weight;
  }

  private valueFor(target: Expression, value: Expression, weight: number): Known {
    const decides = target.kind === 'variable' && this.control.deciding.has(target);
    return decides ? this.evaluate(value, weight) : this.count(value, weight);
  }

  private assign(it: TaskStatement & { kind: 'assign' }, weight: number): void {
    const { target } = it;
    const [value, adds] = [this.valueFor(target, it.value, weight), it.operator === '+='];
    const { type } = target.kind === 'element' ? target.array : target;
    if (adds && type.startsWith('f')) this.flops += weight;
    if (target.kind === 'variable') {
      const before = adds ? this.variables.get(target) : 0;
      const isKnown = value !== undefined && before !== undefined;
      return void this.variables.set(target, isKnown ? before + value : undefined);
    }
    this.count(target.index, weight);
    const accesses = this.accesses.get(target.array);
    if (accesses) accesses.stores += weight;
    if (accesses && adds) accesses.loads += weight;
  }

  private call(it: Blas, weight: number): void {
    const { flops, loads, stores } = blasWork(
      it,
      (view) => (this.handles.get(view) as Piece).shape,
    );
    this.flops += weight * flops;
    this.blas.set(it.routine, (this.blas.get(it.routine) ?? 0) + weight * flops);
    this.blasCalls += weight;
    viewsOfCall(it).forEach(({ elements }, n) => {
      const own = this.accesses.get(elements) ?? { loads: 0, stores: 0 };
      const stored = n === loads.length - 1 ? stores : 0;
      own.loads += weight * loads[n];
      own.stores += weight * stored;
      this.blasAccesses += weight * (loads[n] + stored);
    });
    if (it.routine === 'potrf') this.variables.set(it.failedAt, 0);
  }

  /** How many rows data may select from what the task is given, if each test goes by halves. */
  private half(): number {
    const rows = this.kind.parameters.map((it) =>
      it.kind === 'view' ? (this.handles.get(it) as Piece).shape[0] : 0,
    );
    return Math.max(GUESSED_PASSES, Math.ceil(Math.max(0, ...rows) / 2));
  }

  private orGuess(value: Known, guess: number): number {
    if (value === undefined) this.guesses++;
    return value ?? guess;
  }

  private argument(it: TaskArgument, weight: number): Given {
    if (it.kind === 'view' || it.kind === 'event') return this.handles.get(it);
    if (it.kind === 'all-of') return this.pieceOf(it.array);
    if (it.kind !== 'tile-of' && it.kind !== 'event-of') return this.evaluate(it, weight);
    const at = it.at.map((index) => this.orGuess(this.evaluate(index, weight), 0));
    return it.kind === 'tile-of'
      ? this.pieceOf(it.array, at)
      : { name: it.family.name, family: it.family, at };
  }

  private pieceOf(array: TaskArray, indices?: readonly number[]): Piece {
    const { program, layout } = this.setting;
    const [at, shape, start]: number[][] = [[], [], []];
    let next = 0;
    for (const axis of array.axes) {
      const { extent, tile } = cutOf(axis, program, layout);
      const place = indices && axis.kind !== 'whole' ? indices[next++] : 0;
      at.push(place);
      start.push(place * tile);
      shape.push(indices ? Math.max(0, Math.min(tile, extent - place * tile)) : extent);
    }
    return { name: array.name, array, shape, start, at: indices && at };
  }

  /** A test of data goes both ways by halves. Tasks are whole, so where it decides them it goes on. */
  private branch({ when, body, otherwise }: Branch, weight: number): number {
    const [yes, no] = [summaryOf(body), summaryOf(otherwise)];
    let holds = this.test(when, weight);
    if (holds === undefined && yes.fails !== no.fails) holds = no.fails;
    if (holds === undefined) {
      this.guesses++;
      if (yes.acts || no.acts) holds = this.reachOf(yes) >= this.reachOf(no);
      else if (yes.leaves !== no.leaves && summaryOf(this.kind.body).acts) holds = no.leaves;
    }
    if (holds !== undefined) return this.block(holds ? body : otherwise, weight);
    this.splits++;
    const first = this.block(body, weight / 2);
    this.forget(yes.assigned);
    const second = this.block(otherwise, weight / 2);
    this.forget(no.assigned);
    return first + second;
  }

  /** Most for a block that creates creators, since the rounds of a recursion outweigh its end. */
  private reachOf({ acts, created }: Summary): number {
    const { kinds } = this.setting.program;
    return Number(acts) + Number([...created].some((kind) => summaryOf(kinds[kind].body).acts));
  }

  private labelled({ label, body }: Labelled, weight: number): number {
    const { splits } = this;
    const through = this.block(body, weight);
    const left = this.leaving.get(label) ?? 0;
    this.leaving.delete(label);
    if (left > 0 && this.splits > splits) this.forget(summaryOf(body).assigned);
    return through + left;
  }

  private forever({ body }: Forever, weight: number): number {
    const [least, { guesses }] = [weight * NEGLIGIBLE, this];
    for (let pass = 1; weight > least; pass++) {
      weight = this.block(body, weight);
      if (pass >= (this.guesses > guesses ? GUESSED_PASSES : MOST_REPEATS)) break;
    }
    if (weight > 0) this.forget(summaryOf(body).assigned);
    return weight;
  }

  private counted(loop: CountedLoop, weight: number): number {
    const [start, end, step] = [loop.start, loop.end, loop.step].map((it) =>
      this.evaluate(it, weight),
    );
    const span = ((end ?? NaN) - (start ?? NaN)) / (step ?? NaN);
    const passes = Math.ceil(
      this.orGuess(Number.isFinite(span) ? span : undefined, GUESSED_PASSES),
    );
    this.loops += weight;
    const { acts, assigned } = summaryOf(loop.body);
    const outer = this.samples;
    const share =
      this.control.varies(loop) && (acts || outer >= 1)
        ? Math.max(3, Math.floor(outer ** (1 / (1 + this.control.depth(loop.body)))))
        : 1;
    const visits = Math.min(passes, acts && this.watcher.exact ? Infinity : share);
    const run = (): void => {
      if (!(acts && this.watcher.exact)) this.samples = outer / visits;
      for (let visit = 0; visit < visits && weight > 0; visit++) {
        const [pass, count] = sampleOf(visit, visits, passes);
        if (visits < passes) this.forget(assigned);
        this.variables.set(loop.counter, start === undefined ? start : start + pass * (step ?? 1));
        if (acts) this.watcher.pass?.(loop, pass, passes);
        weight = this.repeated(loop.body, weight, count);
      }
      this.samples = outer;
    };
    if (acts && this.watcher.loop) this.watcher.loop(loop, run);
    else run();
    if (visits < passes) this.forget(assigned);
    return weight;
  }

  /** Visits one pass for many. What leaves it, leaves all of them only once. */
  private repeated(body: readonly TaskStatement[], weight: number, count: number): number {
    if (count === 1 || !summaryOf(body).leaves) return this.block(body, weight * count) / count;
    const before = new Map(this.leaving);
    const through = this.block(body, weight * count);
    for (const [label, left] of this.leaving) {
      const earlier = before.get(label) ?? 0;
      this.leaving.set(label, earlier + (left - earlier) / count);
    }
    return through / count;
  }
}

/** A pass, and how many it stands for. The first and the last often differ, so they stand alone. */
function sampleOf(visit: number, visits: number, passes: number): [number, number] {
  if (visits === passes) return [visit, 1];
  if (visits === 1) return [Math.floor(passes / 2), passes];
  if (visit === 0 || visit === visits - 1) return [visit && passes - 1, 1];
  const [from, to] = [visit - 1, visit].map(
    (n) => 1 + Math.round((n * (passes - 2)) / (visits - 2)),
  );
  // The middle of an even number of passes is rounded up and down in turn.
  return [Math.floor((from + to - 1 + (visit % 2)) / 2), to - from];
}
