// Numbers the values that the builder is given, so that each is computed once, and declares each in
// the outermost block that has its operands, so that invariants leave their loops.
import {
  append,
  type Block,
  fill,
  openBlock,
  record,
} from '../../../emit/loops/builder/recording.js';
import { type ArrayType, type ArrayView, code, type Value } from '../../../emit/loops/index.js';
import { mapOperands, operandsOf } from '../../../emit/loops/inspect.js';
import type { Expression } from '../../../emit/loops/program.js';
import { tidy } from './tidy.js';

interface Numbering {
  readonly root: Block;
  readonly numbers: Map<object, number>;
  /** By the number of their block, and their key. */
  readonly values: Map<string, Value>;
  readonly constants: Map<string, ArrayView>;
  readonly kept: Set<Expression>;
}

/** Like the builder's open block, it lasts for one synchronous body. */
let numbering: Numbering | undefined;

const current = (): Numbering => numbering as Numbering;

/**
 * Runs a body in which values may be numbered. None leaves it, and those that are unused are dropped.
 * @param joins Whether a value that is used once is written where it is used.
 */
export function numbered(joins: boolean, body: () => void): void {
  const kept = new Set<Expression>();
  const statements = record(() => {
    const root = openBlock();
    numbering = { root, numbers: new Map(), values: new Map(), constants: new Map(), kept };
    body();
  });
  numbering = undefined;
  tidy(statements, (declared) => joins && !kept.has(declared)).forEach(append);
}

function numberOf(thing: object): number {
  const { numbers } = current();
  const number = numbers.get(thing) ?? numbers.size;
  numbers.set(thing, number);
  return number;
}

/** Equal for expressions that are written alike. */
export function keyOf(expression: Expression): string {
  if (expression.kind === 'variable') return `v${numberOf(expression)}`;
  if (expression.kind === 'literal')
    return `${expression.type}:${Object.is(expression.value, -0) ? '-0' : expression.value}`;
  const shell = mapOperands(expression, () => ({ kind: 'threads' }));
  const head = JSON.stringify(shell, (field, value: object) =>
    field === 'array' || field === 'table' ? numberOf(value) : value,
  );
  const operands = operandsOf(expression).map(keyOf);
  const commutes = expression.kind === 'binary' && '+*'.includes(expression.operator);
  return `${head}(${String(commutes ? operands.sort() : operands)})`;
}

function homeOf(expression: Expression): Block {
  const { root } = current();
  if (expression.kind === 'variable') return root.homes.get(expression) ?? root;
  return operandsOf(expression)
    .map(homeOf)
    .reduce((deepest, home) => (home.depth > deepest.depth ? home : deepest), root);
}

/** A literal or a variable with a value that is safe to evaluate anywhere. */
export const bind = (value: Value, name?: string): Value =>
  hold(value, name, homeOf(value.expression));

/** The same for a load, which must stay under its guards. Nothing may store there in this block. */
export function hold(value: Value, name = 't', block = openBlock()): Value {
  const { expression } = value;
  if (expression.kind === 'literal' || expression.kind === 'variable') return value;
  const { values } = current();
  const key = `${numberOf(block)} ${keyOf(expression)}`;
  if (!values.has(key)) fill(block, () => values.set(key, code.let(name, value)));
  return values.get(key) ?? value;
}

/** Keeps a variable in the finished code even if it is used only once. */
export function keep<Kept extends Value>(value: Kept): Kept {
  current().kept.add(value.expression);
  return value;
}

export function constant(name: string, type: ArrayType, values: readonly number[]): ArrayView {
  const { root, constants } = current();
  const key = `${type} ${String(values)}`;
  if (!constants.has(key)) fill(root, () => constants.set(key, code.scratch(name, type, values)));
  return constants.get(key) as ArrayView;
}
