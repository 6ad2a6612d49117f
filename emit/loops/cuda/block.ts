// The program of one thread in a block that runs statements together.
//
// All threads take the same path and hold the same variables. They share out the passes of vector
// loops, and the first thread makes every other store. A barrier stands wherever two threads could
// otherwise touch one element, one of them to write it.
import {
  assign,
  branch,
  compare,
  declare,
  literal,
  loops,
  plus,
  times,
  variable,
} from '../build.js';
import {
  allExpressions,
  allStatements,
  assignedVariables,
  expressionsOf,
  type Named,
  namedIn,
  nestOf,
  storesOf,
} from '../inspect.js';
import type {
  ArrayVariable,
  Element,
  Expression,
  For,
  Procedure,
  Statement,
  Variable,
} from '../program.js';
import { countersAt, countOf, isRectangular, mostPasses, slope } from './nests.js';
import { Substitution } from './substitute.js';

const INTRINSIC = { comment: [], parameters: [], body: [] };

export const BARRIER: Procedure = { ...INTRINSIC, name: 'syncthreads' };
/** Gives every thread the sum of the variable over the block. */
export const BLOCK_SUM: Procedure = {
  ...INTRINSIC,
  name: 'sumOverBlock',
  parameters: [variable('part')],
};

export const barrier: Statement = { kind: 'call', callee: BARRIER, arguments: [] };

interface Access {
  readonly array: ArrayVariable;
  readonly writes: boolean;
  /** Accesses with one owner give each element to one thread, so program order is enough. */
  readonly owner?: string;
}

const FIRST_THREAD = 'first';

const clash = (earlier: readonly Access[], later: readonly Access[]): boolean =>
  earlier.some((a) =>
    later.some(
      (b) =>
        a.array === b.array &&
        (a.writes || b.writes) &&
        (a.owner === undefined || a.owner !== b.owner),
    ),
  );

function union(known: readonly Access[], more: readonly Access[]): Access[] {
  const all = [...known];
  for (const b of more)
    if (!all.some((a) => a.array === b.array && a.writes === b.writes && a.owner === b.owner))
      all.push(b);
  return all;
}

const elementsIn = (expressions: readonly Expression[]): Element[] =>
  expressions.flatMap(allExpressions).filter((part) => part.kind === 'element');

const readsOf = (statement: Statement): Access[] =>
  elementsIn(expressionsOf(statement)).map(({ array }) => ({ array, writes: false }));

function accessesOf(statement: Statement, ownerOf: (at: Element) => string | undefined): Access[] {
  const stores = new Set(storesOf([statement]));
  const elements = elementsIn(allStatements([statement]).flatMap(expressionsOf));
  return union(
    [],
    elements.map((at) => ({ array: at.array, writes: stores.has(at), owner: ownerOf(at) })),
  );
}

export const isVector = (statement: Statement): statement is For & { schedule: 'vector' } =>
  statement.kind === 'for' && statement.schedule === 'vector';

/** Statements, and the accesses since their last barrier. */
interface Shared {
  readonly statements: Statement[];
  readonly open: readonly Access[];
}

const barriersIn = ({ statements }: Shared): number =>
  allStatements(statements).filter((statement) => statement === barrier).length;

export class Block {
  private readonly numbers = new Map<Named, number>();

  /** @param fixed Variables that keep one value for as long as the statements run. */
  constructor(
    private readonly thread: Variable,
    private readonly threads: number,
    private readonly fixed: ReadonlySet<Named>,
  ) {}

  share(body: readonly Statement[], before: readonly Access[] = []): Shared {
    const statements: Statement[] = [];
    let open = before;
    const waitFor = (accesses: readonly Access[]): void => {
      if (!clash(open, accesses)) return;
      statements.push(barrier);
      open = [];
    };
    const touch = (accesses: readonly Access[]): void => {
      waitFor(accesses);
      open = union(open, accesses);
    };
    for (const statement of body) {
      const holdsVector = allStatements([statement]).some(isVector);
      if (isVector(statement)) {
        touch(accessesOf(statement, (at) => this.laneOf(at, statement)));
        statements.push(...this.spread(statement));
      } else if (!holdsVector && storesOf([statement]).length === 0) {
        touch(accessesOf(statement, () => undefined));
        statements.push(statement);
      } else if (!holdsVector && assignedVariables([statement]).length === 0) {
        touch(accessesOf(statement, () => FIRST_THREAD));
        statements.push(...branch([compare(this.thread, '==', 0)], [statement]));
      } else if (statement.kind === 'if') {
        touch(readsOf(statement));
        const [yes, no] = [statement.body, statement.otherwise].map((it) => this.share(it, open));
        statements.push({ ...statement, body: yes.statements, otherwise: no.statements });
        open = union(yes.open, no.open);
      } else if (statement.kind === 'for') {
        const bounds = readsOf(statement);
        touch(bounds);
        const [now, waited] = [open, bounds].map((it) => this.repeated(statement, it));
        // One barrier before the loop is cheaper than one more in each pass.
        const waits = barriersIn(waited) < barriersIn(now);
        const passes = waits ? waited : now;
        statements.push(...(waits ? [barrier] : []), { ...statement, body: passes.statements });
        open = passes.open;
      }
    }
    return { statements, open };
  }

  /** A pass also follows what the one before it left open. */
  private repeated(loop: For, before: readonly Access[]): Shared {
    const { statements, open } = this.share(loop.body, before);
    const either = union(before, open);
    const isSettled = either.length === before.length || mostPasses([loop]) <= 1;
    return isSettled ? { statements, open: either } : this.repeated(loop, either);
  }

  /** Text that two accesses share only if both give each element to the same thread. */
  private laneOf({ index }: Element, loop: For): string | undefined {
    const { counter, start, step } = loop;
    const moves = [...namedIn([index, start])].some((it) => it !== counter && !this.fixed.has(it));
    if (moves || nestOf(loop).length > 1 || !slope(index, counter)) return undefined;
    return JSON.stringify([index, start, step], (_, part: Expression) => {
      if (part.kind !== 'variable') return part;
      if (!this.numbers.has(part)) this.numbers.set(part, this.numbers.size);
      return part === counter ? 'counter' : `variable ${this.numbers.get(part)}`;
    });
  }

  /** Each thread adds into variables of its own, which are then added in a fixed order. */
  private spread(loop: For): Statement[] {
    const sums = assignedVariables([loop]);
    const parts = sums.map(({ name, type }) => variable(`${name}_part`, type));
    const own = new Substitution(sums.map((sum, n) => [sum, parts[n]]));
    return [
      ...parts.map((part) => declare(part, literal(part.type, 0))),
      ...own.block(this.lanes(nestOf(loop))),
      ...sums.flatMap((sum, n): Statement[] => [
        { kind: 'call', callee: BLOCK_SUM, arguments: [parts[n]] },
        assign(sum, '+=', parts[n]),
      ]),
    ];
  }

  /** Neighbouring threads take neighbouring passes of the innermost loop, so their accesses coalesce. */
  private lanes(nest: readonly For[]): Statement[] {
    const { thread, threads } = this;
    const [{ counter, start, end, step }, ...inner] = nest;
    const { body } = nest[nest.length - 1];
    if (inner.length === 0) {
      const first = plus(start, times(thread, step));
      return loops([{ counter, start: first, end, step: step * threads }], body);
    }
    if (!isRectangular(nest)) return loops([{ counter, start, end, step }], this.lanes(inner));
    const [lane, round, count] = [variable('lane'), variable('round'), countOf(nest)];
    const pass = [...countersAt(nest, lane), ...body];
    if (count.kind !== 'literal' || count.value <= threads)
      return loops([{ counter: lane, start: thread, end: count, step: threads }], pass);
    // nvcc unrolls only a loop that is as long for every thread. Its loads are then under way together.
    return loops(
      [{ counter: round, end: Math.ceil(count.value / threads) }],
      [
        declare(lane, plus(times(round, threads), thread)),
        ...branch(count.value % threads ? [compare(lane, '<', count)] : [], pass),
      ],
    );
  }
}
