// Visits and copies expressions and statements. The task form has the same expressions, and blocks
// of the same shape, so this serves its statements too.
import type { TaskArgument, TaskStatement } from '../tasks/program.js';
import type { Expression, Statement } from './program.js';

export type AnyStatement = Statement | TaskStatement;

/** All statements of the form that some belong to. */
type Form<Some> = [Some] extends [Statement] ? Statement : TaskStatement;

type Rewrite = (expression: Expression) => Expression;

/** The blocks directly within a statement. */
export function blocksOf<Some extends AnyStatement>(statement: Some): (readonly Form<Some>[])[];
export function blocksOf(it: AnyStatement): (readonly AnyStatement[])[] {
  return it.kind === 'if' ? [it.body, it.otherwise] : 'body' in it ? [it.body] : [];
}

/** The statements of a block and of all blocks within it, in the order of the text. */
export function allStatements<Some extends AnyStatement>(body: readonly Some[]): Form<Some>[] {
  const all: AnyStatement[] = [];
  const visit = (statement: AnyStatement): void => {
    all.push(statement);
    for (const block of blocksOf(statement)) block.forEach(visit);
  };
  body.forEach(visit);
  return all as Form<Some>[];
}

/** Changes the blocks directly within a statement. */
export function mapBlocks<Some extends AnyStatement>(
  statement: Some,
  change: (body: readonly Form<Some>[]) => readonly Form<Some>[],
): Some {
  const [body, otherwise] = blocksOf(statement).map((block) => change(block));
  return body ? { ...statement, body, ...(otherwise && { otherwise }) } : statement;
}

/** Replaces each statement, the inner ones first. */
export function rewritten<Some extends AnyStatement>(
  body: readonly Some[],
  replace: (statement: Form<Some>) => readonly Form<Some>[],
): Form<Some>[];
export function rewritten(
  body: readonly Statement[],
  replace: (statement: Statement) => readonly Statement[],
): Statement[] {
  return body.flatMap((it) => replace(mapBlocks(it, (inner) => rewritten(inner, replace))));
}

/** Changes the expressions directly within one. It runs for every value of a kernel, so it is a switch. */
export function mapOperands(expression: Expression, change: Rewrite): Expression {
  switch (expression.kind) {
    case 'literal':
    case 'variable':
    case 'threads':
      return expression;
    case 'element':
      return { ...expression, index: change(expression.index) };
    case 'binary':
      return { ...expression, left: change(expression.left), right: change(expression.right) };
    case 'math':
      return { ...expression, operands: expression.operands.map((operand) => change(operand)) };
    case 'convert':
      return { ...expression, value: change(expression.value) };
    case 'select': {
      const when = expression.when.map((it) => ({
        ...it,
        left: change(it.left),
        right: change(it.right),
      }));
      return { ...expression, when, yes: change(expression.yes), no: change(expression.no) };
    }
    case 'lookup':
      return { ...expression, key: change(expression.key) };
  }
}

export function operandsOf(expression: Expression): Expression[] {
  const operands: Expression[] = [];
  mapOperands(expression, (operand) => operands[operands.push(operand) - 1]);
  return operands;
}

/** An expression and all within it. A look-up counts as an element at an unknown place. */
export function allExpressions(expression: Expression): Expression[] {
  const all = [expression];
  for (const it of all) {
    if (it.kind !== 'lookup') all.push(...operandsOf(it));
    else
      all.push({
        kind: 'element',
        array: it.table,
        index: { kind: 'convert', type: 'index', value: it.key },
      });
  }
  return all;
}

type Holder = AnyStatement | Exclude<TaskArgument, Expression>;
type FieldOf<Union> = Union extends unknown ? keyof Union : never;

/** The fields that hold expressions: as such, or in lists, comparisons, matrices and other holders. */
const FIELDS: { readonly [Kind in Holder['kind']]: readonly FieldOf<Holder & { kind: Kind }>[] } = {
  let: ['value'],
  assign: ['target', 'value'],
  scratch: [],
  if: ['when'],
  for: ['start', 'end', 'step'],
  while: ['when'],
  break: [],
  atomic: ['target', 'value', 'expected'],
  call: ['arguments'],
  prefetch: ['from', 'count'],
  gemm: ['rows', 'columns', 'depth', 'accumulate', 'a', 'b', 'c'],
  forever: [],
  labelled: [],
  leave: [],
  require: ['when', 'message'],
  fail: ['message'],
  blas: ['alpha', 'beta'],
  create: ['arguments', 'after', 'satisfies'],
  satisfy: ['event', 'block'],
  return: ['value'],
  'make-block': ['shape'],
  'make-event': [],
  view: [],
  event: [],
  'all-of': [],
  'tile-of': ['at'],
  'event-of': ['at'],
};

export const isExpression = (argument: TaskArgument): argument is Expression =>
  !(argument.kind in FIELDS);

function mapPart<Part>(part: Part, change: Rewrite): Part {
  if (typeof part !== 'object' || part === null) return part;
  if (Array.isArray(part)) return part.map((item: unknown) => mapPart(item, change)) as Part;
  const { kind } = part as Partial<Holder>;
  const fields = kind ? FIELDS[kind] : 'stride' in part ? ['start', 'stride'] : ['left', 'right'];
  if (!fields) return change(part as Part & Expression) as Part;
  let copy = part;
  for (const field of fields as (keyof Part)[]) {
    const changed = mapPart(part[field], change);
    if (changed !== part[field]) copy = { ...copy, [field]: changed };
  }
  return copy;
}

/**
 * Changes what a statement itself evaluates, stores to or points at, but not the blocks within it.
 * A target must stay a variable or an element, and a pointer an element.
 */
export const mapExpressions: <Some extends AnyStatement>(statement: Some, change: Rewrite) => Some =
  mapPart;

export function expressionsOf(statement: AnyStatement): Expression[] {
  const expressions: Expression[] = [];
  mapExpressions(statement, (it) => expressions[expressions.push(it) - 1]);
  return expressions;
}
