// Puts counters of operations, loads and stores into a body: one addition for each counter in each
// stretch of statements that is run as a whole.
import { match } from 'ts-pattern';
import { assign, element, index, plus, select } from '../../loops/build.js';
import type { ArrayVariable, Comparison, Element, Expression } from '../../loops/program.js';
import { withBlasLoops } from '../blas.js';
import {
  contains,
  expressionsOf,
  isFlop,
  isReal,
  mapBlocks,
  operandsOf,
  typeOf,
  viewsOf,
} from '../inspect.js';
import type { TaskKind, TaskProgram, TaskStatement, View } from '../program.js';

export interface Counters {
  /** Of one element. */
  readonly flops: ArrayVariable;
  /** For each view, of two elements: its loads and its stores. */
  readonly accesses: ReadonlyMap<View, ArrayVariable>;
}

/** An amount is a literal, unless it depends on which side of a comparison is evaluated. */
type Charge = readonly [counter: Element, amount: Expression];

const counterArray = (name: string): ArrayVariable => ({
  kind: 'array',
  name,
  type: 'f64',
  writable: true,
});

function summed(charges: readonly Charge[]): Map<Element, Expression> {
  const sums = new Map<Element, Expression>();
  for (const [counter, amount] of charges) sums.set(counter, plus(sums.get(counter) ?? 0, amount));
  return sums;
}

const additions = (charges: readonly Charge[]): TaskStatement[] =>
  [...summed(charges)].map(([counter, amount]) => assign(counter, '+=', amount));

function either(when: readonly Comparison[], yes: Charge[], no: Charge[]): Charge[] {
  const [one, other] = [summed(yes), summed(no)];
  return [...new Set([...one.keys(), ...other.keys()])].map((counter) => [
    counter,
    select(when, one.get(counter) ?? 0, other.get(counter) ?? 0),
  ]);
}

class Instrumenter {
  private readonly flop: Charge;
  private readonly views = new Map<ArrayVariable, { load: Charge; store: Charge }>();

  constructor({ flops, accesses }: Counters) {
    this.flop = [element(flops, 0), index(1)];
    for (const [{ elements }, counts] of accesses)
      this.views.set(elements, {
        load: [element(counts, 0), index(1)],
        store: [element(counts, 1), index(1)],
      });
  }

  block(body: readonly TaskStatement[]): TaskStatement[] {
    const done: TaskStatement[] = [];
    let [stretch, fixed]: [TaskStatement[], Charge[]] = [[], []];
    const close = (): void => {
      done.push(...additions(fixed), ...stretch);
      [stretch, fixed] = [[], []];
    };
    for (const statement of body) {
      const charges = this.ofStatement(statement);
      fixed.push(...charges.filter(([, { kind }]) => kind === 'literal'));
      stretch.push(
        ...additions(charges.filter(([, { kind }]) => kind !== 'literal')),
        mapBlocks(statement, (inner) => this.block(inner)),
      );
      // What follows may be skipped, or may use counters that are only now declared.
      if (contains([statement], 'leave') || statement.kind === 'make-block') close();
    }
    close();
    return done;
  }

  private ofStatement(statement: TaskStatement): Charge[] {
    return match(statement)
      .with({ kind: 'require' }, { kind: 'fail' }, () => [])
      .with({ kind: 'if' }, ({ when }) => this.ofCondition(when))
      .with({ kind: 'assign' }, ({ target, operator, value }) => {
        const view = target.kind === 'element' ? this.views.get(target.array) : undefined;
        const adds = operator === '+=';
        return [
          ...[...operandsOf(target), value].flatMap((it) => this.ofExpression(it)),
          ...(adds && isReal(typeOf(target)) ? [this.flop] : []),
          ...(view ? [view.store, ...(adds ? [view.load] : [])] : []),
        ];
      })
      .otherwise((other) => expressionsOf(other).flatMap((it) => this.ofExpression(it)));
  }

  /** A comparison is evaluated only if those before it hold. */
  private ofCondition([first, ...others]: readonly Comparison[]): Charge[] {
    return [
      ...[first.left, first.right].flatMap((side) => this.ofExpression(side)),
      ...(others.length > 0 ? either([first], this.ofCondition(others), []) : []),
    ];
  }

  private ofExpression(expression: Expression): Charge[] {
    if (expression.kind === 'select') {
      const { when, yes, no } = expression;
      return [
        ...this.ofCondition(when),
        ...either(when, this.ofExpression(yes), this.ofExpression(no)),
      ];
    }
    const view = expression.kind === 'element' ? this.views.get(expression.array) : undefined;
    return [
      ...operandsOf(expression).flatMap((operand) => this.ofExpression(operand)),
      ...(isFlop(expression) ? [this.flop] : []),
      ...(view ? [view.load] : []),
    ];
  }
}

/** The counters are left for the printer to declare. */
export function instrumented(given: TaskProgram): { program: TaskProgram; counters: Counters } {
  const counters = {
    flops: counterArray('flops'),
    accesses: new Map(
      given.kinds.flatMap(viewsOf).map((view) => [view, counterArray(`${view.name}_accesses`)]),
    ),
  };
  const instrumenter = new Instrumenter(counters);
  const kinds = given.kinds
    .map(withBlasLoops)
    .map((kind): TaskKind => ({ ...kind, body: instrumenter.block(kind.body) }));
  return { program: { ...given, kinds }, counters };
}
