// Decides a statement: on every value where those are few, and otherwise on samples and then by Z3.

import { parseRational, type Rational, spellRational } from '../analysis/rational.js';
import type { Term } from '../term.js';
import { randomSequence } from '../tools/random.js';
import { stateNumerals, valuesOf } from './numerals.js';
import { nodesOf, type Pair, type Statement, unknownsOf } from './statement.js';
import { constantOf, type Literal, type Theory } from './theory.js';
import { solve } from './z3.js';

const MOST_EXHAUSTED = 2 ** 16;
const SAMPLES = 1000;

export interface Refutation {
  readonly verdict: 'refuted';
  /** A value for each variable and symbol. */
  readonly counterexample: Readonly<Record<string, Literal>>;
  /** For a rule that was only applied to samples, the application that is wrong. */
  readonly instance?: string;
  /** What evaluation gives for the two sides there. */
  readonly left: Literal;
  readonly right: Literal;
}

export type Decision =
  | { readonly verdict: 'proved'; readonly by: 'exhaustion' | 'z3' }
  | Refutation
  | { readonly verdict: 'tested'; readonly reason: string };

/** @internal Values for `width` unknowns: all there are if that is at most `most`, or else `count` random ones. */
export function assignments(
  { finite, draw }: Theory,
  width: number,
  most: number,
  count: number,
): { readonly rows: unknown[][]; readonly isAll: boolean } {
  const random = randomSequence('assignments');
  const isAll = finite !== undefined && finite.count ** width <= most;
  const rows = Array.from({ length: isAll ? finite.count ** width : count }, (_, row) =>
    Array.from({ length: width }, (_, at) =>
      isAll ? finite.at(Math.floor(row / finite.count ** at) % finite.count) : draw(random),
    ),
  );
  return { rows, isAll };
}

/** @internal `seconds` is for Z3. */
export async function decide(
  statement: Statement,
  theory: Theory,
  seconds: number,
): Promise<Decision> {
  const unknowns = unknownsOf(statement, theory);
  const refute = refuterOf(statement, unknowns, theory);
  const matched = statement.numerals?.matched ?? [];
  const width = unknowns.length + matched.length;
  const numeralOf = (value: unknown): unknown => parseRational(String(theory.spell(value)));
  const { rows, isAll } = assignments(theory, width, MOST_EXHAUSTED, SAMPLES);
  for (const row of rows) {
    const refutation = refute(row.map((it, at) => (at < unknowns.length ? it : numeralOf(it))));
    if (refutation) return refutation;
  }
  // There is no end of numerals, even where there is one of values.
  if ((isAll && matched.length === 0) || width === 0)
    return { verdict: 'proved', by: 'exhaustion' };

  const names = [...unknowns.map((_, at) => `x${at}`), ...matched.map((_, at) => `k${at}`)];
  const answer = await solve(negationOf(statement, unknowns, theory), names, seconds);
  if (answer === 'unsatisfiable') return { verdict: 'proved', by: 'z3' };
  if ('reason' in answer) return { verdict: 'tested', reason: answer.reason };
  const row = answer.numerals.map((text, at) =>
    at < unknowns.length ? theory.read(text) : parseRational(text),
  );
  const reason = `Z3's counterexample does not lie in ${theory.name}`;
  return (row.includes(undefined) ? undefined : refute(row)) ?? { verdict: 'tested', reason };
}

/**
 * Every counterexample comes from here, so each is confirmed by evaluation. A row has the unknowns'
 * values, and then the matched numerals.
 */
function refuterOf(
  statement: Statement,
  unknowns: readonly string[],
  theory: Theory,
): (row: readonly unknown[]) => Refutation | undefined {
  const nodes = nodesOf(statement);
  const positions = new Map(nodes.map((node, at) => [node, at]));
  const at = (node: Term): number => positions.get(node) ?? 0;
  const values: unknown[] = [];
  let computed: Map<string, unknown> | undefined;
  const steps = nodes.map((node): ((row: readonly unknown[]) => unknown) => {
    const [a, b = a] = node.children.map(at);
    const operator = theory.operators.get(node.component);
    if (operator && node.children.length > 0) return () => operator.apply(values[a], values[b]);
    const [constant, column] = [constantOf(theory, node), unknowns.indexOf(node.component)];
    return (row) => constant ?? (column < 0 ? computed?.get(node.component) : row[column]);
  });
  const literal = (node: Term): Literal => theory.spell(values[at(node)]);
  const agree = ([one, other]: Pair): boolean => literal(one) === literal(other);
  const { equal, different, goal, numerals } = statement;
  return (row) => {
    const given = row.slice(unknowns.length) as Rational[];
    if (numerals && !(computed = valuesOf(numerals, given, theory))) return undefined;
    steps.forEach((step, position) => (values[position] = step(row)));
    if (agree(goal) || !equal.every(agree) || different.some(agree)) return undefined;
    const counterexample = Object.fromEntries([
      ...unknowns.map((name, column) => [name, theory.spell(row[column])] as const),
      ...given.map((number, at) => [`?${numerals?.matched[at]}`, spellRational(number)] as const),
    ]);
    return { verdict: 'refuted', counterexample, left: literal(goal[0]), right: literal(goal[1]) };
  };
}

/** In SMT-LIB. Unknowns are numbered, so no name of the user's is in it. */
function negationOf(statement: Statement, unknowns: readonly string[], theory: Theory): string {
  const nodes = nodesOf(statement);
  const used = new Set(nodes.map(({ component }) => component));
  const names = new Map(nodes.map((node, at) => [node, `n${at}`]));
  const numerals = statement.numerals && stateNumerals(statement.numerals, theory);
  const define = (node: Term): string => {
    const smt = node.children.length > 0 && theory.operators.get(node.component)?.smt;
    const operands = node.children.map((child, at) => `(${'ab'[at]} ${names.get(child)})`);
    if (smt) return `(let (${operands.join(' ')}) ${typeof smt === 'string' ? smt : smt(used)})`;
    const constant = constantOf(theory, node);
    if (constant !== undefined) return theory.smt(constant);
    return numerals?.values.get(node.component) ?? `x${unknowns.indexOf(node.component)}`;
  };
  const relate = (relation: string, [one, other]: Pair): string =>
    `(assert (${relation} ${names.get(one)} ${names.get(other)}))`;
  return [
    ...(numerals?.lines ?? []),
    ...unknowns.map((_, at) => `(declare-const x${at} ${theory.sort})`),
    ...nodes.map((node) => `(define-fun ${names.get(node)} () ${theory.sort} ${define(node)})`),
    ...statement.equal.map((pair) => relate('=', pair)),
    ...[...statement.different, statement.goal].map((pair) => relate('distinct', pair)),
  ].join('\n');
}
