// Arithmetic on one element of each of some tensors.

export type Operator = '+' | '-' | '*' | '/';

/** What each function gives. `finite` puts 0 in the place of an infinity, and lets a NaN pass. */
export const FUNCTIONS = {
  exp: Math.exp,
  log: Math.log,
  sqrt: Math.sqrt,
  abs: Math.abs,
  tanh: Math.tanh,
  max: Math.max,
  min: Math.min,
  pow: Math.pow,
  finite: (x: number): number => (Math.abs(x) === Infinity ? 0 : x),
} as const;

export type FunctionName = keyof typeof FUNCTIONS;

/** A reduction other than a sum. Like the function of that name, it lets a NaN win. */
export type Extreme = 'max' | 'min';

export const IDENTITIES: Readonly<Record<Extreme, number>> = { max: -Infinity, min: Infinity };

/** A number in `operand` counts into the operands of a step. */
export type Formula<Leaf = { readonly operand: number }> =
  | { readonly constant: number }
  /** The number of the pass of a loop around the step. The outermost loop is 0. */
  | { readonly pass: number }
  | Leaf
  | { readonly operator: Operator; readonly left: Formula<Leaf>; readonly right: Formula<Leaf> }
  | { readonly apply: FunctionName; readonly to: readonly Formula<Leaf>[] };

export const partsOf = <Leaf extends object>(formula: Formula<Leaf>): readonly Formula<Leaf>[] =>
  'operator' in formula ? [formula.left, formula.right] : 'apply' in formula ? formula.to : [];

/** The formula and all that it is made of, from left to right. */
export function nodesOf<Leaf extends object>(
  formula: Formula<Leaf>,
  found: Formula<Leaf>[] = [],
): Formula<Leaf>[] {
  found.push(formula);
  for (const part of partsOf(formula)) nodesOf(part, found);
  return found;
}

/** With another formula in the place of each leaf. */
export function substituted<Leaf extends object, Other extends object>(
  formula: Formula<Leaf>,
  replace: (leaf: Leaf) => Formula<Other>,
): Formula<Other> {
  const again = (part: Formula<Leaf>): Formula<Other> => substituted(part, replace);
  if ('constant' in formula || 'pass' in formula) return formula;
  if ('apply' in formula) return { apply: formula.apply, to: formula.to.map(again) };
  if (!('operator' in formula)) return replace(formula);
  return { operator: formula.operator, left: again(formula.left), right: again(formula.right) };
}

/** Up to this whole exponent, a power is a product, which runs in lanes. */
const HIGHEST_PRODUCT = 8;

/** The number of equal factors, if the formula is a power that is computed as their product. */
export function factorsOfPower(formula: Formula<object>): number | undefined {
  const exponent = 'apply' in formula && formula.apply === 'pow' ? formula.to[1] : {};
  const count = 'constant' in exponent ? exponent.constant : NaN;
  return Number.isInteger(count) && count >= 2 && count <= HIGHEST_PRODUCT ? count : undefined;
}

/** How many additions or multiplications each takes as long as, in a vector loop. */
const WEIGHTS: Partial<Record<FunctionName, number>> = {
  exp: 8,
  log: 12,
  tanh: 12,
  sqrt: 4,
  pow: 200,
};

/** A part that stands in it twice counts once. @param weighed Whether a function counts for the time that it takes, and not as one. */
export const operationsIn = <Leaf extends object>(
  formula: Formula<Leaf>,
  weighed = false,
): number =>
  [...new Set(nodesOf(formula))].reduce<number>((count, node) => {
    if (!('apply' in node)) return count + Number('operator' in node);
    const factors = factorsOfPower(node);
    return count + (factors ? factors - 1 : (weighed && WEIGHTS[node.apply]) || 1);
  }, 0);

export interface Notation {
  constant(value: number): string;
  operand(position: number): string;
  pass(depth: number): string;
  /** Text that needs no brackets around it. `part` prints an operand, with brackets if asked. */
  call(
    call: Extract<Formula, { apply: FunctionName }>,
    part: (formula: Formula, isBracketed?: boolean) => string,
  ): string;
}

const PRECEDENCE = { '+': 1, '-': 1, '*': 2, '/': 2 } as const;

/** Brackets keep the order of evaluation, since floating point is not associative. */
export function printFormula(formula: Formula, notation: Notation, context = 0): string {
  if ('constant' in formula) return notation.constant(formula.constant);
  if ('operand' in formula) return notation.operand(formula.operand);
  if ('pass' in formula) return notation.pass(formula.pass);
  if ('apply' in formula)
    return notation.call(formula, (part, tight) => printFormula(part, notation, tight ? 3 : 0));
  const { operator, left, right } = formula;
  const level = PRECEDENCE[operator];
  const text = `${printFormula(left, notation, level)} ${operator} ${printFormula(right, notation, level + 1)}`;
  return level < context ? `(${text})` : text;
}
