// What is saturated. Every workload has a finite e-graph, so all engines must end with the same one.
import {
  identities,
  type Law,
  lists,
  logic,
  matrices,
  peano,
  ring,
  sums,
  type Theory,
} from './theories.js';

export interface Workload {
  readonly name: string;
  /** Several are independent domains, which we join with `combine`. */
  readonly theories: readonly Theory[];
  readonly terms: readonly string[];
}

export const lawsOf = ({ theories }: Workload): Law[] => theories.flatMap(({ laws }) => laws);

const symbols = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, number) => `${prefix}${number}`);

const chain = (operator: string, operands: readonly string[]): string =>
  operands.reduceRight((rest, operand) => `(${operator} ${operand} ${rest})`);

export const sumOf = (count: number, prefix = 'x'): string => chain('add', symbols(prefix, count));

const transposedChain = (count: number): string =>
  `(transpose ${chain('product', symbols('m', count))})`;

const reversal = (count: number): string =>
  `(reverse ${chain('cons', [...symbols('item', count), 'nil'])})`;

const numeral = (value: number): string =>
  `${'(successor '.repeat(value)}nought${')'.repeat(value)}`;

const negatedClauses = (clauses: number, width: number): string =>
  `(invert ${chain(
    'both',
    symbols('p', clauses).map((prefix) => chain('either', symbols(`${prefix}v`, width))),
  )})`;

/** Seeded expressions in which some leaves are 0 or 1. */
function expressions(count: number, depth: number): string[] {
  let state = 1;
  const pick = (choices: readonly string[]): string => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)];
  };
  const leaves = [...symbols('y', 12), 'zero', 'one', 'one'];
  const grow = (levels: number): string => {
    if (levels === 0) return pick(leaves);
    const operator = pick(['add', 'multiply', 'subtract', 'negate']);
    const first = grow(levels - 1);
    return operator === 'negate'
      ? `(negate ${first})`
      : `(${operator} ${first} ${grow(levels - 1)})`;
  };
  return Array.from({ length: count }, () => grow(depth));
}

export const workloads: readonly Workload[] = [
  { name: 'sum', theories: [sums], terms: [sumOf(10)] },
  {
    name: 'many-sums',
    theories: [sums],
    terms: symbols('s', 500).map((prefix) => sumOf(6, `${prefix}x`)),
  },
  { name: 'ring', theories: [ring], terms: [`(multiply ${sumOf(3, 'a')} ${sumOf(3, 'b')})`] },
  { name: 'logic', theories: [logic], terms: [negatedClauses(8, 6)] },
  { name: 'collapsing', theories: [identities], terms: expressions(2000, 7) },
  { name: 'matrix-chain', theories: [matrices], terms: [transposedChain(48)] },
  { name: 'list-reversal', theories: [lists], terms: [reversal(160)] },
  { name: 'peano', theories: [peano], terms: [`(times ${numeral(100)} ${numeral(100)})`] },
  { name: 'sum+lists', theories: [sums, lists], terms: [sumOf(8), reversal(80)] },
  {
    name: 'matrices+logic+peano',
    theories: [matrices, logic, peano],
    terms: [transposedChain(28), negatedClauses(6, 5), `(times ${numeral(20)} ${numeral(20)})`],
  },
];
