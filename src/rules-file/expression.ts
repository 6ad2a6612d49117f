// Exact arithmetic on matched numbers, for guards, computed right-hand sides and costs.

import { arithmeticOf, evaluate as fold } from '../analysis/fold.js';
import { parseRational, rational, type Rational } from '../analysis/rational.js';
import type { Comparison, Expression } from '../syntax/arithmetic.js';
import type { Line, Piece } from '../syntax/line.js';
import { NUMERAL } from '../syntax/pattern.js';

export type Values = (variable: string) => Rational | undefined;
/** Throws if the variable may not stand here. */
type Use = (variable: string, offset: number) => void;

interface Operator {
  readonly operands: readonly [least: number, most: number];
  /** `fold numbers` supplies those that have none. */
  readonly apply?: (a: Rational, b: Rational) => Rational | undefined;
}

const DEEPEST = 32;

const excess = (a: Rational, b: Rational): bigint =>
  a.numerator * b.denominator - b.numerator * a.denominator;
const modulo = (a: bigint, b: bigint): bigint => ((a % b) + b) % b;

const OPERATORS = new Map<string, Operator>([
  ['+', { operands: [2, Infinity] }],
  ['-', { operands: [1, 2] }],
  ['*', { operands: [2, Infinity] }],
  ['/', { operands: [2, 2] }],
  ['mod', { operands: [2, 2], apply: remainder }],
  ['min', { operands: [2, 2], apply: (a, b) => (excess(a, b) < 0n ? a : b) }],
  ['max', { operands: [2, 2], apply: (a, b) => (excess(a, b) > 0n ? a : b) }],
  ['abs', { operands: [1, 1], apply: (a) => (a.numerator < 0n ? fold('-', [a]) : a) }],
  ['floor', { operands: [1, 1], apply: floor }],
]);

const RELATIONS = new Map<string, (excess: bigint) => boolean>([
  ['<', (it) => it < 0n],
  ['<=', (it) => it <= 0n],
  ['=', (it) => it === 0n],
  ['!=', (it) => it !== 0n],
  ['>=', (it) => it >= 0n],
  ['>', (it) => it > 0n],
]);

const PAPER_SIGNS = new Map(Object.entries({ '≤': '<=', '≥': '>=', '≠': '!=' }));
const relationOf = (sign: string): string => PAPER_SIGNS.get(sign) ?? sign;

function floor({ numerator, denominator }: Rational): Rational | undefined {
  return rational(numerator - modulo(numerator, denominator), denominator);
}

function remainder(a: Rational, b: Rational): Rational | undefined {
  if (b.numerator === 0n) return undefined;
  const top = modulo(a.numerator * b.denominator, b.numerator * a.denominator);
  return rational(top, a.denominator * b.denominator);
}

export function readExpression(line: Line, piece: Piece, use: Use, depth = 0): Expression {
  const { text, start } = piece;
  if (text.startsWith('?')) {
    use(text.slice(1), start);
    return { variable: text.slice(1) };
  }
  if (NUMERAL.test(text)) {
    const value = parseRational(text);
    if (value) return { value };
    throw line.error('this number is too long to compute with', start);
  }
  const [head, ...operands] = line.inside(piece);
  if (!head)
    throw line.error(`expected a number, a variable or an operation, but found "${text}"`, start);
  if (depth === DEEPEST) throw line.error(`arithmetic may nest only ${DEEPEST} deep`, start);
  const operator = OPERATORS.get(arithmeticOf(head.text));
  if (!operator) {
    const known = [...OPERATORS.keys()].join(' ');
    throw line.error(`"${head.text}" cannot be computed. The operations are ${known}`, head.start);
  }
  const [least, most] = operator.operands;
  if (operands.length < least || operands.length > most) {
    const count = least === most ? least : `${least} or ${most === Infinity ? 'more' : most}`;
    const wanted = `${count} operand${most === 1 ? '' : 's'}`;
    throw line.error(`"${head.text}" takes ${wanted}, but has ${operands.length}`, head.start);
  }
  return {
    operator: arithmeticOf(head.text),
    operands: operands.map((operand) => readExpression(line, operand, use, depth + 1)),
  };
}

export const isComparison = (line: Line, piece: Piece): boolean =>
  RELATIONS.has(relationOf(line.inside(piece)[0]?.text));

export function readComparison(line: Line, piece: Piece, use: Use): Comparison {
  const [{ text, start }, ...operands] = line.inside(piece);
  if (operands.length !== 2)
    throw line.error(`"${text}" compares two numbers, but has ${operands.length}`, start);
  return {
    relation: relationOf(text),
    operands: operands.map((it) => readExpression(line, it, use)),
  };
}

/** Nothing, after a division by zero or a number that is too long. */
export function evaluate(expression: Expression, values: Values): Rational | undefined {
  if ('variable' in expression) return values(expression.variable);
  if ('value' in expression) return expression.value;
  const operands = expression.operands.map((operand) => evaluate(operand, values));
  if (!operands.every((operand) => operand !== undefined)) return undefined;
  const apply = OPERATORS.get(expression.operator)?.apply;
  return apply ? apply(operands[0], operands[1]) : fold(expression.operator, operands);
}

export function holds({ relation, operands }: Comparison, values: Values): boolean {
  const [a, b] = operands.map((operand) => evaluate(operand, values));
  return !!a && !!b && !!RELATIONS.get(relation)?.(excess(a, b));
}

export const numberIn = (attribute: unknown): Rational | undefined =>
  typeof attribute === 'object' ? undefined : parseRational(String(attribute));
