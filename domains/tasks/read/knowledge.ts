// What is known of whole numbers at one point of a body, and a small prover for comparisons of them.
// It works on linear forms. Every variable in them keeps its value, so no fact goes out of date.
import { binary, compare, index, minus, plus, times } from '../../../emit/loops/build.js';
import { isLiteral, typeOf } from '../../../emit/loops/inspect.js';
import type { Comparison, Expression, Variable } from '../../../emit/loops/program.js';
import type { Bounds } from '../../../emit/reader/scalars.js';

/** A term that is not linear. A later one may be defined by earlier ones. */
interface Atom {
  readonly expression: Expression;
  readonly serial: number;
  readonly bounds: Bounds;
  /** Forms that are never negative. */
  readonly facts: Linear[];
  /** It equals one of these, and then the forms `given` are not negative. */
  readonly cases: readonly { readonly value: Linear; readonly given: readonly Linear[] }[];
}

export interface Linear {
  readonly terms: ReadonlyMap<Atom, number>;
  readonly constant: number;
}

/** Larger bounds are only what a count is taken not to reach, and prove nothing. */
export const MOST_TRUSTED = 2 ** 33;
const MOST_STEPS = 60;
const MOST_DEPTH = 6;

const constant = (value: number): Linear => ({ terms: new Map(), constant: value });

/** a + factor b */
export function combine(a: Linear, factor: number, b: Linear): Linear {
  const terms = new Map(a.terms);
  for (const [atom, weight] of b.terms) {
    const sum = (terms.get(atom) ?? 0) + factor * weight;
    if (sum === 0) terms.delete(atom);
    else terms.set(atom, sum);
  }
  return { terms, constant: a.constant + factor * b.constant };
}

const scaled = (factor: number, form: Linear): Linear => combine(constant(0), factor, form);

export function expressionOf({ terms, constant: offset }: Linear): Expression {
  const parts = [...terms].map(([{ expression }, weight]) => ({ expression, weight }));
  let sum = index(0);
  for (const { expression, weight } of parts)
    if (weight > 0) sum = plus(sum, times(weight, expression));
  if (offset > 0) sum = plus(sum, offset);
  for (const { expression, weight } of parts)
    if (weight < 0) sum = minus(sum, times(-weight, expression));
  return offset < 0 ? minus(sum, -offset) : sum;
}

/** Nothing, where a NaN would make both false. */
export function negation({ left, operator, right }: Comparison): Comparison | undefined {
  if (operator === '==' || operator === '!=')
    return compare(left, operator === '==' ? '!=' : '==', right);
  return typeOf(left) === 'index' ? compare(right, operator === '<' ? '<=' : '<', left) : undefined;
}

export class Knowledge {
  /** Forms that are not negative on the present path. */
  facts: readonly Linear[] = [];
  private readonly definitions = new Map<Expression, Expression>();
  private readonly bounds = new Map<Expression, Bounds>();
  private readonly forms = new Map<Expression, Linear>();
  private readonly atoms = new Map<Expression | string, Atom>();
  private steps = 0;

  define(variable: Variable, value: Expression): void {
    this.definitions.set(variable, value);
  }

  bound(expression: Expression, bounds: Bounds): void {
    if (!this.bounds.has(expression)) this.bounds.set(expression, bounds);
  }

  /** What a variable was defined as. The variables in that may be out of scope. */
  resolve(expression: Expression): Expression {
    const definition = this.definitions.get(expression);
    return definition ? this.resolve(definition) : expression;
  }

  linear(expression: Expression): Linear {
    const form = this.forms.get(expression) ?? this.analyze(expression);
    this.forms.set(expression, form);
    return form;
  }

  /** Takes an index to be other than zero, or to be zero. */
  assumeTruth(truth: Expression, holds: boolean): void {
    this.facts = [...this.facts, ...this.ofTruth(truth, holds)];
  }

  assume(when: readonly Comparison[]): void {
    this.facts = [...this.facts, ...when.flatMap((it) => this.ofComparison(it))];
  }

  proves({ left, operator, right }: Comparison): boolean {
    if (typeOf(left) !== 'index') return false;
    const gap = combine(this.linear(right), -1, this.linear(left));
    const reaches = (form: Linear, least: number): boolean => {
      this.steps = 0;
      return this.isNotNegative({ ...form, constant: form.constant - least }, this.facts, 0);
    };
    if (operator === '==') return reaches(gap, 0) && reaches(scaled(-1, gap), 0);
    if (operator === '!=') return reaches(gap, 1) || reaches(scaled(-1, gap), 1);
    return reaches(gap, operator === '<' ? 1 : 0);
  }

  /** Eliminates the latest atom in each way that is known, as Fourier and Motzkin would in all. */
  private isNotNegative(form: Linear, facts: readonly Linear[], depth: number): boolean {
    const least = ([{ bounds }, weight]: readonly [Atom, number]): number =>
      weight * bounds[weight > 0 ? 0 : 1];
    const terms = [...form.terms];
    if (![form.constant, ...form.terms.values()].every(Number.isSafeInteger)) return false;
    if (terms.reduce((sum, term) => sum + least(term), form.constant) >= 0) return true;
    if (terms.length === 0 || depth === MOST_DEPTH || ++this.steps > MOST_STEPS) return false;
    const [atom, weight] = terms.reduce((a, b) => (a[0].serial > b[0].serial ? a : b));
    const rest = { ...form, terms: new Map(terms.filter(([other]) => other !== atom)) };
    const follows = (from: Linear, known = facts): boolean =>
      this.isNotNegative(from, known, depth + 1);
    for (const fact of [...facts.toReversed(), ...atom.facts]) {
      const share = fact.terms.get(atom) ?? 0;
      if (share * weight <= 0) continue;
      if (follows(combine(scaled(Math.abs(share), form), -Math.abs(weight), fact))) return true;
    }
    const byCases = ({ value, given }: Atom['cases'][number]): boolean =>
      follows(combine(rest, weight, value), [...facts, ...given]);
    if (atom.cases.length > 0 && atom.cases.every(byCases)) return true;
    return follows({ ...rest, constant: rest.constant + least([atom, weight]) });
  }

  private ofComparison(comparison: Comparison): Linear[] {
    const { left, operator, right } = comparison;
    if (typeOf(left) !== 'index') return [];
    const gap = combine(this.linear(right), -1, this.linear(left));
    if (operator === '<=') return [gap];
    if (operator === '<') return [combine(gap, -1, constant(1))];
    const implied = isLiteral(right, 0) ? this.ofSelection(left, operator === '!=') : [];
    if (operator === '==') return [gap, scaled(-1, gap), ...implied];
    if (this.proves(compare(left, '<=', right)))
      return [...this.ofComparison(compare(left, '<', right)), ...implied];
    if (this.proves(compare(right, '<=', left)))
      return [...this.ofComparison(compare(right, '<', left)), ...implied];
    return implied;
  }

  private ofTruth(truth: Expression, holds: boolean): Linear[] {
    return this.ofComparison(compare(truth, holds ? '!=' : '==', 0));
  }

  /** If one side of a selection would have given the other truth, then this side was chosen. */
  private ofSelection(truth: Expression, holds: boolean): Linear[] {
    const selection = this.resolve(truth);
    if (selection.kind !== 'select') return [];
    const { when, yes, no } = selection;
    const isOther = (side: Expression): boolean =>
      side.kind === 'literal' && (side.value !== 0) !== holds;
    if (isOther(no)) return [...this.ofCondition(when, true), ...this.ofTruth(yes, holds)];
    return isOther(yes) ? [...this.ofCondition(when, false), ...this.ofTruth(no, holds)] : [];
  }

  private ofCondition(when: readonly Comparison[], holds: boolean): Linear[] {
    if (holds) return when.flatMap((it) => this.ofComparison(it));
    const opposite = when.length === 1 && negation(when[0]);
    return opposite ? this.ofComparison(opposite) : [];
  }

  private analyze(expression: Expression): Linear {
    const value = this.definitions.get(expression) ?? expression;
    if (value.kind === 'literal') return constant(value.value);
    if (value.kind === 'variable' && value !== expression) return this.linear(value);
    if (value.kind === 'select') {
      // An atom outlives the path, so its cases may not lean on what is known here.
      const { facts } = this;
      this.facts = [];
      const cases = [true, false].map((holds) => ({
        value: this.linear(holds ? value.yes : value.no),
        given: this.ofCondition(value.when, holds),
      }));
      this.facts = facts;
      return this.atom(expression, expression, cases);
    }
    if (value.kind !== 'binary') return this.atom(expression, expression);
    const { operator } = value;
    const [a, b] = [this.linear(value.left), this.linear(value.right)];
    if (operator === '+' || operator === '-') return combine(a, operator === '+' ? 1 : -1, b);
    if (operator === '*' && a.terms.size === 0) return scaled(a.constant, b);
    if (operator === '*' && b.terms.size === 0) return scaled(b.constant, a);
    const key = value === expression ? `${textOf(a)} ${operator} ${textOf(b)}` : expression;
    const gap = operator === 'min' ? combine(b, -1, a) : combine(a, -1, b);
    const either = [
      { value: a, given: [gap] },
      { value: b, given: [scaled(-1, gap)] },
    ];
    // Unnamed terms that are equal share an atom, which must not hold the names of only one of them.
    const term =
      value === expression ? binary(operator, expressionOf(a), expressionOf(b)) : expression;
    const bounds = this.bounds.get(expression);
    if (bounds) this.bound(term, bounds);
    const form = this.atom(key, term, operator === 'min' || operator === 'max' ? either : []);
    const [{ facts }] = form.terms.keys();
    for (const side of facts.length === 0 ? [a, b] : [])
      if (operator === 'min') facts.push(combine(side, -1, form));
      else if (operator === 'max') facts.push(combine(form, -1, side));
    return form;
  }

  private atom(
    key: Expression | string,
    expression: Expression,
    cases: Atom['cases'] = [],
  ): Linear {
    const [low, high] = this.bounds.get(expression) ?? [-Infinity, Infinity];
    const bounds: Bounds = [
      low < -MOST_TRUSTED ? -Infinity : low,
      high > MOST_TRUSTED ? Infinity : high,
    ];
    const serial = this.atoms.size;
    const atom = this.atoms.get(key) ?? { expression, serial, bounds, facts: [], cases };
    this.atoms.set(key, atom);
    return { terms: new Map([[atom, 1]]), constant: 0 };
  }
}

const textOf = ({ terms, constant: offset }: Linear): string =>
  [...[...terms].map(([{ serial }, weight]) => `${weight}:${serial}`), offset].join();
