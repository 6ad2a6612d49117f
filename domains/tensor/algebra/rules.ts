// The algebra as rules. A pattern cannot say which indices a product shares, so each identity is a
// function from what a node adds to the other ways to add it.
import type { Match, Rule, Term } from '../../../src/index.js';
import { type Blocking, Cones } from './blocks/cones.js';
import { passOf } from './blocks/nests.js';
import { nestsFor } from './blocks/proposals.js';
import { Rescaling } from './blocks/rescaling.js';
import { algebra } from './components.js';
import {
  type Addend,
  type Definition,
  type Factor,
  isConstant,
  isPass,
  isView,
  loopOf,
  sums,
  type Tensor,
  withFactors,
} from './forms.js';
import { fusedForms } from './fusion.js';
import { withIntermediates } from './intermediates.js';
import { isNetwork, type Networks } from './networks.js';
import { bestOrders, flatten, leftToRight, untidyFactors } from './products.js';
import { LEFT_OUT, type Scope } from './scope.js';
import { sharingIn } from './sharing.js';
import { FUSED_ADDENDS, type Increment, type Increments, isLocal, type Stage } from './steps.js';
import { arrange, factorOut, multiplyOut } from './sums.js';
import { blockName, type Table } from './table.js';

/** Once the rules have made this many increments, only those that a plan needs go on. */
const MOST_INCREMENTS = 20_000;

const WHOLE: readonly Stage[] = ['written', 'rewritten'];
const OPEN: readonly Stage[] = [...WHOLE, 'ordered'];

const { rewrite, terms } = algebra;
const produces = ['plus', 'zero', 'tensor', 'slice'] as const;

/** Increments that are added one after another. */
type Chain = readonly Increment[];
type Identity<Subject> = (subject: Subject, scope: Scope) => Chain[];

export function algebraRules(
  table: Table,
  increments: Increments,
  networks: Networks,
  given: Scope,
  blocking?: Blocking,
): Rule<undefined>[] {
  const isShared = sharingIn(table, given);

  /**
   * Works out the chains of each subject once, and puts them on top of `rest` for each match. Of equal
   * sums the first to be formed stands for all, so subjects go in their own order, not the matches'.
   */
  function applying<Subject>(
    subjects: readonly Subject[],
    identity: Identity<Subject>,
  ): (id: number, rest: Term, match: Pick<Match, 'dropped'>) => Term[] {
    const known: { chains: Chain[]; dropped: string[] }[] = [];
    return (id, rest, match) => {
      while (known.length <= id) {
        const dropped: string[] = [];
        const drop: Scope['drop'] = (what) => void dropped.push(LEFT_OUT[what]);
        known.push({ chains: identity(subjects[known.length], { ...given, drop }), dropped });
      }
      const { chains, dropped } = known[id];
      for (const what of dropped) match.dropped(what);
      return chains.map((chain) => chain.reduce(plus, rest));
    };
  }

  function rule(name: string, identity: Identity<Increment>): Rule<undefined> {
    const apply = applying(increments.all, identity);
    return rewrite(
      name,
      '(plus[?id] ?rest ?factors...)',
      ({ id }, match) => apply(id, match.classes.rest, match),
      { produces },
    );
  }

  /** A rule that gives a tensor another definition. */
  function redefine(name: string, identity: Identity<Tensor>): Rule<undefined> {
    const apply = applying(table.tensors, identity);
    return rewrite(name, 'tensor[?id]', ({ id }, match) => apply(id, terms.zero(id), match), {
      produces,
    });
  }

  /** A rule that replaces one addend by another. */
  const reform = (
    name: string,
    from: readonly Stage[],
    to: Stage,
    make: (addend: Addend, sum: Tensor, scope: Scope) => Addend[],
  ): Rule<undefined> =>
    rule(name, ({ sum, addends, stage }, scope) =>
      addends.length === 1 && from.includes(stage)
        ? make(addends[0], sum, scope).map((addend) => [increments.of(sum, [addend], to)])
        : [],
    );

  /** Each of these factors becomes a tensor of its own. */
  const apart = (addend: Addend, factors: readonly Factor[], sum: Tensor): Addend[] => {
    const groups = factors.map((factor) => [factor]);
    return groups.length > 0 ? [table.grouped(addend, groups, partName(sum))] : [];
  };

  /**
   * A loop can only add, so a sum that starts with one is cleared first. Both forms are offered, and
   * the one that does not suit `rest` is never a kernel.
   */
  function overPasses(sum: Tensor, pass: Addend): Chain[] {
    const cleared = increments.of(sum, [withFactors(pass, [], 0)], 'landed');
    const added = increments.of(sum, [pass], 'rewritten');
    return [[added], [cleared, added]];
  }

  function hasRoom(scope: Scope): boolean {
    const isFull = increments.all.length > MOST_INCREMENTS;
    if (isFull) scope.drop('size');
    return !isFull;
  }

  function chainOf(sum: Tensor, addends: readonly Addend[], scope: Scope): Chain {
    const runs = table.algebra
      ? arrange(table, { ...sum, addends }, scope)
      : addends.map((each) => [each]);
    // The leading addends are one increment, which may be fused, or may commute.
    const isPlain = (run: Addend[]): boolean => run.length === 1 && isLocal(run[0], table.algebra);
    if (runs.length === 0) return [];
    const plain = runs.slice(0, FUSED_ADDENDS).findIndex((run) => !isPlain(run));
    const leading = plain < 0 ? FUSED_ADDENDS : plain === 1 && runs[1].length === 1 ? 2 : plain;
    if (leading > 1) runs.splice(0, leading, runs.slice(0, leading).flat());
    return runs.map((run) => increments.of(sum, run, 'written'));
  }

  const gather = applying(table.tensors, (sum, scope) => {
    const { addends, mapping, stack } = sum;
    if (mapping) return [[increments.mapping(sum, mapping)]];
    if (stack) return [[increments.inserting(sum, stack)]];
    if (addends.length === 0) return [];
    return isPass(addends[0], sum) ? overPasses(sum, addends[0]) : [chainOf(sum, addends, scope)];
  });

  const commute = applying(increments.all, ({ sum, addends, stage }) => {
    const [a, b] = addends;
    if (addends.length !== 2 || !isLocal(a, table.algebra) || isLocal(b, table.algebra)) return [];
    return [[b, a].map((addend) => increments.of(sum, [addend], stage))];
  });

  const needed = [
    rewrite(
      'gather',
      'tensor[?id]',
      ({ id }, match) => {
        const { slice } = table.tensors[id];
        const cut = slice ? [terms.slice(id, terms.tensor(slice.of.id))] : [];
        return [...cut, ...gather(id, terms.zero(id), match)];
      },
      { produces },
    ),
    // S + (a + b) = (S + a) + b
    rule('add-in-turn', ({ sum, addends, stage }) => {
      if (addends.length < 2) return [];
      const first = addends.length <= FUSED_ADDENDS ? addends.length - 1 : 1;
      const runs = [addends.slice(0, first), ...addends.slice(first).map((addend) => [addend])];
      return [runs.map((run) => increments.of(sum, run, stage))];
    }),
    // a + B C = B C + a, which saves the copy of a.
    rewrite(
      'commute',
      '(plus[?id] zero[?sum] ?factors...)',
      ({ id, sum }, match) => commute(id, terms.zero(sum), match),
      { produces },
    ),
    // Diagonals, and indices that one factor alone has, go before the product.
    reform('sum-early', OPEN, 'ordered', (addend, sum) =>
      apart(addend, untidyFactors(addend), sum),
    ),
    // A B C = (A B) C = A (B C) = (A C) B
    reform('order-product', OPEN, 'ordered', (addend, sum, scope) => {
      if (addend.factors.length < 3 || isNetwork(addend) || untidyFactors(addend).length > 0)
        return [];
      if (!table.algebra) return [leftToRight(table, addend, partName(sum))];
      const orders = bestOrders(table, addend, partName(sum), scope, isShared);
      return hasRoom(scope) ? orders : orders.slice(0, 1);
    }),
    // The same for many factors, by whole orders. Under a memory limit, it is a sum over slices.
    rule('order-network', ({ sum, addends, stage }, scope) => {
      const [addend] = addends;
      const applies = addends.length === 1 && OPEN.includes(stage) && isNetwork(addend);
      if (!applies || untidyFactors(addend).length > 0) return [];
      return networks
        .orders(addend, sum, partName(sum), scope)
        .flatMap((order) =>
          loopOf(order) === loopOf(addend)
            ? [[increments.of(sum, [order], 'ordered')]]
            : overPasses(sum, order),
        );
    }),
    // A part of a network as one order forms it, or as another does.
    redefine('recombine', (sum) =>
      networks.otherForms(sum).map((form) => [increments.of(sum, [form], 'written')]),
    ),
    // S + A B = S + X, where X = A B has a layout of its own, and may be shared or constant.
    reform('form-apart', WHOLE, 'landed', (addend, sum) => {
      const isFixed = table.hoists && isConstant(addend) && !sum.constant && !isView(addend);
      if (addend.factors.length === 0 || (isLocal(addend, false) && !isFixed)) return [];
      const landed = table.grouped(addend, [addend.factors], partName(sum));
      return landed.factors[0].tensor === sum ? [] : [landed];
    }),
  ];
  const algebraic = [
    // A X = A B C, where X = B C has no other use.
    reform('flatten', ['written'], 'rewritten', (addend, _, scope) =>
      [flatten(table, addend, scope) ?? []].flat(),
    ),
    // A (B + C) = A B + A C
    rule('multiply-out', ({ sum, addends, stage }, scope) => {
      const [addend] = addends;
      // A sum outside a loop must get all that a pass adds to it from one step.
      const applies = addends.length === 1 && WHOLE.includes(stage) && !isPass(addend, sum);
      if (!applies || !hasRoom(scope)) return [];
      return multiplyOut(addend, scope).map((each) => [increments.of(sum, each, 'rewritten')]);
    }),
    // A B + A C = A (B + C), which also moves a transposition from one factor to the other.
    rule('factor', ({ sum, addends }, scope) => {
      if (addends.length < 2 || !hasRoom(scope)) return [];
      const products = factorOut(table, addends, `${stem(sum)}_sum`, scope);
      return products.map((addend) => [increments.of(sum, [addend], 'rewritten')]);
    }),
    // A C + A D + B C + B D = (A + B) (C + D), which is formed once for all its transpositions.
    redefine('find-intermediates', (sum, scope) => {
      const addends = hasRoom(scope) && withIntermediates(table, sum, stem(sum), scope);
      return addends ? [chainOf(sum, addends, scope)] : [];
    }),
    // A / B = A (1 / B), so that a sum over them is a matrix product.
    reform('invert', WHOLE, 'ordered', (addend, sum, { expands }) => {
      const divisors = addend.factors.filter(({ divides }) => divides);
      return expands && sums(addend) && addend.factors.length > 1
        ? apart(addend, divisors, sum)
        : [];
    }),
  ];
  // f(X) = f(g(A, B)) in one pass, where X = g(A, B) element by element.
  const fuse = redefine('fuse', (sum, scope) =>
    (hasRoom(scope) ? fusedForms(table, sum, partName(sum)) : []).flatMap(({ mapping, rest }) =>
      rest.length > 0 && !table.algebra
        ? []
        : [[increments.mapping(sum, mapping), ...chainOf(sum, rest, scope)]],
    ),
  );

  function blockRules(cones: Cones): Rule<undefined>[] {
    const rescaling = new Rescaling(table, cones);
    function inBlocks(sum: Tensor, sink: Definition, scope: Scope): Chain[] {
      if (!cones.isSink(sum, sink) || !hasRoom(scope)) return [];
      scope.drop('blocks');
      return nestsFor(sink, cones, scope).flatMap((nest) => {
        const pass = passOf(table, cones, sum, sink, nest);
        if ('block' in pass) return [[increments.inserting(sum, pass)]];
        if (loopOf(pass)) return overPasses(sum, pass);
        const total = table.grouped(pass, [pass.factors], blockName(sum));
        return [[increments.of(sum, [total], 'ordered')]];
      });
    }
    return [
      // S + A B = S + the sum of A' B' over the blocks of some indices, or their concatenation.
      rule('block', ({ sum, addends, stage }, scope) =>
        addends.length === 1 && WHOLE.includes(stage) && !loopOf(addends[0])
          ? inBlocks(sum, { addends }, scope)
          : [],
      ),
      // The same for a function, and for all the addends of a sum at once.
      redefine('block-whole', (sum, scope) =>
        sum.mapping || sum.addends.length > 1 ? inBlocks(sum, sum, scope) : [],
      ),
      // max S = the maximum of the maxima of its blocks.
      redefine('block-extreme', (sum, scope) =>
        rescaling
          .extremes(sum)
          .map((form) => (scope.drop('blocks'), [increments.mapping(sum, form)])),
      ),
      // Σ exp(S - m) V = Σ exp(M - m) Σ exp(S' - M) V', where M is the maximum of the block S' alone.
      reform('rescale', table.algebra ? WHOLE : [], 'rewritten', (addend, sum) =>
        isPass(addend, sum) ? [] : rescaling.sums(addend, blockName(sum)),
      ),
    ];
  }
  return [
    ...needed,
    ...(table.algebra ? algebraic : []),
    ...(given.fuses ? [fuse] : []),
    ...(blocking ? blockRules(new Cones(table, blocking, given)) : []),
  ];
}

function plus(rest: Term, { id, addends }: Increment): Term {
  const factors = addends.flatMap((addend) => addend.factors);
  const operands = factors.map(({ tensor }) => terms.tensor(tensor.id));
  return terms.plus(id, rest, ...operands);
}

const stem = ({ name, role }: Tensor): string =>
  role === 'derived' ? name.replace(/_(product|sum)$/, '') : name;
const partName = (sum: Tensor): string => `${stem(sum)}_product`;
