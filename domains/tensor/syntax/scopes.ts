// Decides where each index is summed, numbers the indices, and folds literals into coefficients.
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
  accessesIn,
  type Assignment,
  type Bracket,
  type Name,
  type Operand,
  type Product,
} from './tree.js';

const NO_INDICES: readonly Index[] = [];

const scalar = (coefficient: number): Sum => ({
  kind: 'sum',
  indices: [],
  addends: [{ coefficient, factors: [] }],
});

export function scopeIndices({ left, right }: Assignment): Checked<Omit<Equation, 'extents'>> {
  const name = left.tensor.text;
  const numbers = new Map<string, Index>();
  const problems: Problem[] = [];
  const complain = (message: string, { start }: Product): void => {
    const place = start?.place;
    problems.push({ message: place ? message : `in ${name}: ${message}`, place });
  };

  const numberOf = ({ text }: Name): Index => memo(numbers, text, () => numbers.size);

  function indicesIn(operand: Operand): Index[] {
    if (operand.kind === 'access') return operand.indices.map(numberOf);
    return [...new Set(accessesIn(operand).flatMap(({ indices }) => indices.map(numberOf)))];
  }

  function toSum({ products }: Bracket, indices: readonly Index[]): Sum {
    if (products.length > LIMITS.addendsInSum) {
      complain(TOO_MANY.addends, products[LIMITS.addendsInSum]);
    }
    const addends = problems.length > 0 ? [] : products.map((each) => toAddend(each, indices));
    return { kind: 'sum', indices, addends };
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
      const value = toValue(operand, operand.kind === 'bracket' ? neededOutside(position) : []);
      if (typeof value !== 'number') factors.push({ operand: value, divides });
      else if (!divides) coefficient *= value;
      else if (value === 0) dividesByZero = true;
      else if (!Number.isFinite(value)) coefficient = NaN;
      else if (factors.length === 0 || isPowerOfTwo(value)) coefficient /= value;
      // The reciprocal of any other number is rounded, so 3 / 10 would not be 0.3.
      else factors.push({ operand: scalar(value), divides });
    });

    const size =
      numbers.size <= LIMITS.indicesInProduct
        ? 0
        : new Set([...kept, ...factors.flatMap(({ operand }) => operand.indices)]).size;
    if (size > LIMITS.indicesInProduct) {
      complain(
        `this product has ${size} indices, and the limit is ${LIMITS.indicesInProduct}. ${SPLIT}`,
        product,
      );
    } else if (dividesByZero) {
      complain('this product divides by zero', product);
    } else if (!Number.isFinite(coefficient) && problems.length === 0) {
      complain('the numbers in this product do not fit in double precision', product);
    }
    return { coefficient, factors: factors.slice() };
  }

  function toValue(operand: Operand, neededOutside: readonly Index[]): Factor['operand'] | number {
    if (operand.kind === 'literal') return operand.value;
    if (operand.kind === 'access') {
      const indices = operand.indices.length > 0 ? operand.indices.map(numberOf) : NO_INDICES;
      return { kind: 'reference', name: operand.tensor.text, indices };
    }
    const sum = toSum(operand, neededOutside);
    if (sum.addends.length === 0 || sum.addends.some(({ factors }) => factors.length > 0)) {
      return sum;
    }
    return sum.addends.reduce((total, { coefficient }) => total + coefficient, 0);
  }

  const sum = toSum(right, left.indices.map(numberOf));
  return unless(problems, () => ({ name, sum, indexNames: [...numbers.keys()] }));
}
