// A block of statements under construction. It numbers values, so that each is computed once, and
// declares each in the outermost block that has its operands, so that invariants leave their loops.
import { branch, declare, loops, variable, type Range } from '../../../emit/loops/build.js';
import { mapOperands, operandsOf, typeOf } from '../../../emit/loops/inspect.js';
import type {
  ArrayType,
  ArrayVariable,
  Comparison,
  Expression,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import { tidy } from './tidy.js';

/** What all blocks of one procedure share. */
class Registry {
  readonly homes = new Map<Variable, Block>();
  readonly kept = new Set<Variable>();
  readonly constants = new Map<string, ArrayVariable>();
  private readonly numbers = new Map<object, number>();
  private readonly uses = new Map<string, number>();

  freshName(name: string): string {
    const count = (this.uses.get(name) ?? 0) + 1;
    this.uses.set(name, count);
    return count === 1 ? name : `${name}_${count}`;
  }

  keyOf(expression: Expression): string {
    if (expression.kind === 'variable') return `v${this.numberOf(expression)}`;
    if (expression.kind === 'literal')
      return `${expression.type}:${Object.is(expression.value, -0) ? '-0' : expression.value}`;
    const shell = mapOperands(expression, () => ({ kind: 'threads' }));
    const head = JSON.stringify(shell, (field, value: object) =>
      field === 'array' || field === 'table' ? this.numberOf(value) : value,
    );
    const operands = operandsOf(expression).map((operand) => this.keyOf(operand));
    const commutes = expression.kind === 'binary' && '+*'.includes(expression.operator);
    return `${head}(${String(commutes ? operands.sort() : operands)})`;
  }

  private numberOf(thing: object): number {
    const number = this.numbers.get(thing) ?? this.numbers.size;
    this.numbers.set(thing, number);
    return number;
  }
}

export class Block {
  private readonly statements: Statement[] = [];
  private readonly values = new Map<string, Variable>();
  private readonly registry: Registry;
  private readonly root: Block;
  private readonly depth: number;

  /** A variable that no block has declared counts as known before the outermost. */
  constructor(parent?: Block) {
    this.registry = parent?.registry ?? new Registry();
    this.root = parent?.root ?? this;
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** Leaves a name to a parameter. */
  reserve(name: string): void {
    this.registry.freshName(name);
  }

  /** Equal for expressions that are written alike. */
  keyOf(expression: Expression): string {
    return this.registry.keyOf(expression);
  }

  /** A literal or a variable with the value of an expression that is safe to evaluate anywhere. */
  bind(expression: Expression, name = 't'): Expression {
    return this.homeOf(expression).hold(expression, name);
  }

  /** The same for a load, which must stay under its guards. Nothing may store there in this block. */
  hold(expression: Expression, name = 't'): Expression {
    if (expression.kind === 'literal' || expression.kind === 'variable') return expression;
    const key = this.keyOf(expression);
    const known = this.values.get(key) ?? this.declare(name, expression);
    this.values.set(key, known);
    return known;
  }

  /** Keeps a variable in the finished code even if it is used only once. */
  keep(value: Expression): Expression {
    if (value.kind === 'variable') this.registry.kept.add(value);
    return value;
  }

  /** A variable of its own, which may be assigned to. */
  declare(name: string, value: Expression): Variable {
    const declared = variable(this.registry.freshName(name), typeOf(value));
    this.registry.homes.set(declared, this);
    this.push(declare(declared, value));
    return declared;
  }

  scratch(name: string, type: ArrayType, length: number): ArrayVariable {
    const array = this.array(name, type);
    this.push({ kind: 'scratch', array, length });
    return array;
  }

  /** For an array whose length is known only after its uses. The caller declares it. */
  array(name: string, type: ArrayType, writable = true): ArrayVariable {
    return { kind: 'array', name: this.registry.freshName(name), type, writable };
  }

  constant(name: string, type: ArrayType, values: readonly number[]): ArrayVariable {
    const key = `${type} ${String(values)}`;
    const known = this.registry.constants.get(key);
    if (known) return known;
    const array = this.array(name, type, false);
    this.registry.constants.set(key, array);
    this.root.push({ kind: 'scratch', array, length: values.length, values });
    return array;
  }

  push(...statements: Statement[]): void {
    this.statements.push(...statements);
  }

  loop(
    name: string,
    range: Omit<Range, 'counter'>,
    fill: (body: Block, counter: Variable) => void,
  ): void {
    const body = new Block(this);
    const counter = variable(this.registry.freshName(name));
    this.registry.homes.set(counter, body);
    fill(body, counter);
    this.push(...loops([{ ...range, counter }], body.statements));
  }

  /** @param when Nothing, for a condition that never holds. */
  branch(
    when: readonly Comparison[] | undefined,
    yes: (body: Block) => void,
    no?: (body: Block) => void,
  ): void {
    if (!when) return no?.(this);
    if (when.length === 0) return yes(this);
    const [body, otherwise] = [new Block(this), new Block(this)];
    yes(body);
    no?.(otherwise);
    this.push(...branch(when, body.statements, otherwise.statements));
  }

  /**
   * The statements, without unused variables.
   * @param joins Whether a value that is used once is written where it is used.
   */
  finish(joins = true): Statement[] {
    return tidy(this.statements, (declared) => joins && !this.registry.kept.has(declared));
  }

  private homeOf(expression: Expression): Block {
    if (expression.kind === 'variable') return this.registry.homes.get(expression) ?? this.root;
    return operandsOf(expression)
      .map((operand) => this.homeOf(operand))
      .reduce((deepest, home) => (home.depth > deepest.depth ? home : deepest), this.root);
  }
}
