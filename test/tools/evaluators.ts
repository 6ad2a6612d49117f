// Meanings for the rule sets of these tests.
import { defineDomain, rewrite, type DomainDefinition, type Evaluator } from 'eggwright';

const OPERATIONS: Record<string, (...operands: number[]) => number> = {
  '+': (...terms) => terms.reduce((sum, each) => sum + each, 0),
  '*': (...factors) => factors.reduce((product, each) => product * each, 1),
  '-': (a, b) => a - b,
  '/': (a, b) => (b === 0 ? NaN : a / b),
};

const numeral = (attribute: unknown) => {
  const [top, bottom = 1] = String(attribute).split('/').map(Number);
  return top / bottom;
};
const isClose = (a: number, b: number) => Math.abs(a - b) <= 1e-9 * (1 + Math.abs(a));

/** Symbols are small integers, so they are often zero. A division by zero is NaN. */
export const arithmetic: Evaluator<number> = {
  evaluate({ component, attribute, inputs }, random) {
    if (component === 'number') return numeral(attribute);
    if (inputs.length === 0 && !OPERATIONS[component]) return Math.floor(7 * random(component)) - 3;
    return OPERATIONS[component]?.(...inputs);
  },
  agree: (a, b) => Object.is(a, b) || isClose(a, b),
};

/** Each rule is `name: left => right`. */
export const rulesOf = <Data = undefined>(...lines: string[]) =>
  lines.map((line) => {
    const [name, left, right] = line.split(/: | => /);
    return rewrite<Data>(name, left, right);
  });

export const openDomain = <Data = undefined>(
  rules: DomainDefinition<Data>['rules'],
  rest: Partial<DomainDefinition<Data>> = {},
) =>
  defineDomain<Data>({ otherComponents: { cost: () => 1 }, evaluator: arithmetic, rules, ...rest });

export const booleans: Evaluator<boolean> = {
  evaluate({ component, inputs: [a, b] }, random) {
    if (component === 'number') return undefined;
    const table = { true: true, false: false, not: !a, and: a && b, or: a || b };
    return { ...table, implies: !a || b, iff: a === b }[component] ?? random(component) < 0.5;
  },
};

interface Dual {
  readonly value: number;
  /** The derivative by a symbol. A derivative has none of its own. */
  readonly slope?: (symbol: string) => number;
  readonly symbol?: string;
}

/** A value, and its derivative by each operand. */
const SMOOTH: Record<string, (a: number, b: number) => number[]> = {
  '+': (a, b) => [a + b, 1, 1],
  '-': (a, b) => [a - b, 1, -1],
  '*': (a, b) => [a * b, b, a],
  '/': (a, b) => [a / b, 1 / b, -a / b ** 2],
  pow: (a, b) => [a ** b, b * a ** (b - 1), a ** b * Math.log(a)],
  exp: (a) => [Math.exp(a), Math.exp(a)],
  ln: (a) => [Math.log(a), 1 / a],
  sin: (a) => [Math.sin(a), Math.cos(a)],
  cos: (a) => [Math.cos(a), -Math.sin(a)],
};

/** Real numbers with forward differentiation. Where a side is undefined or huge, nothing is asked. */
export const calculus: Evaluator<Dual> = {
  evaluate({ component, attribute, inputs }, random) {
    const moderate = (dual: Dual) => (Math.abs(dual.value) < 1e4 ? dual : undefined);
    if (component === 'number') return { value: numeral(attribute), slope: () => 0 };
    if (inputs.length === 0) {
      const value = 4 * random(component) - 2;
      return { value, slope: (by) => Number(by === component), symbol: component };
    }
    if (component === 'd') {
      const [{ symbol }, { slope }] = inputs;
      return symbol && slope ? moderate({ value: slope(symbol) }) : undefined;
    }
    const [value, ...partials] = SMOOTH[component](inputs[0].value, inputs[1]?.value);
    const slope = (by: string) =>
      inputs.reduce((sum, input, at) => {
        const inner = input.slope!(by);
        return inner === 0 ? sum : sum + partials[at] * inner;
      }, 0);
    return moderate({ value, slope: inputs.every((input) => input.slope) ? slope : undefined });
  },
  agree: (a, b) => isClose(a.value, b.value),
  format: ({ value }) => String(value),
};
