// The statements of the task that is being read.
//
// The expression of a `Scalar` never changes its value: each load, and each reading of a variable
// that is assigned to, goes into a temporary at once. So the order of evaluation is kept with no
// further thought, and `tidy` later puts back those temporaries that were not needed.
import { declare, variable } from '../../../emit/loops/build.js';
import { operandsOf, typeOf } from '../../../emit/loops/inspect.js';
import type { Comparison, Expression, Scratch, Variable } from '../../../emit/loops/program.js';
import { refuse } from '../../../emit/reader/index.js';
import { type Bounds, Scalar } from '../../../emit/reader/scalars.js';
import type { Fail, TaskStatement } from '../../../emit/tasks/program.js';
import { Knowledge } from './knowledge.js';

/** More would take a compiler minutes. */
export const MOST_STATEMENTS = 20_000;
/** No count is taken to pass this, which leaves room to multiply it by a small number. */
export const MOST_COUNTED = 2 ** 44;
const MOST_SMALL = 2 ** 16;

export class Body {
  readonly knowledge = new Knowledge();
  readonly temporaries = new Set<Variable>();
  /** Constant lists that are indexed by data. They are declared first. */
  readonly tables: Scratch[] = [];
  /** The innermost block. */
  statements: TaskStatement[] = [];
  reachable = true;
  emitted = 0;
  /** Whether a site has learned something, so that what is being emitted is void. */
  revised = false;
  private readonly sizes = new Set<Expression>();
  private readonly wholes = new Set<Expression>();

  emit(statement: TaskStatement): void {
    if (++this.emitted > MOST_STATEMENTS)
      refuse(`a function that unfolds to over ${MOST_STATEMENTS} statements`);
    if (this.reachable) this.statements.push(statement);
  }

  /** Adds statements that were emitted into another block. */
  append(statements: readonly TaskStatement[]): void {
    for (const statement of statements) this.statements.push(statement);
  }

  /** What `action` emits. */
  nested(action: () => void): TaskStatement[] {
    const [outer, inner] = [this.statements, new Array<TaskStatement>()];
    this.statements = inner;
    action();
    this.statements = outer;
    return inner;
  }

  /** Guards those comparisons that cannot be proved, and takes all to hold from here on. */
  require(when: readonly Comparison[], message: Fail['message']): TaskStatement | undefined {
    const open = when.filter((it) => !this.knowledge.proves(it));
    if (open.length === 0) return undefined;
    const guard: TaskStatement = { kind: 'require', when: open, message };
    this.emit(guard);
    this.knowledge.assume(open);
    return guard;
  }

  /** A variable that keeps its value. A *size* is a count, an extent or a place, and not data. */
  fixed(held: Variable, bounds?: Bounds, isSize = true, type?: Scalar['type']): Scalar {
    if (bounds) this.knowledge.bound(held, bounds);
    if (bounds && isSize) this.sizes.add(held);
    return new Scalar(held, bounds, type);
  }

  /** The present value of an expression that may change, or that is safe only after a guard. */
  snapshot(name: string, { expression, bounds, type }: Scalar, isSize = false): Scalar {
    const held = variable(name, typeOf(expression));
    this.temporaries.add(held);
    this.emit(declare(held, expression));
    return this.fixed(held, bounds, isSize, type);
  }

  /** Says that a new variable equals `value`. */
  standFor(held: Variable, value: Scalar): Scalar {
    this.knowledge.define(held, value.expression);
    if (this.isWhole(value.expression)) this.wholes.add(held);
    return this.fixed(held, value.bounds, this.isSize(value.expression), value.type);
  }

  /** Computes a value once, under the user's name for it. */
  name(name: string, value: Scalar): Scalar {
    const { expression } = value;
    if (expression.kind === 'variable' && !this.temporaries.has(expression)) return value;
    const held = variable(name, typeOf(expression));
    this.emit(declare(held, expression));
    return this.standFor(held, value);
  }

  /** Computes a value once, before it is written several times. */
  hold(value: Scalar, name = 'value'): Scalar {
    if (value.expression.kind === 'variable' || value.expression.kind === 'literal') return value;
    const held = this.name(name, value);
    this.temporaries.add(held.expression as Variable);
    return held;
  }

  isSize(expression: Expression): boolean {
    if (expression.kind === 'literal') return Math.abs(expression.value) <= MOST_SMALL;
    if (expression.kind === 'select')
      return this.isSize(expression.yes) && this.isSize(expression.no);
    if (expression.kind !== 'binary') return this.sizes.has(expression);
    return expression.operator !== '<<' && operandsOf(expression).every((it) => this.isSize(it));
  }

  /** Whether a value has no fraction. It may still be infinite, or NaN. */
  isWhole(expression: Expression): boolean {
    if (typeOf(expression) === 'index') return true;
    const all = (parts: readonly Expression[]): boolean => parts.every((it) => this.isWhole(it));
    if (expression.kind === 'literal') return !(expression.value % 1);
    if (expression.kind === 'convert') return typeOf(expression.value) === 'index';
    if (expression.kind === 'select') return all([expression.yes, expression.no]);
    if (expression.kind === 'binary')
      return expression.operator !== '/' && all(operandsOf(expression));
    if (expression.kind !== 'math') return this.wholes.has(expression);
    if (['floor', 'ceil', 'trunc'].includes(expression.name)) return true;
    return ['negate', 'abs'].includes(expression.name) && all(expression.operands);
  }
}
