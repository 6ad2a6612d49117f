// Constructors of single nodes, for the builder and for passes that take programs apart. Index
// arithmetic is folded, so that printed code reads well.
import { typeOf } from './inspect.js';
import type {
  ArrayVariable,
  Assignment,
  Binary,
  Comparison,
  Element,
  Expression,
  For,
  Let,
  Literal,
  MathCall,
  ScalarType,
  Statement,
  Variable,
} from './program.js';

export type Index = Expression | number;

export const literal = (type: ScalarType, value: number): Literal => ({
  kind: 'literal',
  type,
  value,
});

export const index = (value: Index): Expression =>
  typeof value === 'number' ? literal('index', value) : value;

export const variable = (name: string, type: ScalarType = 'index'): Variable => ({
  kind: 'variable',
  name,
  type,
});

export const element = (array: ArrayVariable, at: Index): Element => ({
  kind: 'element',
  array,
  index: index(at),
});

export const binary = (
  operator: Binary['operator'],
  left: Expression,
  right: Expression,
): Binary => ({ kind: 'binary', operator, left, right });

const valueOf = (operand: Index): number | undefined =>
  typeof operand === 'number' ? operand : operand.kind === 'literal' ? operand.value : undefined;

const FOLDS: Record<Binary['operator'], (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => Math.trunc(a / b),
  '%': (a, b) => a % b,
  min: Math.min,
  max: Math.max,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
};

/** The right side that leaves the left as it is. */
const NEUTRAL: Record<string, number> = {
  '+': 0,
  '-': 0,
  '*': 1,
  '/': 1,
  '|': 0,
  '>>': 0,
};

/** An operation on indices. */
export function folded(operator: Binary['operator'], left: Index, right: Index): Expression {
  const a = valueOf(left);
  const b = valueOf(right);
  const neutral = NEUTRAL[operator];
  if (a !== undefined && b !== undefined) return index(FOLDS[operator](a, b));
  if (b !== undefined && b === neutral) return index(left);
  if (operator === '*' && (a === 0 || b === 0)) return index(0);
  if ((operator === '+' || operator === '*') && a === neutral) return index(right);
  return binary(operator, index(left), index(right));
}

const folding =
  (operator: Binary['operator']) =>
  (left: Index, right: Index): Expression =>
    folded(operator, left, right);

export const plus = folding('+');
export const minus = folding('-');
export const times = folding('*');
export const quotient = folding('/');
export const remainder = folding('%');
export const least = folding('min');
export const most = folding('max');

export const math = (name: MathCall['name'], ...operands: Expression[]): MathCall => ({
  kind: 'math',
  name,
  operands,
});

export const convert = (type: ScalarType, value: Expression): Expression =>
  typeOf(value) === type ? value : { kind: 'convert', type, value };

export const compare = (
  left: Index,
  operator: Comparison['operator'],
  right: Index,
): Comparison => ({ operator, left: index(left), right: index(right) });

/** With no comparison it is `yes`. */
export const select = (when: readonly Comparison[], yes: Index, no: Index): Expression =>
  when.length === 0 ? index(yes) : { kind: 'select', when, yes: index(yes), no: index(no) };

/** With no comparison it is `body`. */
export const branch = (
  when: readonly Comparison[],
  body: readonly Statement[],
  otherwise: readonly Statement[] = [],
): Statement[] => (when.length === 0 ? [...body] : [{ kind: 'if', when, body, otherwise }]);

export const declare = (declared: Variable, value: Expression): Let => ({
  kind: 'let',
  variable: declared,
  value,
});

export const assign = (
  target: Assignment['target'],
  operator: Assignment['operator'],
  value: Expression,
): Assignment => ({ kind: 'assign', target, operator, value });

export interface Range extends Partial<Pick<For, 'step' | 'schedule' | 'lanes' | 'balance'>> {
  readonly counter: Variable;
  readonly start?: Index;
  readonly end: Index;
}

/** One loop for each range, the first outermost. */
export const loops = (ranges: readonly Range[], body: readonly Statement[]): Statement[] =>
  ranges.reduceRight<Statement[]>(
    (inner, { counter, start = 0, end, step = 1, schedule = 'serial', lanes, balance }) => [
      {
        kind: 'for',
        schedule,
        counter,
        start: index(start),
        end: index(end),
        step,
        ...(lanes !== undefined && { lanes }),
        ...(balance && { balance }),
        body: inner,
      },
    ],
    [...body],
  );
