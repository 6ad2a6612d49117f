// The statements and procedures of the builder.
import * as build from '../build.js';
import { allStatements, assignedVariables } from '../inspect.js';
import type {
  ArrayType,
  ArrayVariable,
  Entry,
  For,
  LoopProgram,
  MathCall,
  Matrix,
  Procedure,
  ScalarType,
  Variable,
} from '../program.js';
import { pruned } from './prune.js';
import {
  append,
  freshName,
  local,
  openBlock,
  record,
  recordProcedure,
  refuse,
} from './recording.js';
import {
  ArrayView,
  type Bounds,
  comparisonsOf,
  type Condition,
  homes,
  type Operand,
  Place,
  typed,
  Value,
  valueOf,
} from './values.js';

/** Records a call. An array parameter takes an array. What the kernel writes overlaps no other. */
export type LoopKernel = (...given: (Operand | ArrayView)[]) => void;

/** C (+)= alpha op(A) op(B). As in the BLAS, each of the `rows` of an array is a matrix's column. */
export interface MatrixProduct {
  readonly rows: Operand;
  readonly columns: Operand;
  readonly depth: Operand;
  readonly a: ArrayView;
  readonly b: ArrayView;
  readonly c: ArrayView;
  readonly transposeA?: boolean;
  readonly transposeB?: boolean;
  readonly alpha?: number;
  /** An index: C is overwritten if it is 0 or absent, and added to otherwise. */
  readonly accumulate?: Operand;
  /** SYRK: op(B) is the transpose of op(A), and what C has above its diagonal is left undefined. */
  readonly lower?: boolean;
}

type Body = (counter: Value) => void;

function loop(schedule: For['schedule'], name: string, over: Operand | Bounds, body: Body): void {
  const bounds = ('end' in Object(over) ? over : { end: over }) as Bounds;
  const [start, end] = [typed(bounds.start ?? 0, 'index'), typed(bounds.end, 'index')];
  let counter!: Variable;
  const pass = record(() => body(new Value((counter = local(name)), 'index')));
  append(build.loops([{ ...bounds, counter, start, end, schedule }], pass)[0]);
}

const typeAmong = (operands: readonly Operand[]): ScalarType | undefined =>
  operands.find((operand) => operand instanceof Value)?.type;

function matrixOf(view: ArrayView): Matrix {
  if (view.stride === undefined) refuse(`a product needs ${view.array.name} in rows`);
  const stride = valueOf(view.stride).known ?? typed(view.stride, 'index');
  return { start: view.at(0).target, stride };
}

function parameterOf(given: Place | ArrayView): ArrayVariable | Variable {
  if (given instanceof ArrayView && new Value(given.offset).known === 0) return given.array;
  if (given instanceof Place && given.target.kind === 'variable') return given.target;
  refuse('a parameter must come from code.input, code.array or code.variable');
}

function procedure(name: string, body: () => void): Procedure {
  const { comment, statements } = recordProcedure(body);
  const used = new Set<ArrayVariable | Variable>();
  return { name, comment, body: pruned(statements, used), parameters: [...used].reverse() };
}

/**
 * Builds loop programs. A body is a function that runs once, at once, and each statement that it
 * makes joins the block that is open. So JavaScript's own `if` and `for` choose and unroll code, and
 * `code.if` and `code.for` are part of it. A name is any text, and is made unique.
 */
export const code = {
  /** The number of threads of a parallel loop. */
  get threads(): Value {
    return new Value({ kind: 'threads' });
  },

  /** A number as a value, by default an `index`. A value is converted, if a type is given. */
  value: (given: Operand, type?: ScalarType): Value =>
    type ? valueOf(given, type).to(type) : valueOf(given),

  /** A function of `Math` on real values. `negate` is -a, and `multiplyAdd` a b + c, perhaps fused. */
  math(name: MathCall['name'], ...operands: Operand[]): Value {
    const type = typeAmong(operands) ?? 'f64';
    if (type === 'index') refuse(`${name} takes no index; convert it with .to('f64')`);
    return new Value(build.math(name, ...operands.map((operand) => typed(operand, type))), type);
  },

  /** `condition ? yes : no`. Only the chosen side is evaluated. */
  select(condition: Condition, yes: Operand, no: Operand): Value {
    const [when, type] = [comparisonsOf(condition), typeAmong([yes, no]) ?? 'index'];
    if (!when?.length) return valueOf(when ? yes : no, type);
    return new Value(build.select(when, typed(yes, type), typed(no, type)), type);
  },

  /** One of the even `parts` of the indices below `count`. */
  share: (count: Operand, part: Operand, parts: Operand): { start: Value; end: Value } => ({
    start: valueOf(count).times(part).over(parts),
    end: valueOf(count).times(valueOf(part).plus(1)).over(parts),
  }),

  /** An array that is only read, to be a parameter. */
  input: (name: string, type: ArrayType): ArrayView =>
    new ArrayView({ kind: 'array', name, type, writable: false }),

  /** An array that may be written, to be a parameter. */
  array: (name: string, type: ArrayType): ArrayView =>
    new ArrayView({ kind: 'array', name, type, writable: true }),

  /** A variable to be a parameter, or for `code.let` to declare later. */
  variable: (name: string, type: ScalarType = 'index'): Place =>
    new Place(build.variable(name, type)),

  /** Declares a variable for the rest of the block. One that nothing uses is left out. */
  let(name: string | Place, value: Operand, type?: ScalarType): Place {
    const first = type ? code.value(value, type) : value;
    const place = typeof name === 'string' ? new Place(local(name, typeAmong([first]))) : name;
    if (place.target.kind !== 'variable') refuse('code.let takes a name or a code.variable');
    append(build.declare(place.target, typed(first, place.type)));
    return place;
  },

  /** Declares an array for the rest of the block: of undefined elements, or of constants. */
  scratch(name: string, type: ArrayType, content: number | ArrayLike<number>): ArrayView {
    const view = code[typeof content === 'number' ? 'array' : 'input'](freshName(name), type);
    const { array } = view;
    if (typeof content === 'number') append({ kind: 'scratch', array, length: content });
    else append({ kind: 'scratch', array, length: content.length, values: Array.from(content) });
    return view;
  },

  if(condition: Condition, yes: () => void, no: () => void = () => {}): void {
    const when = comparisonsOf(condition);
    if (when?.length) append({ kind: 'if', when, body: record(yes), otherwise: record(no) });
    else (when ? yes : no)();
  },

  while(condition: Condition, body: () => void): void {
    const when = comparisonsOf(condition);
    if (when) append({ kind: 'while', when, body: record(body) });
  },

  /** Leaves the innermost loop, which is a `while` or a `for`. */
  break: (): void => append({ kind: 'break' }),

  /** Counts from 0 up to below a number, or through bounds. The body may not change them. */
  for: (name: string, over: Operand | Bounds, body: Body): void => loop('serial', name, over, body),

  /**
   * A loop whose passes are independent, and run on any threads. They change no variable from outside.
   * One inside another is its whole body. `balance` says that the passes are uneven.
   */
  parallel: (name: string, over: Operand | (Bounds & Pick<For, 'balance'>), body: Body): void =>
    loop('parallel', name, over, body),

  /**
   * A loop whose passes are independent, and run in lanes: best `lanes` at once. It holds only `let`,
   * `set`, `add`, `if` and `for`, or one more vector loop. It may add to a variable from outside.
   */
  vector: (name: string, over: Operand | (Bounds & Pick<For, 'lanes'>), body: Body): void =>
    loop('vector', name, over, body),

  /** A matrix product by the BLAS, on the calling thread. */
  gemm({ rows, columns, depth, a, b, c, ...options }: MatrixProduct): void {
    append({
      kind: 'gemm',
      rows: typed(rows, 'index'),
      columns: typed(columns, 'index'),
      depth: typed(depth, 'index'),
      alpha: options.alpha ?? 1,
      a: matrixOf(a),
      transposeA: options.transposeA ?? false,
      b: matrixOf(b),
      transposeB: options.transposeB ?? false,
      c: matrixOf(c),
      accumulate: typed(options.accumulate ?? 0, 'index'),
      ...(options.lower && { lower: true }),
    });
  },

  /** Adds lines to the comment above the entry or kernel whose body this stands in. */
  describe: (...lines: string[]): void => void openBlock().comment.push(...lines),

  /**
   * A procedure that entries and later kernels call. What its body uses besides `parameters` is passed
   * on from the caller, and variables are passed by value. A run can be stopped before each call.
   */
  kernel(name: string, parameters: readonly (Place | ArrayView)[], body: () => void): LoopKernel {
    const listed = parameters.map(parameterOf);
    const made = procedure(name, body);
    const own = listed.filter((it) => made.parameters.includes(it));
    const callee = { ...made, parameters: [...new Set([...own, ...made.parameters])] };
    return (...given) => {
      if (given.length !== listed.length)
        refuse(`${name} takes ${listed.length} arguments, not ${given.length}`);
      const passed = callee.parameters.map((parameter) => {
        const position = listed.indexOf(parameter);
        if (position < 0)
          return parameter.kind === 'array' ? build.element(parameter, 0) : parameter;
        const argument = given[position];
        if (parameter.kind === 'variable') return typed(argument as Operand, parameter.type);
        if (argument instanceof ArrayView) return argument.at(0).target;
        refuse(
          `${name} needs an array for ${parameter.name}; pass one from an element on with .from`,
        );
      });
      append({ kind: 'call', callee, arguments: passed });
    };
  },

  /** A procedure that the outside calls with these arrays. */
  entry(name: string, arrays: readonly ArrayView[], body: () => void): Entry {
    const parameters = arrays.map(parameterOf).filter((it) => it.kind === 'array');
    if (parameters.length < arrays.length)
      refuse(`${name} can take only arrays; give it numbers by the .scalars of one`);
    const made = procedure(name, body);
    const changed = assignedVariables(made.body);
    const scalars = made.parameters
      .flatMap((it) => homes.get(it) ?? [])
      .sort((a, b) => a.position - b.position);
    const whole = recordProcedure(() => {
      for (const { place, cell } of scalars) code.let(place, cell, place.type);
      made.body.forEach(append);
      for (const { place, cell } of scalars)
        if (changed.some((it) => it === place.target)) cell.set(place);
    });
    return { ...made, parameters, body: whole.statements };
  },

  /** The program of some entries, with all the kernels that they call. */
  program(
    entries: readonly Entry[],
    options: Partial<Pick<LoopProgram, 'comment' | 'sizes' | 'relaxed'>> = {},
  ): LoopProgram {
    const kernels = new Set<Procedure>();
    const addCallees = ({ body }: Procedure): void => {
      for (const statement of allStatements(body)) {
        if (statement.kind !== 'call' || kernels.has(statement.callee)) continue;
        addCallees(statement.callee);
        kernels.add(statement.callee);
      }
    };
    entries.forEach(addCallees);
    return { comment: [], sizes: [], ...options, kernels: [...kernels], entries };
  },
};
