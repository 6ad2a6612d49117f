// Questions that the validator and the printers ask of the loop-nest form.
import { match, P } from 'ts-pattern';
import type {
  ArrayVariable,
  Assignment,
  Comparison,
  Element,
  Expression,
  For,
  LoopProgram,
  ScalarType,
  Statement,
  Variable,
} from './program.js';

/** The statements of a block and of all blocks within it, in the order of the text. */
export const allStatements = (body: readonly Statement[]): Statement[] =>
  body.flatMap((statement) =>
    statement.kind === 'for' || statement.kind === 'while'
      ? [statement, ...allStatements(statement.body)]
      : statement.kind === 'if'
        ? [statement, ...allStatements(statement.body), ...allStatements(statement.otherwise)]
        : statement,
  );

/** Replaces each statement, the inner ones first. */
export const rewritten = (
  body: readonly Statement[],
  replace: (statement: Statement) => readonly Statement[],
): Statement[] =>
  body.flatMap((statement) =>
    replace(
      statement.kind === 'for' || statement.kind === 'while'
        ? { ...statement, body: rewritten(statement.body, replace) }
        : statement.kind === 'if'
          ? {
              ...statement,
              body: rewritten(statement.body, replace),
              otherwise: rewritten(statement.otherwise, replace),
            }
          : statement,
    ),
  );

/** Whether a block may leave the loop around it. */
export const breaksOut = (body: readonly Statement[]): boolean =>
  body.some(
    (it) => it.kind === 'break' || (it.kind === 'if' && breaksOut([...it.body, ...it.otherwise])),
  );

/** The variable that a statement declares for the rest of its block. */
export const declaredBy = (statement: Statement): Variable | undefined =>
  statement.kind === 'let'
    ? statement.variable
    : statement.kind === 'atomic'
      ? statement.old
      : undefined;

export const typeOf = (expression: Expression): ScalarType =>
  match(expression)
    .with({ kind: P.union('literal', 'variable', 'convert') }, ({ type }) => type)
    .with({ kind: 'element' }, ({ array }) => array.type)
    .with({ kind: 'binary' }, ({ right }) => typeOf(right))
    .with({ kind: 'threads' }, (): ScalarType => 'index')
    .with({ kind: 'math' }, ({ operands }) => typeOf(operands[0]))
    .with({ kind: 'select' }, ({ no }) => typeOf(no))
    .with({ kind: 'lookup' }, ({ key }) => typeOf(key))
    .exhaustive();

export const declaredVariables = (body: readonly Statement[]): Variable[] =>
  allStatements(body).flatMap((statement) =>
    statement.kind === 'for' ? statement.counter : (declaredBy(statement) ?? []),
  );

export const declaredArrays = (body: readonly Statement[]): ArrayVariable[] =>
  allStatements(body).flatMap((statement) => (statement.kind === 'scratch' ? statement.array : []));

/** The variables from outside a block that it assigns to. */
export function assignedVariables(body: readonly Statement[]): Variable[] {
  const own = new Set(declaredVariables(body));
  const targets = allStatements(body).flatMap((statement) =>
    statement.kind === 'assign' && statement.target.kind === 'variable' ? statement.target : [],
  );
  return [...new Set(targets)].filter((target) => !own.has(target));
}

/** A parallel loop, and those within it that share out their passes with it. */
export function parallelNest(loop: For): For[] {
  const [only] = loop.body;
  const continues = loop.body.length === 1 && only.kind === 'for' && only.schedule === 'parallel';
  return continues ? [loop, ...parallelNest(only)] : [loop];
}

/** Whether a vector loop has another as its whole body. */
export function holdsVectorLoop({ body }: For): boolean {
  const [only] = body;
  return body.length === 1 && only.kind === 'for' && only.schedule === 'vector';
}

export const usesBlas = ({ kernels, entries }: LoopProgram): boolean =>
  [...kernels, ...entries].some(({ body }) =>
    allStatements(body).some(({ kind }) => kind === 'gemm'),
  );

type Rewrite = (expression: Expression) => Expression;

const mapComparisons = (when: readonly Comparison[], change: Rewrite): Comparison[] =>
  when.map(({ operator, left, right }) => ({ operator, left: change(left), right: change(right) }));

const mapElement = (element: Element, change: Rewrite): Element => ({
  ...element,
  index: change(element.index),
});

/** Changes the expressions directly within one. It runs for every value of a kernel, so it is a switch. */
export function mapOperands(expression: Expression, change: Rewrite): Expression {
  switch (expression.kind) {
    case 'literal':
    case 'variable':
    case 'threads':
      return expression;
    case 'element':
      return mapElement(expression, change);
    case 'binary':
      return { ...expression, left: change(expression.left), right: change(expression.right) };
    case 'math':
      return { ...expression, operands: expression.operands.map((operand) => change(operand)) };
    case 'convert':
      return { ...expression, value: change(expression.value) };
    case 'select': {
      const { when, yes, no } = expression;
      return {
        ...expression,
        when: mapComparisons(when, change),
        yes: change(yes),
        no: change(no),
      };
    }
    case 'lookup':
      return { ...expression, key: change(expression.key) };
  }
}

/** Changes the expressions of a statement, but not those of the blocks within it. */
export const mapExpressions = (statement: Statement, change: Rewrite): Statement =>
  match(statement)
    .returnType<Statement>()
    .with({ kind: 'let' }, (own) => ({ ...own, value: change(own.value) }))
    .with({ kind: 'assign' }, (own) => ({
      ...own,
      target: own.target.kind === 'element' ? mapElement(own.target, change) : own.target,
      value: change(own.value),
    }))
    .with({ kind: 'for' }, (own) => ({ ...own, start: change(own.start), end: change(own.end) }))
    .with({ kind: 'if' }, { kind: 'while' }, (own) => ({
      ...own,
      when: mapComparisons(own.when, change),
    }))
    .with({ kind: 'atomic' }, (own) => ({
      ...own,
      target: mapElement(own.target, change),
      value: change(own.value),
      ...(own.expected && { expected: change(own.expected) }),
    }))
    .with({ kind: 'call' }, (own) => ({
      ...own,
      arguments: own.arguments.map((argument) => change(argument)),
    }))
    .with({ kind: 'scratch' }, { kind: 'break' }, (own) => own)
    .with({ kind: 'stream' }, (own) => ({
      ...own,
      to: mapElement(own.to, change),
      from: mapElement(own.from, change),
      count: change(own.count),
    }))
    .with({ kind: 'prefetch' }, (own) => ({
      ...own,
      from: mapElement(own.from, change),
      count: change(own.count),
    }))
    .with({ kind: 'gemm' }, (own) => {
      const [a, b, c] = [own.a, own.b, own.c].map(({ start, stride }) => ({
        start: mapElement(start, change),
        stride,
      }));
      const sizes = [own.rows, own.columns, own.depth, own.accumulate];
      const [rows, columns, depth, accumulate] = sizes.map((size) => change(size));
      return { ...own, a, b, c, rows, columns, depth, accumulate };
    })
    .exhaustive();

const collecting =
  <Whole>(map: (whole: Whole, change: Rewrite) => Whole) =>
  (whole: Whole): Expression[] => {
    const parts: Expression[] = [];
    map(whole, (part) => parts[parts.push(part) - 1]);
    return parts;
  };

export const operandsOf = collecting(mapOperands);
export const expressionsOf = collecting(mapExpressions);

/** Whether it is `sum = multiplyAdd(a, b, sum)`. */
export const isAccumulation = ({ target, value }: Assignment): boolean =>
  value.kind === 'math' && value.name === 'multiplyAdd' && value.operands[2] === target;
