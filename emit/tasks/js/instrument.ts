// Puts counters of operations, loads and stores into a body: one addition for each counter in each
// stretch of statements that is run as a whole.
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
import type { TaskProgram, TaskStatement, View } from '../program.js';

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

const once = (counters: ArrayVariable, place: number): Charge => [
  element(counters, place),
  index(1),
];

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

/** The counters are left for the printer to declare. */
export function instrumented(program: TaskProgram): [TaskProgram, Counters] {
  const flops = counterArray('flops');
  const flop = once(flops, 0);
  const accesses = new Map<View, ArrayVariable>();
  const views = new Map<ArrayVariable, { load: Charge; store: Charge }>();
  for (const view of program.kinds.flatMap(viewsOf)) {
    const counts = counterArray(`${view.name}_accesses`);
    accesses.set(view, counts);
    views.set(view.elements, { load: once(counts, 0), store: once(counts, 1) });
  }

  function ofExpression(it: Expression): Charge[] {
    if (it.kind === 'select')
      return [
        ...ofCondition(it.when),
        ...either(it.when, ofExpression(it.yes), ofExpression(it.no)),
      ];
    const own = it.kind === 'element' ? views.get(it.array)?.load : isFlop(it) && flop;
    return [...operandsOf(it).flatMap(ofExpression), ...(own ? [own] : [])];
  }

  /** A comparison is evaluated only if those before it hold. */
  const ofCondition = ([first, ...others]: readonly Comparison[]): Charge[] => [
    ...[first.left, first.right].flatMap(ofExpression),
    ...(others.length > 0 ? either([first], ofCondition(others), []) : []),
  ];

  function ofStatement(it: TaskStatement): Charge[] {
    if (it.kind === 'require' || it.kind === 'fail') return [];
    if (it.kind === 'if') return ofCondition(it.when);
    if (it.kind !== 'assign') return expressionsOf(it).flatMap(ofExpression);
    const { target, operator, value } = it;
    const view = target.kind === 'element' && views.get(target.array);
    // A `+=` also evaluates its target, and a `=` only the subscript.
    const evaluated = operator === '+=' ? [target] : operandsOf(target);
    return [
      ...[...evaluated, value].flatMap(ofExpression),
      ...(operator === '+=' && isReal(typeOf(target)) ? [flop] : []),
      ...(view ? [view.store] : []),
    ];
  }

  function counted(body: readonly TaskStatement[]): TaskStatement[] {
    const stretches: { fixed: Charge[]; statements: TaskStatement[] }[] = [];
    let isOpen = false;
    for (const statement of body) {
      if (!isOpen) stretches.push({ fixed: [], statements: [] });
      const { fixed, statements } = stretches[stretches.length - 1];
      const charges = ofStatement(statement);
      fixed.push(...charges.filter(([, { kind }]) => kind === 'literal'));
      statements.push(...additions(charges.filter(([, { kind }]) => kind !== 'literal')));
      statements.push(mapBlocks(statement, counted));
      // What follows may be skipped, or may use counters that are only now declared.
      isOpen = !contains([statement], 'leave') && statement.kind !== 'make-block';
    }
    return stretches.flatMap(({ fixed, statements }) => [...additions(fixed), ...statements]);
  }

  const kinds = program.kinds.map((it) => ({ ...it, body: counted(withBlasLoops(it).body) }));
  return [
    { ...program, kinds },
    { flops, accesses },
  ];
}
