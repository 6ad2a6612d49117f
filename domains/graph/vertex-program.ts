// The bulk-synchronous style: functions that say what one vertex sends, and what it does with a message.
import { overlap } from '../../emit/arrays/checks.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import { checkFunction, checkVertices, distinct } from './checks.js';
import { type AnyGraph, checkAnyGraph } from './distributed/graph.js';
import { type GraphOptions, type GraphRun, type Order, resultOf } from './job.js';
import { MOST_STEPS, type Operator, typeOfField, type Values, VERTEX_FACTS } from './program.js';
import { run } from './run.js';

export type Vertex<Field extends string> = Record<Field, number> & {
  readonly id: number;
  readonly outDegree: number;
  readonly inDegree: number;
};

/** The parameters of the run, and the number of the step, from 0. */
export type StepContext<Parameter extends string> = Readonly<Record<Parameter | 'step', number>>;

export interface VertexProgram<Field extends string, Parameter extends string = never> {
  /** The message along one edge out of an active vertex, if any. It sees the state before the step. */
  readonly send: (
    source: Readonly<Vertex<Field>>,
    target: Readonly<Vertex<Field>>,
    weight: number,
    context: StepContext<Parameter>,
  ) => number | undefined;
  /** Joins two messages for one vertex, in any order. `(a) => a` says that any one will do. */
  readonly combine: (a: number, b: number) => number;
  /** May assign to the fields of a vertex that has a message. A true result makes it active in the next step. */
  readonly receive: (
    vertex: Vertex<Field>,
    message: number,
    context: StepContext<Parameter>,
  ) => unknown;
  /** Nothing is sent to a vertex for which this is false. */
  readonly listens?: (
    vertex: Readonly<Vertex<Field>>,
    parameters: Readonly<Record<Parameter, number>>,
  ) => unknown;
  /** A hint: active vertices may wait while others have a priority that is lower by more than `window`. */
  readonly priority?: (
    vertex: Readonly<Vertex<Field>>,
    parameters: Readonly<Record<Parameter, number>>,
  ) => number;
  /** The message of an active vertex that got none. */
  readonly otherwise?: number;
}

export interface VertexProgramOptions<
  Field extends string,
  Parameter extends string = never,
> extends GraphOptions {
  /** An element for each vertex in each field. They are changed in place. */
  readonly state: Readonly<Record<Field, Values>>;
  /** The vertices that send in the first step. The default is all. */
  readonly active?: ArrayLike<number>;
  /** Numbers that the functions may read. New values need no new compile. */
  readonly parameters?: Readonly<Record<Parameter, number>>;
  /** Without it, a run that is still active after 100,000 steps and 10 for each vertex is an error. */
  readonly stepLimit?: number;
  /** For `priority`. The default is 0. */
  readonly window?: number;
}

export interface VertexProgramResult extends GraphRun {
  readonly steps: number;
  /** The vertices that were still active at `stepLimit`, in ascending order. */
  readonly active: Int32Array;
}

/** Throws unless a kernel can use it as one value for each vertex. */
export function checkValues(
  values: unknown,
  name: string,
  vertices: number,
): asserts values is Values {
  if (!(
    values instanceof Float64Array ||
    values instanceof Int32Array ||
    values instanceof Uint8Array
  ))
    throw new InputError(`${name} must be a Float64Array, an Int32Array or a Uint8Array`);
  // The length of the memory itself, whatever a property of the object says.
  const length = Reflect.get(Uint8Array.prototype, 'length', values) as number;
  if (length !== vertices)
    throw new InputError(`${name} has ${length} elements, but the graph has ${vertices} vertices`);
  if (Reflect.get(values.buffer, 'resizable'))
    throw new InputError(`${name} must not lie in a resizable buffer`);
}

function checkState(state: readonly (readonly [string, Values])[], vertices: number): void {
  for (const [at, [name, values]] of state.entries()) {
    if ((VERTEX_FACTS as readonly string[]).includes(name))
      throw new InputError(`a field cannot be called ${name}, which every vertex has already`);
    checkValues(values, `the field ${name}`, vertices);
    const other = state.slice(0, at).find(([, earlier]) => overlap(values, earlier));
    if (other) throw new InputError(`the fields ${other[0]} and ${name} share memory`);
  }
}

/** @internal */
export function jobOf<Field extends string, Parameter extends string>(
  graph: AnyGraph,
  program: VertexProgram<Field, Parameter>,
  options: VertexProgramOptions<Field, Parameter>,
): Order {
  checkAnyGraph(graph);
  const { vertices } = graph;
  if (typeof program !== 'object' || program === null)
    throw new InputError('a vertex program must be { send, combine, receive }');
  if (typeof options?.state !== 'object' || options.state === null)
    throw new InputError('a vertex program needs the option state, with an array for each field');
  const { active, window = 0, stepLimit = Math.min(100_000 + 10 * vertices, MOST_STEPS) } = options;
  const state = Object.entries<Values>(options.state);
  checkState(state, vertices);
  const parameters = Object.entries<number>(options.parameters ?? {});
  for (const [name, value] of parameters) {
    if (name === 'step')
      throw new InputError('a parameter cannot be called step, which the context has already');
    if (typeof value !== 'number')
      throw new InputError(`the parameter ${name} must be a number, but is ${typeof value}`);
  }
  if (stepLimit !== Infinity) checkWhole('stepLimit', stepLimit, 0, MOST_STEPS);
  if (typeof window !== 'number' || !(window >= 0))
    throw new InputError(`window must be a number that is not negative, but is ${String(window)}`);
  if (program.otherwise !== undefined && typeof program.otherwise !== 'number')
    throw new InputError(`otherwise must be a number, but is ${typeof program.otherwise}`);
  const operator = (
    name: Exclude<keyof typeof program, 'otherwise'>,
    ...subjects: Operator['operands'][number][0][]
  ): Operator => {
    const code = program[name];
    checkFunction(code, name);
    return { name, code: code as Operator['code'], operands: subjects.map((subject) => [subject]) };
  };
  return {
    graph,
    program: {
      send: operator('send', 'source', 'target', 'weight', 'context'),
      combine: operator('combine', 'a', 'b'),
      receive: operator('receive', 'target', 'message', 'context'),
      listens:
        program.listens === undefined ? undefined : operator('listens', 'target', 'parameters'),
      priority:
        program.priority === undefined ? undefined : operator('priority', 'target', 'parameters'),
      otherwise: program.otherwise,
      fields: state.map(([name, values]) => [name, typeOfField(values)]),
      parameters: parameters.map(([name]) => name),
      weighted: graph.weighted,
    },
    state: state.map(([, values]) => values),
    parameters: parameters.map(([, value]) => value),
    active: active === undefined ? undefined : distinct(checkVertices(active, 'active', vertices)),
    stepLimit: Math.min(stepLimit, MOST_STEPS),
    window,
  };
}

/** Runs steps until no vertex is active. Leave the state alone until it has settled. */
export async function runVertexProgram<Field extends string, Parameter extends string = never>(
  graph: AnyGraph,
  program: VertexProgram<Field, Parameter>,
  options: VertexProgramOptions<Field, Parameter>,
): Promise<VertexProgramResult> {
  const outcome = await run(jobOf(graph, program, options), options);
  const { active, steps } = outcome;
  if (active.length > 0 && options.stepLimit === undefined)
    throw new InputError(
      `the program has not settled after ${steps} steps, and vertex ${active[0]} is still active; give stepLimit if it is meant to go on`,
    );
  return resultOf({ steps, active }, outcome);
}
