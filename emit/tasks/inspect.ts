// Questions that printers, estimates and rules ask of the task form, besides those of any block.
import { allStatements, contains, isReal, typeOf } from '../loops/inspect.js';
import type { ArrayVariable, Expression } from '../loops/program.js';
import type {
  Blas,
  CountedLoop,
  Forever,
  TaskArgument,
  TaskKind,
  TaskProgram,
  TaskStatement,
  View,
} from './program.js';

export * from '../loops/inspect.js';

/** In the order `a`, `b`, `c`. */
export const viewsOfCall = (call: Blas): View[] => [
  call.a,
  ...('b' in call ? [call.b] : []),
  ...('c' in call ? [call.c] : []),
];

/** Those that a task is given, and then those that it makes. */
export const viewsOf = ({ parameters, body }: Pick<TaskKind, 'parameters' | 'body'>): View[] => [
  ...parameters.filter((parameter) => parameter.kind === 'view'),
  ...allStatements(body).flatMap((it) => (it.kind === 'make-block' ? it.view : [])),
];

export const loopsIn = (body: readonly TaskStatement[]): (CountedLoop | Forever)[] =>
  allStatements(body).filter((it) => it.kind === 'for' || it.kind === 'forever');

/** All that a statement declares for the rest of its block. */
export function madeBy(it: TaskStatement): object[] {
  if (it.kind === 'let') return [it.variable];
  if (it.kind === 'make-block') return [it.view.elements, ...it.view.shape, ...it.view.start];
  if (it.kind === 'blas' && it.routine === 'potrf') return [it.failedAt];
  return it.kind === 'scratch' ? [it.array] : it.kind === 'make-event' ? [it.event] : [];
}

/** The arrays that statements may change. */
export const storedBy = (body: readonly TaskStatement[]): ArrayVariable[] =>
  allStatements(body).flatMap((it) => {
    if (it.kind === 'blas') return ('c' in it ? it.c : 'b' in it ? it.b : it.a).elements;
    return it.kind === 'assign' && it.target.kind === 'element' ? it.target.array : [];
  });

/** Whether its own operation counts as a floating-point one. */
export const isFlop = (it: Expression): boolean =>
  it.kind === 'math'
    ? it.name !== 'negate' && it.name !== 'abs'
    : it.kind === 'binary' && isReal(typeOf(it));

export const statementsOf = ({ kinds }: TaskProgram): TaskStatement[] =>
  allStatements(kinds.flatMap(({ body }) => body));

const isEvent = ({ kind }: TaskArgument): boolean => kind === 'event' || kind === 'event-of';

/** Whether any task is given an event where it takes a block. */
export const hasSlots = (program: TaskProgram): boolean =>
  statementsOf(program).some(
    (it) =>
      it.kind === 'create' &&
      program.kinds[it.task].parameters.some(
        ({ kind }, n) => kind === 'view' && isEvent(it.arguments[n]),
      ),
  );

/** Whether any task makes, awaits or satisfies an event. */
export const usesEvents = (program: TaskProgram): boolean =>
  hasSlots(program) ||
  statementsOf(program).some((it) =>
    it.kind === 'create'
      ? it.after.length + it.satisfies.length > 0
      : it.kind === 'make-event' || it.kind === 'satisfy',
  );

export const usesBlas = ({ kinds }: TaskProgram): boolean =>
  kinds.some(({ body }) => contains(body, 'blas'));

export const createsTasks = ({ body }: Pick<TaskKind, 'body'>): boolean => contains(body, 'create');
