// What is known of each class, for guards to read. It only grows as classes merge, so what a guard
// allows does not depend on the order in which the rules ran.

import type { AnalysedNode, Analysis } from '../analysis/analysis.js';
import { arithmeticOf } from '../analysis/fold.js';
import { parseRational, type Rational } from '../analysis/rational.js';
import { Conflict } from '../explain/contradiction.js';
import { formatHead } from '../syntax/format.js';
import { isSame } from '../syntax/numerals.js';
import { NUMBER, NUMERAL } from '../syntax/pattern.js';
import { term, type Term } from '../term.js';

/** A term of a class that shows something of it, if these assumptions hold. */
export interface Witness {
  readonly term: Term;
  readonly assumptions: readonly string[];
}

export interface Known {
  /** A numeral too long to compute with has no value. */
  readonly numeral?: Witness & { readonly value?: Rational | undefined };
  readonly nonzero?: Witness;
  /** Two of its leaves that are not numerals, or as many as it has. */
  readonly symbols: readonly (Witness & { readonly name: string })[];
  /** The places that it has in `distinct` assumptions. */
  readonly apart: readonly (Witness & { readonly position: number })[];
}

export const NOTHING: Known = { symbols: [], apart: [] };

const ZERO = /^[+-]?[0.]+(?:[e/].*)?$/i;

export const isZero = ({ term }: Witness): boolean => ZERO.test(String(term.attribute));

export interface Meanings {
  /** Whether `*` and `/` are those of numbers, as under `fold numbers`. */
  readonly arithmetic: boolean;
  /** Whether anything relies on different numerals being different. */
  readonly values: boolean;
}

export const knowledge = ({ arithmetic, values }: Meanings): Analysis<Known> => ({
  make: (node) =>
    node.inputs.length === 0 ? ofLeaf(node) : arithmetic ? ofProduct(node) : NOTHING,
  merge(a, b) {
    if (a === b || b === NOTHING) return a;
    if (a === NOTHING) return b;
    if (values) checkAgreement(a, b);
    const [one, other] = [a.nonzero, b.nonzero];
    const merged = {
      numeral: a.numeral?.value || !b.numeral?.value ? (a.numeral ?? b.numeral) : b.numeral,
      nonzero: one && (!other || one.assumptions.length <= other.assumptions.length) ? one : other,
      symbols: a.symbols.length > 1 ? a.symbols : union(a.symbols, b.symbols, (it) => it.name, 2),
      apart: union(a.apart, b.apart, (it) => it.assumptions[0]),
    };
    const isNews = Object.entries(merged).some(([key, value]) => value !== a[key as keyof Known]);
    return isNews ? merged : a;
  },
});

function ofLeaf({ component, attribute }: AnalysedNode<Known>): Known {
  const leaf = { term: term(component, [], attribute), assumptions: [] };
  if (component !== NUMBER || !NUMERAL.test(String(attribute)))
    return { ...NOTHING, symbols: [{ ...leaf, name: formatHead(leaf.term) }] };
  const numeral = { ...leaf, value: parseRational(String(attribute)) };
  return { ...NOTHING, numeral, nonzero: isZero(leaf) ? undefined : leaf };
}

const PRODUCTS = ['*2', '*3', '/2', '-1'];
/** Nothing is known of any other node that has operands. */
export const PRODUCT_SIGNS = PRODUCTS.map(([sign]) => sign);

/** A product, quotient or negation of numbers other than zero is not zero. */
function ofProduct({ component, attribute, inputs }: AnalysedNode<Known>): Known {
  if (attribute !== undefined || !inputs.every(({ nonzero }) => nonzero)) return NOTHING;
  const operation = `${arithmeticOf(component)}${Math.min(inputs.length, 3)}`;
  if (!PRODUCTS.includes(operation)) return NOTHING;
  const factors = inputs.flatMap(({ nonzero }) => nonzero ?? []);
  const assumptions = [...new Set(factors.flatMap((factor) => factor.assumptions))];
  const operands = factors.map((factor) => factor.term);
  return { ...NOTHING, nonzero: { term: term(component, operands), assumptions } };
}

/** Witnesses, in the same order, that two classes differ. */
export function difference(a: Known, b: Known): [Witness, Witness] | undefined {
  if (a.numeral?.value && b.numeral?.value)
    return isSame(a.numeral.value, b.numeral.value) ? undefined : [a.numeral, b.numeral];
  if (a.nonzero && b.numeral && isZero(b.numeral)) return [a.nonzero, b.numeral];
  if (b.nonzero && a.numeral && isZero(a.numeral)) return [a.numeral, b.nonzero];
  return assumedApart(a, b);
}

function assumedApart(a: Known, b: Known): [Witness, Witness] | undefined {
  for (const one of a.apart) {
    const other = b.apart.find(({ assumptions }) => assumptions[0] === one.assumptions[0]);
    if (other && other.position !== one.position) return [one, other];
  }
  return undefined;
}

function checkAgreement(a: Known, b: Known): void {
  const [one, other] = difference(a, b) ?? assumedApart(a, b) ?? [];
  if (one && other)
    throw new Conflict(one.term, other.term, [...one.assumptions, ...other.assumptions]);
}

/** `first` itself, if `second` adds nothing to it. */
function union<Item>(
  first: readonly Item[],
  second: readonly Item[],
  keyOf: (item: Item) => string,
  most = Infinity,
): readonly Item[] {
  const added = second.filter((item) => !first.some((known) => keyOf(known) === keyOf(item)));
  return added.length === 0 ? first : [...first, ...added].slice(0, most);
}
