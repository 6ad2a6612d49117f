// Decides where each index is summed, numbers the indices, and folds literals into coefficients.
// What an antisymmetrizer applies to becomes an equation of its own, so that it is computed once.
import { type Formula, FUNCTIONS } from '../../../emit/distributed/formula.js';
import { type Checked, type Problem, unless } from '../../../src/statements/problems.js';
import {
  type Addend,
  type Equation,
  type Factor,
  type Index,
  isPowerOfTwo,
  type Sum,
} from '../equations.js';
import { memo } from '../memo.js';
import { LIMITS, SPLIT, TOO_MANY } from './limits.js';
import {
  type Access,
  type Assignment,
  type Bracket,
  type Call,
  freeIn,
  type Name,
  type Operand,
  type Product,
  type Reduction,
} from './tree.js';

const NO_INDICES: readonly Index[] = [];

type Value = Factor['operand'] | number;

const scalar = (coefficient: number): Sum => ({
  kind: 'sum',
  indices: [],
  addends: [{ coefficient, factors: [] }],
});

interface Scoped extends Omit<Equation, 'extents'> {
  /** Equations with the same indices, which go before it. */
  readonly terms: readonly Pick<Equation, 'name' | 'sum' | 'isExchange'>[];
}

/** Gives a name that is not `taken` to the value of a `conv`. */
export type Convolved = (access: Access, taken: Set<string>) => string;

/** @param taken The names of tensors. Those of the terms are added. */
export function scopeIndices(
  { left, right }: Assignment,
  taken: Set<string>,
  convolved?: Convolved,
): Checked<Scoped> {
  const name = left.tensor.text;
  const terms: Scoped['terms'][number][] = [];
  let depth = 0;
  /** The innermost function around what is being read. */
  let caller: string | undefined;
  const numbers = new Map<string, Index>();
  const problems: Problem[] = [];
  const complain = (message: string, { start }: Pick<Product, 'start'>): void => {
    const place = start?.place;
    problems.push({ message: place ? message : `in ${name}: ${message}`, place });
  };

  const numberOf = ({ text }: Name): Index => memo(numbers, text, () => numbers.size);

  function indicesIn(operand: Operand): Index[] {
    if (operand.kind === 'access') return operand.indices.map(numberOf);
    return [...new Set(freeIn(operand).map(numberOf))];
  }

  function toSum({ products }: Bracket, indices: readonly Index[]): Sum {
    if (products.length > LIMITS.addendsInSum) {
      complain(TOO_MANY.addends, products[LIMITS.addendsInSum]);
    }
    const addends = problems.length > 0 ? [] : products.flatMap((each) => toAddends(each, indices));
    return { kind: 'sum', indices, addends };
  }

  function toAddends(product: Product, kept: readonly Index[]): Addend[] {
    const { factors } = product;
    const at = factors.findIndex(({ operand }) => operand.kind === 'antisymmetrizer');
    if (at < 0) return [toAddend(product, kept)];
    const [before, rest] = [factors.slice(0, at), factors.slice(at + 1)];
    const indicesOf = (part: Product['factors']): Index[] => [
      ...new Set(part.flatMap(({ operand }) => indicesIn(operand))),
    ];
    const outside = [...kept, ...indicesOf(before)];
    const [exchanged, inside] = [indicesOf([factors[at]]), indicesOf(rest)];
    const names = freeIn(factors[at].operand);
    const stray = names.find((it) => ![...outside, ...inside].includes(numberOf(it)));
    const mistake =
      (depth >= LIMITS.nesting && `P is repeated more than ${LIMITS.nesting} times. ${SPLIT}`) ||
      ((factors[at].divides || rest.length === 0 || rest[0].divides) &&
        'P must multiply what it applies to, as in P(i,j) * X[i,j]') ||
      (exchanged.length < names.length && 'the indices of P must differ') ||
      (stray && `P exchanges ${stray.text}, but its addend has no such index`);
    if (mistake) return (complain(mistake, product), []);

    const indices = inside.filter((index) => outside.includes(index) || exchanged.includes(index));
    depth++;
    const addends = toAddends({ ...product, negated: false, factors: rest }, indices);
    depth--;
    let term = `${name}_term`;
    for (let n = terms.length + 1; taken.has(term); n++) term = `${name}_term${n}`;
    taken.add(term);
    terms.push({
      name: term,
      sum: { kind: 'sum', indices, addends },
      isExchange: addends.length > 1,
    });

    const [first] = exchanged;
    const images = (coefficient: number): Addend[] =>
      exchanged.map((other) => {
        const swapped = indices.map((it) => (it === first ? other : it === other ? first : it));
        const operand = { kind: 'reference', name: term, indices: swapped } as const;
        return {
          coefficient: other === first ? coefficient : -coefficient,
          factors: [{ operand, divides: false }],
        };
      });
    const needed = [...new Set([...indices, ...exchanged])].filter((it) => outside.includes(it));
    const head = toAddend({ ...product, factors: before }, [...kept, ...needed]);
    if (head.factors.length === 0 && isPowerOfTwo(head.coefficient))
      return images(head.coefficient);
    const operand = { kind: 'sum', indices: needed, addends: images(1) } as const;
    return [{ ...head, factors: [...head.factors, { operand, divides: false }] }];
  }

  function toAddend(product: Product, kept: readonly Index[]): Addend {
    if (product.factors.length > LIMITS.factorsInProduct) {
      complain(TOO_MANY.factors, product);
      return { coefficient: 1, factors: [] };
    }
    const mentioned = product.factors.map(({ operand }) => indicesIn(operand));
    const neededOutside = (position: number): Index[] =>
      mentioned[position].filter(
        (index) =>
          kept.includes(index) ||
          mentioned.some((other, at) => at !== position && other.includes(index)),
      );

    let coefficient = product.negated ? -1 : 1;
    let dividesByZero = false;
    const factors: Factor[] = [];
    product.factors.forEach(({ operand, divides }, position) => {
      const value = toValue(
        operand,
        caller || operand.kind !== 'access' ? neededOutside(position) : [],
      );
      if (typeof value !== 'number') factors.push({ operand: value, divides });
      else if (!divides) coefficient *= value;
      else if (value === 0) dividesByZero = true;
      else if (!Number.isFinite(value)) coefficient = NaN;
      else if (factors.length === 0 || isPowerOfTwo(value)) coefficient /= value;
      // The reciprocal of any other number is rounded, so 3 / 10 would not be 0.3.
      else factors.push({ operand: scalar(value), divides });
    });

    if (dividesByZero) {
      complain('this product divides by zero', product);
    } else if (!Number.isFinite(coefficient) && problems.length === 0) {
      complain('the numbers in this product do not fit in double precision', product);
    }
    return { coefficient, factors: factors.slice() };
  }

  function toValue(operand: Operand, needed: readonly Index[]): Value {
    if (operand.kind === 'literal') return operand.value;
    if (operand.kind === 'access') {
      const stray = caller && operand.indices.find((it) => !needed.includes(numberOf(it)));
      if (stray) complain(ambiguity(stray.text, caller), { start: stray });
      const indices = operand.indices.length > 0 ? operand.indices.map(numberOf) : NO_INDICES;
      const read = operand.filter && convolved?.(operand, taken);
      return { kind: 'reference', name: read ?? operand.tensor.text, indices };
    }
    if (operand.kind === 'call') return called(operand, needed);
    if (operand.kind === 'reduction') return reduced(operand, needed);
    if (operand.kind === 'antisymmetrizer')
      return (complain('P cannot stand in a power', { start: operand.indices[0] }), 1);
    const sum = toSum(operand, needed);
    if (sum.addends.length === 0 || sum.addends.some(({ factors }) => factors.length > 0)) {
      return sum;
    }
    return sum.addends.reduce((total, { coefficient }) => total + coefficient, 0);
  }

  /** An operand of a function, in which an index is summed only if two factors share it. */
  function argument(name: string, operand: Operand, needed: readonly Index[]): Value {
    const outer = caller;
    caller = name;
    const value = toValue(
      operand,
      indicesIn(operand).filter((it) => needed.includes(it)),
    );
    caller = outer;
    return value;
  }

  function called({ name, operands: given }: Call, needed: readonly Index[]): Value {
    // x[i] ^ 2 is summed as x[i] * x[i] is.
    const bare = caller
      ? []
      : given.flatMap((it) => (it.kind === 'access' && name === 'pow' ? indicesIn(it) : []));
    const values = given.map((it) =>
      argument(name === 'pow' ? 'the power' : name, it, [...needed, ...bare]),
    );
    const own: (...numbers: number[]) => number = FUNCTIONS[name];
    if (values.every((it) => typeof it === 'number')) return own(...values);
    const operands = values.filter((it) => typeof it !== 'number');
    const to = values.map((it): Formula =>
      typeof it === 'number' ? { constant: it } : { operand: operands.indexOf(it) },
    );
    const indices = [...new Set(operands.flatMap((it) => it.indices))];
    return { kind: 'application', indices, formula: { apply: name, to }, operands };
  }

  function reduced({ name, over, body }: Reduction, needed: readonly Index[]): Value {
    const [own, inside] = [over.map(numberOf), indicesIn(body)];
    over.forEach((start, at) => {
      const mistake =
        own.indexOf(own[at]) < at
          ? `names ${start.text} twice`
          : !inside.includes(own[at]) && `is over ${start.text}, but nothing in it has that index`;
      if (mistake) complain(`this ${name} ${mistake}`, { start });
    });
    const value = argument(name, body, [...needed, ...own]);
    if (typeof value === 'number') return value;
    const indices = value.indices.filter((index) => !own.includes(index));
    if (name !== 'sum')
      return {
        kind: 'application',
        indices,
        formula: { operand: 0 },
        operands: [value],
        extreme: name,
      };
    const isProduct = value.kind === 'sum' && value.addends.length === 1;
    const whole = [{ coefficient: 1, factors: [{ operand: value, divides: false }] }];
    return { kind: 'sum', indices, addends: isProduct ? value.addends : whole };
  }

  const sum = toSum(right, left.indices.map(numberOf));
  return unless(problems, () => ({ name, sum, terms, indexNames: [...numbers.keys()] }));
}

const ambiguity = (index: string, caller = ''): string =>
  `nothing outside ${caller} needs the index ${index}, so it could be summed inside or outside. Write sum(${index}: ...) where the sum belongs.`;
