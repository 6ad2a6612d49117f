// Questions that validators, printers and passes ask of expressions and blocks.
import type {
  ArrayVariable,
  Element,
  Expression,
  For,
  LoopProgram,
  ScalarType,
  Scratch,
  Statement,
  Variable,
} from './program.js';
import { allExpressions, allStatements, type AnyStatement, expressionsOf } from './traverse.js';

export * from './traverse.js';

export type Named = Variable | ArrayVariable;

export function typeOf(it: Expression): ScalarType {
  if ('type' in it) return it.type;
  if (it.kind === 'element') return it.array.type;
  if (it.kind === 'threads') return 'index';
  if (it.kind === 'math') return typeOf(it.operands[0]);
  return typeOf(it.kind === 'binary' ? it.right : it.kind === 'select' ? it.no : it.key);
}

export const isReal = (type: ScalarType): boolean => type === 'f64' || type === 'f32';

export const isLiteral = (expression: Expression, value: number): boolean =>
  expression.kind === 'literal' && expression.value === value;

/** The variables in expressions, and the arrays that they index. */
export function namedIn(expressions: readonly Expression[]): Set<Named> {
  const named = new Set<Named>();
  for (const expression of expressions)
    for (const part of allExpressions(expression))
      if (part.kind === 'variable') named.add(part);
      else if (part.kind === 'element') named.add(part.array);
  return named;
}

export const usedBy = (body: readonly AnyStatement[]): Set<Named> =>
  namedIn(allStatements(body).flatMap(expressionsOf));

/** Whether a block has a statement of one of these kinds, at any depth. */
export const contains = (
  body: readonly AnyStatement[],
  ...kinds: AnyStatement['kind'][]
): boolean => allStatements(body).some(({ kind }) => kinds.includes(kind));

/** Whether a block may leave the loop around it. */
export const breaksOut = (body: readonly Statement[]): boolean =>
  body.some(
    (it) => it.kind === 'break' || (it.kind === 'if' && breaksOut([...it.body, ...it.otherwise])),
  );

/** The variable that a statement declares for the rest of its block. */
export const declaredBy = (it: AnyStatement): Variable | undefined =>
  it.kind === 'let' ? it.variable : it.kind === 'atomic' ? it.old : undefined;

export const declaredVariables = (body: readonly AnyStatement[]): Variable[] =>
  allStatements(body).flatMap((it) => (it.kind === 'for' ? it.counter : (declaredBy(it) ?? [])));

export const declaredArrays = (body: readonly AnyStatement[]): ArrayVariable[] =>
  allStatements(body).flatMap((it) => (it.kind === 'scratch' ? it.array : []));

/** What a block uses and does not declare. */
export function takenBy(body: readonly Statement[]): Named[] {
  const own = new Set<Named>([...declaredVariables(body), ...declaredArrays(body)]);
  return [...usedBy(body)].filter((named) => !own.has(named));
}

/** The declarations of arrays that are no constants. */
export const scratchOf = (body: readonly AnyStatement[]): Scratch[] =>
  allStatements(body).filter((it): it is Scratch => it.kind === 'scratch' && !it.values);

/** Those of them that find no room in so many bytes, where the small ones go first. */
export function overflowOf(
  body: readonly Statement[],
  room: number,
  bytesOf: (scratch: Scratch) => number,
): Scratch[] {
  return scratchOf(body)
    .sort((a, b) => bytesOf(a) - bytesOf(b))
    .filter((scratch) => (room -= bytesOf(scratch)) < 0);
}

const targetsOf = (body: readonly AnyStatement[]): (Variable | Element)[] =>
  allStatements(body).flatMap((it) => ('target' in it ? it.target : []));

export const storesOf = (body: readonly Statement[]): Element[] =>
  targetsOf(body).filter((target) => target.kind === 'element');

/** The variables that a block assigns to, wherever they are declared. */
export const assignedBy = (body: readonly AnyStatement[]): Set<Variable> =>
  new Set(targetsOf(body).filter((target) => target.kind === 'variable'));

/** The variables from outside a block that it assigns to. */
export function assignedVariables(body: readonly Statement[]): Variable[] {
  const own = new Set(declaredVariables(body));
  return [...assignedBy(body)].filter((target) => !own.has(target));
}

/** A parallel or vector loop, and those of its kind within it that share out their passes with it. */
export function nestOf(loop: For): For[] {
  const [only] = loop.body;
  const continues =
    loop.body.length === 1 && only.kind === 'for' && only.schedule === loop.schedule;
  return continues && loop.schedule !== 'serial' ? [loop, ...nestOf(only)] : [loop];
}

/** Whether it is a vector loop with another as its whole body. */
export const holdsVectorLoop = (loop: For): boolean =>
  loop.schedule === 'vector' && nestOf(loop).length > 1;

export const usesBlas = ({ kernels, entries }: LoopProgram): boolean =>
  [...kernels, ...entries].some(({ body }) => contains(body, 'gemm'));
