// Products of more factors than can be ordered exactly. A search proposes whole orders, and each of
// their intermediates becomes a tensor. One that several orders have is one class, with a node for
// each way to form it, so the plan may take a part from each.
import type { Loop } from '../../../emit/distributed/program.js';
import { type Deadline, type Steps, withoutPause } from '../../../src/extract/deadline.js';
import { upTo } from '../distribution.js';
import type { Equations, Index } from '../equations.js';
import { append, memo } from '../memo.js';
import { type Reading, readNetwork, type Searched, searchesOf } from '../networks/known.js';
import { DIVISOR } from '../networks/network.js';
import { Proposals } from '../networks/propose.js';
import { halved } from '../networks/slicing.js';
import { Tree } from '../networks/tree.js';
import {
  type Addend,
  areDivisors,
  distinct,
  dividendFirst,
  type Factor,
  indicesOf,
  loopOf,
  reframe,
  type Tensor,
  withFactors,
} from './forms.js';
import { EXACT_FACTORS } from './ordering.js';
import type { Scope } from './scope.js';
import { factorOf, type Table, whole } from './table.js';

/** The share of the time that is left which all the searches of a specification may take. */
const TIME_SHARE = 0.6;
/** The effort for a product that a rule has made, where the search cannot pause. */
const BRIEF = 0.05;
/** Parts of few factors are left to the other rules. In a long product, the parts are smaller. */
const LONG_PRODUCT = { factors: 64, part: 3 };

export const isNetwork = ({ factors }: Addend): boolean => factors.length > EXACT_FACTORS;

/** A part of a product: `scale` times the product of some factors, which are in its indices. */
interface Part {
  readonly factors: readonly Factor[];
  readonly scale: number;
}

export class Networks {
  private readonly searched: Map<string, Searched>;
  private readonly forms = new Map<Tensor, Addend[]>();

  /** @param largest The most elements that an intermediate should have. */
  constructor(
    equations: Equations,
    private readonly table: Table,
    private readonly scope: Scope,
    private readonly largest = Infinity,
  ) {
    this.searched = searchesOf(equations);
  }

  /** Searches ahead for the products that are written, since a rule cannot pause. */
  async prepare(deadline: Deadline): Promise<void> {
    const addends = this.table.algebra ? this.table.tensors.flatMap((it) => it.addends) : [];
    const products = addends.filter(isNetwork);
    const time = deadline.portion(TIME_SHARE);
    for (const [done, addend] of products.entries()) {
      deadline.check();
      const reading = this.read(addend);
      const key = JSON.stringify(reading.network);
      const isNew = !this.searched.has(key);
      const searched = memo(this.searched, key, () => startSearch(reading));
      const own = time.portion(1 / (products.length - done));
      const steps = searched.proposals.search(1);
      while (isNew && !searched.isLate && !steps.next().done)
        searched.isLate = !(await own.proceed());
      await deadline.run(this.slice(searched, reading));
    }
  }

  /** The ways to form a tensor that an order has made, beside the one that defines it. */
  otherForms(tensor: Tensor): readonly Addend[] {
    return this.forms.get(tensor) ?? [];
  }

  /** The product as one of two factors, for each order. If it is sliced, that is one pass of a loop. */
  orders(addend: Addend, sum: Tensor, name: string, scope: Scope): Addend[] {
    const reading = this.read(addend);
    const written = (): Tree[] => [Tree.asWritten(reading.network)];
    if (!this.table.algebra) return this.enter(addend, reading, written(), name, 1);
    const searched = memo(this.searched, JSON.stringify(reading.network), () => {
      const fresh = startSearch(reading);
      for (const steps = fresh.proposals.search(BRIEF); !steps.next().done;) scope.checkTime();
      return fresh;
    });
    scope.drop(searched.isLate ? 'late' : 'orders');
    const canLoop = !sum.constant && !sum.loop && !loopOf(addend);
    const lean = canLoop ? withoutPause(this.slice(searched, reading)) : undefined;
    const trees = (lean ? [lean] : searched.proposals.trees).filter(keepsDivisions);
    if (lean) scope.drop('blocks');
    const source = lean && trees.length > 0 ? this.onePass(addend, reading, lean) : addend;
    const part = addend.factors.length > LONG_PRODUCT.factors ? LONG_PRODUCT.part : EXACT_FACTORS;
    return this.enter(source, reading, trees.length > 0 ? trees : written(), name, part);
  }

  private read({ factors, axes, order }: Addend): Reading {
    const mayInvert = this.scope.expands || areDivisors(factors);
    const operands = factors.map(({ tensor, indices, divides }) => ({
      indices,
      constant: tensor.constant,
      divides: divides && !mayInvert,
    }));
    const extents = axes.map(({ extent }) => extent);
    return readNetwork(operands, upTo(order), extents, this.scope);
  }

  /** The first order that is lean enough, or else the leanest. Nothing, if that has no slices. */
  private *slice({ proposals, leaner }: Searched, reading: Reading): Steps<Tree | undefined> {
    let [tree] = proposals.trees;
    for (let level = 0; tree.largest > this.largest; level++) {
      if (level === leaner.length) leaner.push(yield* halved(tree, reading.diagonals));
      const next = leaner[level];
      if (!next) break;
      tree = next;
      this.scope.checkTime();
    }
    return tree.network.passes > 1 ? tree : undefined;
  }

  /** The number of a pass has one digit for each sliced index. */
  private onePass(addend: Addend, { indices }: Reading, { network }: Tree): Addend {
    const loop: Loop = { count: network.passes };
    const [axes, factors] = [[...addend.axes], [...addend.factors]];
    let every = 1;
    indices.forEach((index, number) => {
      const block = network.extents[number];
      const digit = { every, blocks: axes[index].extent / block };
      if (digit.blocks === 1) return;
      every *= digit.blocks;
      axes[index] = { ...axes[index], extent: block };
      factors.forEach((factor, at) => {
        const mode = factor.indices.indexOf(index);
        if (mode < 0) return;
        const tensor = this.table.slice(factor.tensor, mode, block, loop, digit);
        factors[at] = { ...factor, tensor };
      });
    });
    return { ...addend, axes, factors };
  }

  /** From the leaves up, so that a long chain takes linear time. A part keeps up to `most` factors. */
  private enter(
    addend: Addend,
    { indices }: Reading,
    trees: readonly Tree[],
    name: string,
    most: number,
  ): Addend[] {
    const known = new Map<bigint, Part>();
    const firstNew = this.table.tensors.length;
    return trees.map((tree) => {
      const sets = addend.factors.map((_, leaf) => 1n << BigInt(leaf));
      const parts = addend.factors.map((factor): Part => ({ factors: [factor], scale: 1 }));
      const counts = addend.factors.map(() => 1);
      const close = (node: number): Part => {
        if (node < tree.leaves) return parts[node];
        const legs = new Set(tree.legs[node].map((number) => indices[number]));
        const closed = known.get(sets[node]);
        // The rules may have been through an older tensor already.
        if (closed && counts[node] > most && closed.factors[0].tensor.id >= firstNew)
          this.addForm(addend, closed, parts[node]);
        return memo(known, sets[node], () => this.formed(addend, parts[node], legs, name));
      };
      for (const node of tree.steps()) {
        const children = [tree.left[node], tree.right[node]];
        sets[node] = sets[children[0]] | sets[children[1]];
        counts[node] = counts[children[0]] + counts[children[1]];
        const [a, b] = children.map((child) => (counts[node] > most ? close(child) : parts[child]));
        parts[node] = { factors: [...a.factors, ...b.factors], scale: a.scale * b.scale };
      }
      const { factors, scale } = parts[tree.root];
      return withFactors(addend, dividendFirst(factors), addend.coefficient * scale);
    });
  }

  /** A part as one factor. */
  private formed(addend: Addend, part: Part, legs: ReadonlySet<Index>, name: string): Part {
    const { table } = this;
    const all = indicesOf(part.factors);
    const free = all.filter((index) => legs.has(index));
    // a / b / c = a / (b c)
    const divides = areDivisors(part.factors) && free.length === all.length;
    const factors = divides ? part.factors.map((it) => ({ ...it, divides: false })) : part.factors;
    let view = table.view([reframe(addend, free, dividendFirst(factors), part.scale)], name);
    if (divides && view.scale !== 1) view = whole(table.scaled(view, name, addend.lineage));
    return { factors: [factorOf(view, free, divides)], scale: view.scale };
  }

  private addForm(addend: Addend, { factors: [closed], scale }: Part, part: Part): void {
    if (closed.divides) return;
    const form = reframe(addend, closed.indices, dividendFirst(part.factors), part.scale / scale);
    append(this.forms, closed.tensor, form);
  }
}

const startSearch = ({ network }: Reading): Searched => ({
  proposals: new Proposals(network),
  leaner: [],
});

/** A sum of reciprocals is no way to divide. */
const keepsDivisions = ({ legs, left, right, marks, leaves }: Tree): boolean =>
  legs.every(
    (own, node) =>
      node < leaves ||
      !(marks[node] & DIVISOR) ||
      distinct([...legs[left[node]], ...legs[right[node]]]).length === own.length,
  );
