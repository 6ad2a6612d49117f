// Questions that printers, estimates and rules ask of the task form.
import { match, P } from 'ts-pattern';
import { operandsOf } from '../loops/inspect.js';
import type { ArrayVariable, Comparison, Expression, Variable } from '../loops/program.js';
import type {
  Blas,
  Fail,
  TaskArgument,
  TaskKind,
  TaskProgram,
  TaskStatement,
  View,
} from './program.js';

type Block = readonly TaskStatement[];

/** The blocks directly within a statement. */
export const blocksOf = (statement: TaskStatement): Block[] =>
  statement.kind === 'if'
    ? [statement.body, statement.otherwise]
    : 'body' in statement
      ? [statement.body]
      : [];

/** The statements of a block and of all blocks within it, in the order of the text. */
export const allStatements = (body: Block): TaskStatement[] =>
  body.flatMap((statement) => [statement, ...blocksOf(statement).flatMap(allStatements)]);

/** Changes the blocks directly within a statement. */
export const mapBlocks = (
  statement: TaskStatement,
  change: (body: Block) => Block,
): TaskStatement =>
  statement.kind === 'if'
    ? { ...statement, body: change(statement.body), otherwise: change(statement.otherwise) }
    : 'body' in statement
      ? { ...statement, body: change(statement.body) }
      : statement;

/** Replaces each statement, the inner ones first. */
export const rewritten = (body: Block, replace: (statement: TaskStatement) => Block): Block =>
  body.flatMap((statement) => replace(mapBlocks(statement, (inner) => rewritten(inner, replace))));

export const isExpression = (argument: TaskArgument): argument is Expression =>
  !['view', 'tile-of', 'all-of', 'event', 'event-of'].includes(argument.kind);

const withinArgument = (argument: TaskArgument): readonly Expression[] =>
  isExpression(argument) ? [argument] : 'at' in argument ? argument.at : [];

const sidesOf = (when: readonly Comparison[]): Expression[] =>
  when.flatMap(({ left, right }) => [left, right]);

const withinMessage = (message: Fail['message']): Expression[] =>
  message.filter((part) => typeof part !== 'string');

/** The expressions of a statement, but not those of its blocks. An element that it stores is one. */
export const expressionsOf = (statement: TaskStatement): readonly Expression[] =>
  match(statement)
    .returnType<readonly Expression[]>()
    .with({ kind: 'let' }, ({ value }) => [value])
    .with({ kind: 'assign' }, ({ target, value }) =>
      target.kind === 'element' ? [target, value] : [value],
    )
    .with({ kind: 'for' }, ({ start, end, step }) => [start, end, step])
    .with({ kind: 'if' }, ({ when }) => sidesOf(when))
    .with({ kind: 'require' }, ({ when, message }) => [...sidesOf(when), ...withinMessage(message)])
    .with({ kind: 'fail' }, ({ message }) => withinMessage(message))
    .with({ kind: 'blas' }, (call) => ('alpha' in call ? [call.alpha, call.beta] : []))
    .with({ kind: 'create' }, (create) =>
      [...create.arguments, ...create.after, ...create.satisfies].flatMap(withinArgument),
    )
    .with({ kind: 'make-block' }, ({ shape }) => shape)
    .with({ kind: 'satisfy' }, ({ event }) => withinArgument(event))
    .with({ kind: P.union('scratch', 'forever', 'labelled', 'leave', 'make-event') }, () => [])
    .exhaustive();

/** An expression and all those within it. */
export const allExpressions = (expression: Expression): Expression[] => [
  expression,
  ...operandsOf(expression).flatMap(allExpressions),
];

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

/** The variables whose values a block uses, and the arrays that it indexes. */
export const usedBy = (body: Block): Set<Variable | ArrayVariable> =>
  new Set(
    allStatements(body)
      .flatMap(expressionsOf)
      .flatMap(allExpressions)
      .flatMap((it): (Variable | ArrayVariable)[] => {
        if (it.kind === 'variable') return [it];
        return it.kind === 'element' ? [it.array] : it.kind === 'lookup' ? [it.table] : [];
      }),
  );

/** The variables that a block assigns to, wherever they are declared. */
export const assignedBy = (body: Block): Set<Variable> =>
  new Set(
    allStatements(body).flatMap((it) =>
      it.kind === 'assign' && it.target.kind === 'variable' ? it.target : [],
    ),
  );

const holds = ({ kinds }: TaskProgram, test: (statement: TaskStatement) => boolean): boolean =>
  kinds.some(({ body }) => allStatements(body).some(test));

/** Whether any task makes, awaits or satisfies an event. */
export const usesEvents = (program: TaskProgram): boolean =>
  holds(program, (it) =>
    it.kind === 'create'
      ? it.after.length + it.satisfies.length > 0
      : it.kind === 'make-event' || it.kind === 'satisfy',
  );

export const usesBlas = (program: TaskProgram): boolean =>
  holds(program, ({ kind }) => kind === 'blas');

export const createsTasks = ({ body }: Pick<TaskKind, 'body'>): boolean =>
  allStatements(body).some(({ kind }) => kind === 'create');
