// How the values of a vector loop differ from one pass to the next, and how many passes run at once.
import {
  allExpressions,
  allStatements,
  assignedBy,
  expressionsOf,
  isReal,
  operandsOf,
  typeOf,
} from '../../loops/inspect.js';
import type { Comparison, Expression, For, Variable } from '../../loops/program.js';

/** The sums that a processor's 16 registers have room for, beside their operands. */
const MOST_SUMS = 8;
const MOST_REGISTERS = 4;
/** A body is repeated until it has about this many operations. */
const UNROLLED_SIZE = 160;

export class Strides {
  /** The variables that change: those of one pass, and the sums of the loop. */
  readonly assigned: ReadonlySet<Variable>;
  private readonly known = new Map<Expression, number | undefined>();

  constructor(private readonly loop: For) {
    this.assigned = assignedBy(loop.body);
    this.known.set(loop.counter, loop.step);
    for (const variable of this.assigned) this.known.set(variable, undefined);
    for (const it of allStatements(loop.body))
      if (it.kind === 'let' && !this.assigned.has(it.variable))
        this.known.set(it.variable, this.of(it.value));
  }

  /** What it grows by from one pass to the next, if that is a constant. Only an index has any but 0. */
  of(it: Expression): number | undefined {
    if (!this.known.has(it)) this.known.set(it, this.find(it));
    return this.known.get(it);
  }

  areUniform(when: readonly Comparison[]): boolean {
    return when.every(({ left, right }) => this.of(left) === 0 && this.of(right) === 0);
  }

  /** The numbers of passes to run at once, the largest first. None if passes take different ways. */
  widths(): number[] {
    const statements = allStatements(this.loop.body);
    const staysTogether = statements.every((it) =>
      it.kind === 'if'
        ? this.areUniform(it.when)
        : it.kind !== 'for' || (this.of(it.start) === 0 && this.of(it.end) === 0),
    );
    const parts = statements.flatMap(expressionsOf).flatMap(allExpressions);
    const reals = parts.filter((it) => isReal(typeOf(it)) && this.of(it) !== 0);
    if (!staysTogether || reals.length === 0) return [];
    const types = new Set(reals.map(typeOf));
    const sums = [...this.assigned].filter(({ type }) => isReal(type)).length;
    const wanted = sums > 0 ? MOST_SUMS / sums : UNROLLED_SIZE / reals.length;
    const registers = 2 ** Math.floor(Math.log2(Math.min(wanted, MOST_REGISTERS)));
    const least = types.has('f32') ? 4 : 2;
    const most = registers * (types.has('f64') ? 2 : 4);
    return most > least ? [most, least] : [least];
  }

  private find(it: Expression): number | undefined {
    const strides = operandsOf(it).map((operand) => this.of(operand));
    if (strides.every((stride) => stride === 0)) return 0;
    const [a, b] = strides;
    if (it.kind !== 'binary' || a === undefined || b === undefined) return undefined;
    const { operator, left, right } = it;
    if (operator === '+' || operator === '-') return operator === '+' ? a + b : a - b;
    if (operator !== '*') return undefined;
    if (left.kind === 'literal') return left.value * b;
    return right.kind === 'literal' ? right.value * a : undefined;
  }
}
