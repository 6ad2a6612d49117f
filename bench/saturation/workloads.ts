// What is run. Each workload saturates, or stops after a fixed number of iterations, in each of which
// every match in the e-graph of the one before is applied. So all engines must end with the same e-graph.
import { exercises, math, microbenchmark } from './calculus.js';
import { doubledStep, fibonacci, lambda } from './lambda.js';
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
  triangles,
} from './theories.js';

export interface Workload {
  readonly name: string;
  /** Several are independent domains, which we join with `combine`. */
  readonly theories: readonly Theory[];
  readonly terms: readonly string[];
  /** Without it, the workload saturates. */
  readonly iterations?: number;
  /** For a run of milliseconds: how often each engine does it in one process, the first time included. */
  readonly runs?: number;
}

export const lawsOf = ({ theories }: Workload): Law[] => theories.flatMap(({ laws }) => laws);

export const analysisOf = ({ theories }: Workload): Theory['analysis'] => theories[0].analysis;

const symbols = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, number) => `${prefix}${number}`);

export const chain = (operator: string, operands: readonly string[]): string =>
  operands.reduceRight((rest, operand) => `(${operator} ${operand} ${rest})`);

export const sumOf = (count: number, prefix = 'x'): string => chain('+', symbols(prefix, count));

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

/** Gives numbers from 0 up to 1, the same ones every time. */
function seeded(): () => number {
  let state = 1;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** Arcs with their ends near vertex 0 far more often, so paths of two outnumber arcs and triangles. */
function skewedGraph(vertices: number, arcs: number): string[] {
  const random = seeded();
  const vertex = (): string => `v${Math.floor(vertices * random() ** 5)}`;
  return Array.from({ length: arcs }, () => `(arc ${vertex()} ${vertex()})`);
}

/** Seeded expressions in which some leaves are 0 or 1. */
function expressions(count: number, depth: number): string[] {
  const random = seeded();
  const pick = (choices: readonly string[]): string =>
    choices[Math.floor(random() * choices.length)];
  const leaves = [...symbols('y', 12), 'zero', 'one', 'one'];
  const grow = (levels: number): string => {
    if (levels === 0) return pick(leaves);
    const operator = pick(['+', '*', '-', 'negate']);
    const first = grow(levels - 1);
    return operator === 'negate'
      ? `(negate ${first})`
      : `(${operator} ${first} ${grow(levels - 1)})`;
  };
  return Array.from({ length: count }, () => grow(depth));
}

/** Each copy has leaves of its own, but for numerals. */
const copies = (count: number, termsOf: (copy: number) => readonly string[]): string[] =>
  Array.from({ length: count }, (_, copy) =>
    termsOf(copy).map((text) => text.replace(/ [a-z]+/g, (leaf) => `${leaf}${copy}`)),
  ).flat();

/** egglog has no negation, so its `maybe-nonzero` compares with the class of 0, which must exist. */
const withZero = (terms: readonly string[]): string[] => [...terms, '0'];

export const workloads: readonly Workload[] = [
  { name: 'sum', theories: [sums], terms: [sumOf(10)] },
  {
    name: 'many-sums',
    theories: [sums],
    terms: symbols('s', 500).map((prefix) => sumOf(6, `${prefix}x`)),
  },
  { name: 'ring', theories: [ring], terms: [`(* ${sumOf(3, 'a')} ${sumOf(3, 'b')})`] },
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
  { name: 'micro-small', theories: [microbenchmark], terms: exercises, iterations: 6, runs: 50 },
  { name: 'micro-medium', theories: [microbenchmark], terms: exercises, iterations: 10 },
  { name: 'micro-large', theories: [microbenchmark], terms: exercises, iterations: 11 },
  { name: 'math-small', theories: [math], terms: withZero(exercises), iterations: 3, runs: 50 },
  { name: 'math-medium', theories: [math], terms: withZero(exercises), iterations: 4 },
  {
    name: 'math-large',
    theories: [math],
    terms: withZero(copies(5, () => exercises)),
    iterations: 4,
  },
  {
    name: 'lambda-small',
    theories: [lambda],
    terms: [doubledStep(2, 1)],
    iterations: 20,
    runs: 20,
  },
  { name: 'lambda-fibonacci', theories: [lambda], terms: [fibonacci(4)], iterations: 13 },
  {
    name: 'lambda-large',
    theories: [lambda],
    terms: copies(100, (n) => [doubledStep(2, 1001 + n)]),
    iterations: 20,
  },
  { name: 'triangles', theories: [triangles], terms: skewedGraph(60_000, 60_000), iterations: 2 },
];
