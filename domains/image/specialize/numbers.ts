// The meaning of numbers and booleans that are not known yet. Whatever has to be known is taken from
// the call at hand, and becomes a guard that later calls must pass.
import {
  describe,
  EQUALITIES,
  isAbsent,
  refuse,
  Symbolic,
  Unreadable,
  type Value,
} from '../../../emit/reader/index.js';
import type { Formulas } from './formulas.js';
import { type Given, scalarProgram } from './scalars.js';
import { Quantity, Truth } from './symbols.js';
import { below, type Term, valueOf } from './terms.js';

const isBoolean = (value: Value): boolean => typeof value === 'boolean' || value instanceof Truth;
const isNumber = (value: Value): boolean =>
  typeof value === 'number' || value === undefined || value instanceof Quantity;

export class Numbers {
  readonly guards = new Map<Term, number>();

  constructor(
    private readonly terms: Formulas,
    private readonly given: Given,
  ) {}

  /** The value as JavaScript turns it into a number. */
  term(value: Value, use: string): Term {
    if (value instanceof Quantity || value instanceof Truth) return value.term;
    if (isNumber(value) || isBoolean(value) || value === null) return this.terms.of(Number(value));
    return refuse(`${use} ${describe(value)}`);
  }

  /** Whether the numbers of a call settle it, with no array. */
  isSettled(term: Term): boolean {
    return !term.varies && below([term]).every(({ head }) => head.op !== 'lookup');
  }

  pin(term: Term, role: string): number {
    if (!this.isSettled(term)) refuse(`a value from a grid or a table as ${role}`);
    const value = this.guards.get(term) ?? scalarProgram([term])(this.given)[0];
    this.guards.set(term, value);
    return value;
  }

  test(value: Symbolic): boolean | Truth {
    const { terms } = this;
    if (value instanceof Truth) return value;
    return this.truth(terms.select(0, '<', terms.abs(this.term(value, 'a test of')), 1, 0));
  }

  operate(operator: string, values: readonly Value[]): Value {
    const { terms } = this;
    if (EQUALITIES.has(operator)) {
      const equal = this.equal(values[0], values[1], operator.length === 3);
      return this.truth(operator.startsWith('!') ? terms.choose(equal, 0, 1) : equal);
    }
    const shown = operator.startsWith('Math.')
      ? operator
      : `the operator ${operator.replace('unary ', '')}`;
    const operands = values.map((value) => this.term(value, `${shown} on`));
    const [a, b] = operands;
    switch (operator) {
      case '<':
      case '<=':
        return this.truth(terms.select(a, operator, b, 1, 0));
      case '>':
      case '>=':
        return this.truth(terms.select(b, operator === '>' ? '<' : '<=', a, 1, 0));
      case 'isNaN':
        return this.truth(terms.select(a, '==', a, 0, 1));
      case 'isFinite':
        return this.truth(terms.isFinite(a));
      case 'Number.isNaN':
        if (!isNumber(values[0])) return false;
        return this.truth(terms.choose(this.missing(values[0]), 0, terms.select(a, '==', a, 0, 1)));
      case 'Number.isFinite':
        return isNumber(values[0]) && this.truth(terms.isFinite(a));
      default:
        return new Quantity(
          terms.apply(operator, operands) ?? refuse(`${shown} on a value that varies by point`),
        );
    }
  }

  choose({ term: test }: Truth, a: Value, b: Value): Value | Unreadable {
    const { terms } = this;
    const chosen = (): Term => terms.choose(test, this.term(a, ''), this.term(b, ''));
    if (isBoolean(a) && isBoolean(b)) return this.truth(chosen());
    if (!isNumber(a) || !isNumber(b))
      return new Unreadable(`which a condition makes either ${describe(a)} or ${describe(b)}`);
    const missing = terms.choose(test, this.missing(a), this.missing(b));
    return new Quantity(chosen(), valueOf(missing) === 0 ? undefined : missing);
  }

  lookup(array: number, length: number, key: Value): Value {
    const { terms } = this;
    if (!isNumber(key)) refuse(`${describe(key)} as an index`);
    const at = this.term(key, '');
    const isWhole = terms.select(terms.make({ op: 'trunc' }, at), '==', at, 0, 1);
    const missing = terms.select(0, '<=', at, terms.select(at, '<', length, isWhole, 1), 1);
    if (valueOf(missing) === 1) return undefined;
    const entry = terms.make({ op: 'lookup', array }, at);
    return new Quantity(entry, valueOf(missing) === 0 ? undefined : missing);
  }

  private truth(term: Term): boolean | Truth {
    const known = valueOf(term);
    return known === undefined ? new Truth(term) : known !== 0;
  }

  private missing(value: Value): Term {
    const known = this.terms.of(Number(value === undefined));
    return value instanceof Quantity ? (value.missing ?? known) : known;
  }

  private equal(a: Value, b: Value, isStrict: boolean): Term {
    const { terms } = this;
    if (!(a instanceof Symbolic)) return this.equal(b, a, isStrict);
    if (isAbsent(b)) return isStrict && b === null ? terms.of(0) : this.missing(a);
    const [x, y] = [a, b].map((value) => this.term(value, 'a comparison with'));
    if (isStrict && isBoolean(a) !== isBoolean(b)) return terms.of(0);
    return terms.select(x, '==', y, 1, terms.choose(this.missing(a), this.missing(b), 0));
  }
}
