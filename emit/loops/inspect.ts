// Questions that the validator and the printers ask of the loop-nest form.
import { match, P } from 'ts-pattern';
import type {
  ArrayVariable,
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
    statement.kind === 'for'
      ? [statement, ...allStatements(statement.body)]
      : statement.kind === 'if'
        ? [statement, ...allStatements(statement.body), ...allStatements(statement.otherwise)]
        : statement,
  );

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
    statement.kind === 'for'
      ? statement.counter
      : statement.kind === 'let'
        ? statement.variable
        : [],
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
