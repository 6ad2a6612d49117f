// The pure operations on numbers that a function may use, each as JavaScript itself computes it.

export type Operator = (...operands: number[]) => number | boolean;

const mathematics = Object.getOwnPropertyNames(Math).map((name): [string, unknown] => [
  `Math.${name}`,
  Reflect.get(Math, name),
]);

const looselyEqual = (a: unknown, b: unknown): boolean => a == b;

/** These also take strings, `null` and `undefined`. */
export const EQUALITIES: ReadonlySet<string> = new Set(['==', '!=', '===', '!==']);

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
    '==': (a, b) => looselyEqual(a, b),
    '!=': (a, b) => !looselyEqual(a, b),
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
