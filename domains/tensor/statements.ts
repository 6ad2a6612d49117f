// A kernel as a formula, and as an equation in the user's names.
import { type Formula, type Notation, printFormula } from '../../emit/distributed/formula.js';
import type { Refolding } from '../../emit/distributed/packing.js';
import type { FoldedPair } from '../../emit/distributed/program.js';
import { upTo } from './distribution.js';
import type { Arithmetic, Monomial } from './values.js';

const leaves: Formula[] = [];
export const leaf = (operand: number): Formula => (leaves[operand] ??= { operand });

/** @param operand What stands for each. */
export function formulaOf(
  monomials: readonly Monomial[],
  start?: Formula,
  operand = leaf,
): Formula {
  function productOf({ coefficient, factors }: Monomial): Formula {
    const isBare = coefficient === 1 && factors.length > 0 && !factors[0].divides;
    let product = isBare ? operand(factors[0].operand) : { constant: coefficient };
    for (const factor of factors.slice(isBare ? 1 : 0))
      product = {
        operator: factor.divides ? '/' : '*',
        left: product,
        right: operand(factor.operand),
      };
    return product;
  }
  let sum = start ?? productOf(monomials[0]);
  for (const { coefficient, factors } of monomials.slice(start ? 0 : 1)) {
    const right = productOf({ coefficient: Math.abs(coefficient), factors });
    sum = { operator: coefficient < 0 ? '-' : '+', left: sum, right };
  }
  return sum;
}

export const indexed = (name: string, indices: readonly string[]): string =>
  indices.length === 0 ? name : `${name}[${indices.join(',')}]`;

/** A contraction, a repacking or an element-wise step as an equation between named tensors. */
export function formatKernel(
  kernel: Pick<
    Arithmetic,
    'monomials' | 'formula' | 'extreme' | 'indexNames' | 'operands' | 'order' | 'refolding'
  >,
  target: string,
  sources: readonly string[],
  inPlace: boolean,
): string {
  const { formula, extreme, indexNames, operands, order, refolding } = kernel;
  const sign = inPlace ? '+=' : '=';
  if (refolding) return `${target} ${sign} ${sources[0]}, ${formatRefolding(refolding)}`;
  const written = (name: string, indices: readonly number[]): string =>
    indexed(
      name,
      indices.map((index) => indexNames[index]),
    );
  const notation: Notation = {
    constant: String,
    operand: (at) => written(sources[at], operands[at].indices),
    pass: (depth) => `pass${depth + 1}`,
    call: ({ apply, to }, part) =>
      apply === 'pow'
        ? `(${to.map((it) => part(it, true)).join(' ^ ')})`
        : `${apply}(${to.map((it) => part(it)).join(', ')})`,
  };
  const text = printFormula(formula ?? formulaOf(kernel.monomials), notation);
  const over = formula ? indexNames.slice(order).join(', ') : '';
  return `${written(target, upTo(order))} ${sign} ${over ? `${extreme ?? 'sum'}(${over}: ${text})` : text}`;
}

/** As in `packed in (0,1)+ and (2,3)+ folded`. */
function formatRefolding({ from, to }: Refolding): string {
  const pair = ({ modes, sign, folds, halves }: FoldedPair): string =>
    `(${modes.join(',')})${sign > 0 ? '+' : '-'}${folds ? ' folded' : ''}${halves ? ' with half its diagonal' : ''}`;
  const part = (verb: string, pairs: readonly FoldedPair[]): string[] =>
    pairs.length > 0 ? [`${verb} in ${pairs.map(pair).join(' and ')}`] : [];
  return [...part('unpacked', from), ...part('packed', to)].join(', ');
}
