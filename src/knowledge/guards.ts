// The built-in guards. Each holds only on what is known or assumed, and says what shows it.

import type { Kind } from '../syntax/binding.js';
import type { Line, Piece } from '../syntax/line.js';
import { difference, type Known, type Witness } from './known.js';

export interface Guard {
  readonly variables: readonly string[];
  /** Whether it takes different numerals for different values. */
  readonly comparesValues: boolean;
  /** A witness for each variable, or nothing if the guard does not hold. */
  readonly show: (a: Known, b: Known) => readonly Witness[] | undefined;
}

type Test = Omit<Guard, 'variables'> & { readonly isPairwise?: true };

const TESTS = new Map<string, Test>([
  ['constant', { comparesValues: false, show: ({ numeral }) => numeral && [numeral] }],
  ['nonzero', { comparesValues: true, show: ({ nonzero }) => nonzero && [nonzero] }],
  ['symbol', { comparesValues: false, show: ({ symbols: [first] }) => first && [first] }],
  ['distinct', { comparesValues: true, isPairwise: true, show: difference }],
  ['different-symbols', { comparesValues: false, isPairwise: true, show: differentSymbols }],
]);

function differentSymbols(a: Known, b: Known): Witness[] | undefined {
  for (const one of a.symbols) {
    const other = b.symbols.find(({ name }) => name !== one.name);
    if (other) return [one, other];
  }
  return undefined;
}

const GUARDS =
  '(nonzero ?a), (constant ?a), (symbol ?a), (distinct ?a ?b), (different-symbols ?a ?b) and, in a file, comparisons such as (< ?a 2)';
export const CONJUNCTIONS = ['if', 'and', ','];
/** A guard on several variables is one for each pair of them. */
const MOST_VARIABLES = 64;

/** `bound` holds the variables that every match binds. */
export function readGuards(
  line: Line,
  pieces: readonly Piece[],
  bound: ReadonlyMap<string, Kind>,
): Guard[] {
  const guards = pieces
    .filter(({ text }) => !CONJUNCTIONS.includes(text))
    .flatMap((piece) => readGuard(line, piece, bound));
  const last = pieces[pieces.length - 1];
  if (CONJUNCTIONS.includes(last.text))
    throw line.error(`expected a guard after "${last.text}". The guards are ${GUARDS}`, last.end);
  return guards;
}

function readGuard(line: Line, guard: Piece, bound: ReadonlyMap<string, Kind>): Guard[] {
  const [head, ...operands] = line.inside(guard);
  if (!head)
    throw line.error(`expected a guard in brackets. The guards are ${GUARDS}`, guard.start);
  const test = TESTS.get(head.text);
  if (!test)
    throw line.error(`there is no guard "${head.text}". The guards are ${GUARDS}`, head.start);
  const { length } = operands;
  if (test.isPairwise ? length < 2 || length > MOST_VARIABLES : length !== 1) {
    const wanted = test.isPairwise
      ? `two variables or more, up to ${MOST_VARIABLES}`
      : 'one variable';
    throw line.error(`"${head.text}" takes ${wanted}, but has ${length}`, head.start);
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
  if (!test.isPairwise) return [{ ...test, variables }];
  return variables.flatMap((one, at) =>
    variables.slice(at + 1).map((other) => ({ ...test, variables: [one, other] })),
  );
}
