// The algebra as rules. `(tensor[t])` is a tensor of the table. It equals a chain of nodes
// `(plus[increment] rest factors...)` that starts at its own `(zero[t])`, so the partial sums of
// one tensor belong to no other, and can be updated in place.
import { rewrite, term, type Rule, type Term } from '../../../src/index.js';
import { upTo } from '../distribution.js';
import { cutsOf, type Blocking, type Cut } from './blocking.js';
import {
  isConstant,
  isView,
  loopOf,
  sums,
  withFactors,
  type Addend,
  type Tensor,
} from './forms.js';
import { bestOrders, flatten, leftToRight, untidyFactors } from './products.js';
import type { Scope } from './scope.js';
import { FUSED_ADDENDS, Increments, isLocal, type Increment, type Stage } from './steps.js';
import { arrange, factorOut, multiplyOut } from './sums.js';
import type { Table } from './table.js';

/** Once the rules have made this many increments, only those that a plan needs go on. */
const MOST_INCREMENTS = 20_000;

export const tensorTerm = ({ id }: Tensor): Term => term('tensor', [], id);

type Rewrite = (increment: Increment, rest: Term) => Term[];

export class Algebra {
  readonly increments = new Increments();
  private readonly cuts = new Map<Addend, Cut[]>();
  private readonly blocks = new Map<Addend, Tensor>();

  constructor(
    private readonly table: Table,
    private readonly scope: Scope,
    private readonly blocking?: Blocking,
  ) {}

  rules(): Rule<undefined>[] {
    const { table, scope, blocking } = this;
    const produces = ['plus', 'zero', 'tensor', 'slice'];
    const rule = (name: string, make: Rewrite, start = '?rest'): Rule<undefined> =>
      rewrite<undefined, { id: number }>(
        name,
        `(plus[?id] ${start} ?factors...)`,
        ({ id }, { classes }) => {
          const increment = this.increments.all[id];
          return make(increment, classes.rest ?? term('zero', [], increment.sum.id));
        },
        { produces },
      );
    /** A rule that replaces one addend by another. */
    const reform = (
      name: string,
      from: readonly Stage[],
      to: Stage,
      make: (addend: Addend, sum: Tensor) => Addend[],
    ): Rule<undefined> =>
      rule(name, ({ sum, addends, stage }, rest) =>
        addends.length === 1 && from.includes(stage)
          ? make(addends[0], sum).map((addend) => this.plus(sum, [addend], to, rest))
          : [],
      );
    const whole: Stage[] = ['written', 'rewritten'];
    const open: Stage[] = [...whole, 'ordered'];

    const needed = [
      rewrite<undefined, { id: number }>(
        'gather',
        '(tensor[?id])',
        ({ id }) => this.gather(table.tensors[id]),
        { produces },
      ),
      // S + (a + b) = (S + a) + b
      rule('add-in-turn', (increment, rest) => this.inTurn(increment, rest)),
      // a + B C = B C + a, which saves the copy of a.
      rule('commute', (increment, zero) => this.commute(increment, zero), '(zero)'),
      // Diagonals, and indices that one factor alone has, go before the product.
      reform('sum-early', open, 'ordered', (addend, sum) => {
        const groups = untidyFactors(addend).map((factor) => [factor]);
        return groups.length > 0 ? [table.grouped(addend, groups, partName(sum))] : [];
      }),
      // A B C = (A B) C = A (B C) = (A C) B
      reform('order-product', open, 'ordered', (addend, sum) => {
        if (addend.factors.length < 3 || untidyFactors(addend).length > 0) return [];
        if (!table.algebra) return [leftToRight(table, addend, partName(sum))];
        return bestOrders(table, addend, partName(sum), scope).slice(
          0,
          this.hasRoom() ? undefined : 1,
        );
      }),
      // S + A B = S + X, where X = A B has a layout of its own, and may be shared or constant.
      reform('form-apart', whole, 'landed', (addend, sum) => {
        const isFixed = table.hoists && isConstant(addend) && !sum.constant && !isView(addend);
        if (addend.factors.length === 0 || (isLocal(addend, false) && !isFixed)) return [];
        const landed = table.grouped(addend, [addend.factors], partName(sum));
        return landed.factors[0].tensor === sum ? [] : [landed];
      }),
    ];
    const algebraic = [
      // A X = A B C, where X = B C has no other use.
      reform('flatten', ['written'], 'rewritten', (addend) =>
        [flatten(table, addend, scope) ?? []].flat(),
      ),
      // A (B + C) = A B + A C
      rule('multiply-out', ({ sum, addends, stage }, rest) => {
        const [addend] = addends;
        // A sum outside a loop must get all that a pass adds to it from one step.
        const applies =
          addends.length === 1 && whole.includes(stage) && loopOf(addend) === sum.loop;
        if (!applies || !this.hasRoom()) return [];
        return multiplyOut(addend, scope).map((each) => this.plus(sum, each, 'rewritten', rest));
      }),
      // A B + A C = A (B + C), which also moves a transposition from one factor to the other.
      rule('factor', ({ sum, addends }, rest) =>
        addends.length > 1 && this.hasRoom()
          ? factorOut(table, addends, `${stem(sum)}_sum`, scope).map((addend) =>
              this.plus(sum, [addend], 'rewritten', rest),
            )
          : [],
      ),
      // A / B = A (1 / B), so that a sum over them is a matrix product.
      reform('invert', whole, 'ordered', (addend, sum) => {
        const divisors = addend.factors.filter(({ divides }) => divides);
        const applies = sums(addend) && addend.factors.length > 1 && divisors.length > 0;
        if (!applies || !scope.expands) return [];
        return [
          table.grouped(
            addend,
            divisors.map((factor) => [factor]),
            partName(sum),
          ),
        ];
      }),
    ];
    return [
      ...needed,
      ...(table.algebra ? algebraic : []),
      ...(blocking
        ? [rule('block', (increment, rest) => this.block(increment, rest, blocking))]
        : []),
    ];
  }

  private hasRoom(): boolean {
    const isFull = this.increments.all.length > MOST_INCREMENTS;
    if (isFull) this.scope.drop('size');
    return !isFull;
  }

  private plus(
    sum: Tensor,
    addends: readonly Addend[],
    stage: Stage,
    rest: Term,
    into?: Increment['into'],
  ): Term {
    this.scope.checkTime();
    const increment = this.increments.of(sum, addends, stage, into);
    const factors = increment.addends.flatMap((addend) => addend.factors);
    return term('plus', [rest, ...factors.map(({ tensor }) => tensorTerm(tensor))], increment.id);
  }

  private gather(sum: Tensor): Term[] {
    const { table } = this;
    if (sum.slice) return [term('slice', [tensorTerm(sum.slice.of)], sum.id)];
    if (sum.addends.length === 0) return [];
    const runs = table.algebra
      ? arrange(table, sum, this.scope)
      : sum.addends.map((each) => [each]);
    // The leading addends are one increment, which may be fused, or may commute.
    const isPlain = (run: Addend[]): boolean => run.length === 1 && isLocal(run[0], table.algebra);
    const plain = runs.slice(0, FUSED_ADDENDS).findIndex((run) => !isPlain(run));
    const leading = plain < 0 ? FUSED_ADDENDS : plain === 1 && runs[1].length === 1 ? 2 : plain;
    if (leading > 1) runs.splice(0, leading, runs.slice(0, leading).flat());
    const zero = term('zero', [], sum.id);
    return [runs.reduce((rest, run) => this.plus(sum, run, 'written', rest), zero)];
  }

  private inTurn({ sum, addends, stage }: Increment, rest: Term): Term[] {
    if (addends.length < 2) return [];
    const first = addends.length <= FUSED_ADDENDS ? addends.length - 1 : 1;
    const runs = [addends.slice(0, first), ...addends.slice(first).map((addend) => [addend])];
    return [runs.reduce((before, run) => this.plus(sum, run, stage, before), rest)];
  }

  private commute({ sum, addends, stage }: Increment, zero: Term): Term[] {
    const [a, b] = addends;
    const { algebra } = this.table;
    if (addends.length !== 2 || !isLocal(a, algebra) || isLocal(b, algebra)) return [];
    return [this.plus(sum, [a], stage, this.plus(sum, [b], stage, zero))];
  }

  /** S + A B = S + the sum of A' B' over the blocks of an index, or their concatenation. */
  private block({ sum, addends, stage }: Increment, rest: Term, blocking: Blocking): Term[] {
    const [addend] = addends;
    const applies = addends.length === 1 && stage === 'written' && sum.role !== 'derived';
    if (!applies || sum.constant || !blocking.origins.has(addend.lineage.origin)) return [];
    this.scope.drop('blocks');
    const cuts = this.cuts.get(addend) ?? cutsOf(this.table, addend, blocking);
    this.cuts.set(addend, cuts);
    return cuts.flatMap(({ index, loop, addend: pass }) => {
      if (index >= addend.order) {
        // A loop can only add, so a sum that starts with one is cleared first. Both forms are
        // offered, and the one that does not suit `rest` is never a kernel.
        const cleared = this.plus(sum, [withFactors(addend, [], 0)], 'landed', rest);
        return [rest, cleared].map((start) => this.plus(sum, [pass], 'rewritten', start));
      }
      const tensor = this.blockOf(pass, sum, loop);
      const block = { ...addend, coefficient: 1, axes: addend.axes.slice(0, addend.order) };
      const factors = [{ tensor, indices: upTo(addend.order), divides: false }];
      return [this.plus(sum, [{ ...block, factors }], 'inserted', rest, { mode: index, loop })];
    });
  }

  private blockOf(pass: Addend, sum: Tensor, loop: Cut['loop']): Tensor {
    const tensor = this.blocks.get(pass) ?? this.table.inLoop([pass], `${sum.name}_block`, loop);
    this.blocks.set(pass, tensor);
    return tensor;
  }
}

const stem = ({ name, role }: Tensor): string =>
  role === 'derived' ? name.replace(/_(product|sum)$/, '') : name;
const partName = (sum: Tensor): string => `${stem(sum)}_product`;
