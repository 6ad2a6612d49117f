// Computes scalar terms in JavaScript, from the arguments of one call.
import type { KernelData } from '../../../emit/kernel.js';
import { arithmeticOf, below, type Term, valueOf } from './terms.js';

export interface Given {
  readonly numbers: readonly number[];
  readonly arrays: readonly KernelData[];
}

/** It runs in every call, so all that can be decided from the terms is decided beforehand. */
export function scalarProgram(roots: readonly Term[]): (given: Given) => number[] {
  const terms = below(roots);
  const places = new Map(terms.map((term, at) => [term, at]));
  const placeOf = (term: Term): number => places.get(term) as number;
  const values = new Float64Array(terms.length);
  const steps = terms.map(({ head, operands }): ((given: Given) => number) => {
    const from = operands.map(placeOf);
    if (head.op === 'constant') return () => head.value;
    if (head.op === 'argument') return ({ numbers }) => numbers[head.number];
    if (head.op === 'lookup') return ({ arrays }) => arrays[head.array][values[from[0]]] ?? NaN;
    const compute = arithmeticOf(head);
    if (!compute) throw new Error(`${head.op} is no scalar`);
    return () => compute(...from.map((at) => values[at]));
  });
  const results = roots.map(placeOf);
  return (given) => {
    for (let at = 0; at < steps.length; at++) values[at] = steps[at](given);
    return results.map((at) => values[at]);
  };
}

/** The value of a term if those of some leaves settle it, whatever the others are. */
export function settle(root: Term, leaf: (term: Term) => number | undefined): number | undefined {
  const values = new Map<Term, number | undefined>();
  for (const term of below([root])) {
    const operands = term.operands.map((operand) => values.get(operand));
    const [a, b, x, y] = operands;
    let value: number | undefined;
    if (operands.length === 0) value = valueOf(term) ?? leaf(term);
    else if (term.head.op === 'select' && (a === undefined || b === undefined))
      value = Object.is(x, y) ? x : undefined;
    else if (term.head.op === 'select')
      value = arithmeticOf(term.head)?.(a ?? 0, b ?? 0, 1, 0) ? x : y;
    else if (operands.every((operand) => operand !== undefined))
      value = arithmeticOf(term.head)?.(...operands);
    values.set(term, value);
  }
  return values.get(root);
}
