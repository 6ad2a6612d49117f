// The pure operations on numbers that a function may use, each as JavaScript itself computes it.
import type { Comparison } from '../loops/program.js';

export type Operator = (...operands: number[]) => number | boolean;

const mathematics = Object.getOwnPropertyNames(Math).map((name): [string, unknown] => [
  `Math.${name}`,
  Reflect.get(Math, name),
]);

/** These also take strings, `null` and `undefined`. */
export const EQUALITIES: ReadonlySet<string> = new Set(['==', '!=', '===', '!==']);

type Relation<Side> = readonly [left: Side, operator: Comparison['operator'], right: Side];

/** A comparison in the four that programs have. Nothing for any other operator. */
export function relationOf<Side>(operator: string, a: Side, b: Side): Relation<Side> | undefined {
  if (operator === '<' || operator === '<=') return [a, operator, b];
  if (operator === '>' || operator === '>=') return [b, operator === '>' ? '<' : '<=', a];
  return EQUALITIES.has(operator) ? [a, operator.startsWith('!') ? '!=' : '==', b] : undefined;
}

export const CONSTANTS: ReadonlyMap<string, number> = new Map([
  ...mathematics.filter((entry): entry is [string, number] => typeof entry[1] === 'number'),
  ['Infinity', Infinity],
  ['NaN', NaN],
  ['Number.EPSILON', Number.EPSILON],
  ['Number.MAX_VALUE', Number.MAX_VALUE],
  ['Number.NaN', NaN],
  ['Number.NEGATIVE_INFINITY', -Infinity],
  ['Number.POSITIVE_INFINITY', Infinity],
]);

export const OPERATORS: ReadonlyMap<string, Operator> = new Map([
  ...mathematics.filter(
    (entry): entry is [string, Operator] =>
      typeof entry[1] === 'function' && entry[0] !== 'Math.random',
  ),
  ...Object.entries<Operator>({
    isFinite,
    isNaN,
    'Number.isFinite': Number.isFinite,
    'Number.isNaN': Number.isNaN,
    'unary +': (a) => +a,
    'unary -': (a) => -a,
    'unary ~': (a) => ~a,
    '+': (a, b) => a + b,
    '-': (a, b) => a - b,
    '*': (a, b) => a * b,
    '/': (a, b) => a / b,
    '%': (a, b) => a % b,
    '**': (a, b) => a ** b,
    '<': (a, b) => a < b,
    '<=': (a, b) => a <= b,
    '>': (a, b) => a > b,
    '>=': (a, b) => a >= b,
    '==': (a, b) => a == b,
    '!=': (a, b) => a != b,
    '===': (a, b) => a === b,
    '!==': (a, b) => a !== b,
    '&': (a, b) => a & b,
    '|': (a, b) => a | b,
    '^': (a, b) => a ^ b,
    '<<': (a, b) => a << b,
    '>>': (a, b) => a >> b,
    '>>>': (a, b) => a >>> b,
  }),
]);
