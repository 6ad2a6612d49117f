// Evaluates expressions without data, and counts their work. What comes from data is `undefined`.
import { typeOf } from '../../../emit/loops/inspect.js';
import type {
  ArrayVariable,
  Comparison,
  Expression,
  Variable,
} from '../../../emit/loops/program.js';
import { OPERATORS } from '../../../emit/reader/index.js';

export type Known = number | undefined;

export interface Accesses {
  loads: number;
  stores: number;
  /** What an element is taken to be. */
  readonly typical?: number;
}

const isReal = (expression: Expression): boolean => typeOf(expression).startsWith('f');

function apply(name: string, operands: readonly Known[]): Known {
  if (operands.includes(undefined)) return undefined;
  const operator = OPERATORS.get(name) ?? OPERATORS.get(`Math.${name}`);
  return operator && Number(operator(...(operands as number[])));
}

export class Values {
  readonly variables = new Map<Variable, Known>();
  /** Of the views. Local arrays are no memory that counts. */
  readonly accesses = new Map<ArrayVariable, Accesses>();
  flops = 0;
  /** How often a guess has stood in for data. */
  guesses = 0;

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
        return void this.evaluate(expression.key, weight);
      case 'element': {
        this.evaluate(expression.index, weight);
        const accesses = this.accesses.get(expression.array);
        if (!accesses) return undefined;
        accesses.loads += weight;
        if (accesses.typical !== undefined) this.guesses++;
        return accesses.typical;
      }
      case 'binary': {
        const { operator, left, right } = expression;
        const value = apply(operator, [this.evaluate(left, weight), this.evaluate(right, weight)]);
        if (!isReal(right)) return value && Math.trunc(value);
        this.flops += weight;
        return value;
      }
      case 'math': {
        const { name, operands } = expression;
        if (name !== 'negate' && name !== 'abs') this.flops += weight;
        const values = operands.map((operand) => this.evaluate(operand, weight));
        return apply(name === 'negate' ? 'unary -' : name, values);
      }
      case 'convert': {
        const value = this.evaluate(expression.value, weight);
        return value && !isReal(expression) ? Math.trunc(value) : value;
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
      const truth = apply(operator, [this.evaluate(left, weight), this.evaluate(right, weight)]);
      if (truth === 0) return false;
      if (truth === undefined) holds = undefined;
    }
    return holds;
  }

  forget(variables: Iterable<Variable>): void {
    for (const variable of variables) this.variables.set(variable, undefined);
  }
}
