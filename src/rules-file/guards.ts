// The guards that may follow a rule, and the analysis that they read.

import { analyses, type Analysis } from '../analysis/analysis.js';
import { foldNumbers } from '../analysis/fold.js';
import type { Rational } from '../analysis/rational.js';
import type { ClassLeaf } from '../egraph/script.js';
import type { Match } from '../rule.js';
import type { Kind } from '../syntax/binding.js';
import { NUMBER, NUMERAL } from '../syntax/pattern.js';
import type { Line, Piece } from './line.js';

/** What is known of a class. */
export type Facts = {
  /** The kinds of leaf that it holds, as bits. */
  readonly leaves: number;
  /** Under `fold numbers`. It is known a little before its numeral joins the class. */
  readonly value?: Rational | undefined;
};

export type Condition = (bindings: Readonly<Record<string, Facts>>, match: Match<Facts>) => boolean;

const [SYMBOL_LEAF, NUMERAL_LEAF, ZERO_LEAF] = [1, 2, 4];
const ZERO = /^[+-]?[0.]+(?:[e/].*)?$/i;

const leaves: Analysis<number> = {
  make({ component, attribute, inputs }) {
    if (inputs.length > 0) return 0;
    if (component !== NUMBER || !NUMERAL.test(String(attribute))) return SYMBOL_LEAF;
    return ZERO.test(String(attribute)) ? NUMERAL_LEAF | ZERO_LEAF : NUMERAL_LEAF;
  },
  merge: (one, other) => one | other,
};

export function factsAnalysis(folds: boolean): Analysis<Facts> {
  return analyses<Facts>(folds ? { leaves, value: foldNumbers() } : { leaves });
}

const TESTS = new Map<string, (facts: Facts) => boolean>([
  ['constant', ({ leaves, value }) => value !== undefined || (leaves & NUMERAL_LEAF) !== 0],
  // As in egg, this means "not known to be zero", so that x / x cancels.
  ['nonzero', ({ leaves, value }) => value?.numerator !== 0n && (leaves & ZERO_LEAF) === 0],
  ['symbol', ({ leaves }) => (leaves & SYMBOL_LEAF) !== 0],
]);
const GUARDS = '(nonzero ?a), (constant ?a), (symbol ?a) and (distinct ?a ?b)';
const CONJUNCTIONS = ['if', 'and', ','];

/** `pieces` start at the word `if`. `bound` holds the variables that every match binds. */
export function readGuards(
  line: Line,
  pieces: readonly Piece[],
  bound: ReadonlyMap<string, Kind>,
): Condition {
  const conditions = pieces
    .filter(({ text }) => !CONJUNCTIONS.includes(text))
    .map((piece) => readGuard(line, piece, bound));
  const last = pieces[pieces.length - 1];
  if (CONJUNCTIONS.includes(last.text))
    throw line.error(`expected a guard after "${last.text}". The guards are ${GUARDS}`, last.end);
  return (bindings, match) => conditions.every((holds) => holds(bindings, match));
}

function readGuard(line: Line, guard: Piece, bound: ReadonlyMap<string, Kind>): Condition {
  const words = guard.text.startsWith('(') ? line.cut(guard.start + 1, guard.end - 1) : [];
  if (words.length === 0)
    throw line.error(`expected a guard in brackets. The guards are ${GUARDS}`, guard.start);
  const [head, ...operands] = words;
  const test = TESTS.get(head.text);
  if (!test && head.text !== 'distinct')
    throw line.error(`there is no guard "${head.text}". The guards are ${GUARDS}`, head.start);
  if (test ? operands.length !== 1 : operands.length < 2) {
    const wanted = test ? 'one variable' : 'two variables or more';
    throw line.error(`"${head.text}" takes ${wanted}, but has ${operands.length}`, head.start);
  }

  const variables = operands.map(({ text, start }) => {
    if (!text.startsWith('?'))
      throw line.error(`a guard takes variables such as ?a, and "${text}" is not one`, start);
    const kind = bound.get(text.slice(1).replace(/\.\.\.$/, ''));
    if (!kind) throw line.error(`${text} is not bound by the left-hand side`, start);
    if (kind !== 'a class' || text.endsWith('...'))
      throw line.error(`a guard tests one class, but ${text} does not stand for one`, start);
    return text.slice(1);
  });
  if (test) return (bindings) => test(bindings[variables[0]]);
  return (_, { classes }) =>
    new Set(variables.map((name) => (classes[name] as ClassLeaf).id)).size === variables.length;
}
