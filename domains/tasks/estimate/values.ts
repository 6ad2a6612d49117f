// Evaluates expressions without data, and counts their work. What comes from data is `undefined`.
import type {
  ArrayVariable,
  Comparison,
  Expression,
  Variable,
} from '../../../emit/loops/program.js';
import { memoized } from '../../../emit/memoized.js';
import { OPERATORS } from '../../../emit/reader/index.js';
import { allExpressions, isFlop, isReal, typeOf } from '../../../emit/tasks/inspect.js';

export type Known = number | undefined;

export interface Accesses {
  loads: number;
  stores: number;
  /** What an element is taken to be. */
  readonly typical?: number;
}

const QUICK = ['negate', 'abs', 'floor', 'ceil', 'trunc'];

/** About how many plain operations a slow one takes longer. */
function surchargeOf(it: Expression): number {
  if (it.kind === 'binary') return it.operator === '/' || it.operator === '%' ? 6 : 0;
  if (it.kind !== 'math' || QUICK.includes(it.name)) return 0;
  return it.name === 'sqrt' ? 8 : 50;
}

/** The work of an expression, which is always the same unless it selects. */
const fixedWorkOf = memoized((expression: Expression) => {
  const all = allExpressions(expression);
  return {
    selects: all.some(({ kind }) => kind === 'select'),
    flops: all.filter(isFlop).length,
    surcharge: all.reduce((sum, it) => sum + surchargeOf(it), 0),
    loads: all.flatMap((it) => (it.kind === 'element' ? it.array : [])),
  };
});

const FUNCTIONS = new Map([...OPERATORS].map(([name, it]) => [name.replace('Math.', ''), it]));

/** A function of one operand ignores the second. */
const apply = (name: string, a: Known, b: Known): Known =>
  a === undefined || b === undefined ? undefined : Number(FUNCTIONS.get(name)?.(a, b));

export class Values {
  readonly variables = new Map<Variable, Known>();
  /** Of the views. Local arrays are no memory that counts. */
  readonly accesses = new Map<ArrayVariable, Accesses>();
  flops = 0;
  surcharge = 0;
  /** How often a guess has stood in for data. */
  guesses = 0;

  /** For an expression whose value decides nothing. */
  count(expression: Expression, weight: number): undefined {
    const { selects, flops, surcharge, loads } = fixedWorkOf(expression);
    if (selects) return void this.evaluate(expression, weight);
    this.flops += weight * flops;
    this.surcharge += weight * surcharge;
    for (const array of loads) {
      const accesses = this.accesses.get(array);
      if (accesses) accesses.loads += weight;
    }
  }

  /** @param weight How often it is evaluated. */
  evaluate(expression: Expression, weight: number): Known {
    switch (expression.kind) {
      case 'literal':
        return expression.value;
      case 'variable':
        return this.variables.get(expression);
      case 'threads':
        return 1;
      case 'lookup':
        return this.count(expression.key, weight);
      case 'element': {
        this.count(expression.index, weight);
        const accesses = this.accesses.get(expression.array);
        if (!accesses) return undefined;
        accesses.loads += weight;
        if (accesses.typical !== undefined) this.guesses++;
        return accesses.typical;
      }
      case 'binary': {
        const { operator, left, right } = expression;
        const value = apply(operator, this.evaluate(left, weight), this.evaluate(right, weight));
        if (!isReal(typeOf(right))) return value && Math.trunc(value);
        this.flops += weight;
        return value;
      }
      case 'math': {
        const { name, operands } = expression;
        if (isFlop(expression)) this.flops += weight;
        this.surcharge += weight * surchargeOf(expression);
        const first = this.evaluate(operands[0], weight);
        const second = operands.length > 1 ? this.evaluate(operands[1], weight) : 0;
        return apply(name === 'negate' ? 'unary -' : name, first, second);
      }
      case 'convert': {
        const value = this.evaluate(expression.value, weight);
        return value && !isReal(expression.type) ? Math.trunc(value) : value;
      }
      case 'select': {
        const holds = this.test(expression.when, weight);
        if (holds !== undefined)
          return this.evaluate(holds ? expression.yes : expression.no, weight);
        const [yes, no] = [expression.yes, expression.no].map((it) =>
          this.evaluate(it, weight / 2),
        );
        return yes === no ? yes : undefined;
      }
    }
  }

  test(when: readonly Comparison[], weight: number): boolean | undefined {
    let holds: true | undefined = true;
    for (const { operator, left, right } of when) {
      const truth = apply(operator, this.evaluate(left, weight), this.evaluate(right, weight));
      if (truth === 0) return false;
      if (truth === undefined) holds = undefined;
    }
    return holds;
  }

  forget(variables: Iterable<Variable>): void {
    for (const variable of variables) this.variables.set(variable, undefined);
  }
}
