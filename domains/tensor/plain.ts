// The plan that needs no search, so that a limit never leaves the user with none. Every tensor has
// the layout of the boundary, and each process computes its own block of each result, from operands
// that are whole along the summed indices. The time that it takes is linear in the specification.
import { equalLists, largestBlock, processCount } from '../../emit/distributed/layout.js';
import { packedShape } from '../../emit/distributed/packing.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Distribution,
} from '../../emit/distributed/program.js';
import type { StopReason } from '../../src/index.js';
import { plainSummary } from '../../src/result/summary.js';
import { EXACT_FACTORS } from './algebra/ordering.js';
import { Names } from './buffers.js';
import { type Arrangement, boundaryLayout } from './candidates/problem.js';
import { charge, kernelCost, productsOf } from './cost.js';
import type { Addend, Application, Equation, Index, Input, Operand, Sum } from './equations.js';
import { allocation, localStep, move } from './lower.js';
import { append, memo } from './memo.js';
import { type Draft, withLifetimes } from './memory/lifetimes.js';
import { knownTree, readNetwork, searchesOf } from './networks/known.js';
import { firstTree } from './networks/propose.js';
import { repacking } from './packing/kernels.js';
import type { Found, Task } from './search.js';
import type { Arithmetic } from './values.js';

/** A tensor with the indices that one equation gives its modes. */
interface Held {
  readonly tensor: DistributedTensor;
  readonly indices: readonly Index[];
  readonly divides?: boolean;
}

interface Term {
  readonly coefficient: number;
  readonly factors: readonly Held[];
}

/** The addends that one element-wise step adds up. */
const MOST_FUSED = 32;

export class PlainPlan {
  private readonly program: DistributedProgram;
  private readonly steps: Draft[] = [];
  private readonly productPrices = new Map<string, number>();
  private readonly names = new Names();
  private readonly named = new Map<string, DistributedTensor>();
  private readonly boundaries: Arrangement[] = [];
  /** The one whose steps are being written. */
  private equation: Equation;

  constructor(private readonly task: Task) {
    const { inputs, equations, outputs } = task.equations;
    const given = inputs.map(({ name, shape, packed }) =>
      this.tensor(name, packedShape(shape, packed?.pairs ?? [])),
    );
    for (const { name, sum, extents } of equations)
      this.named.set(name, this.tensor(name, pick(extents, sum.indices)));
    inputs.forEach((input, at) => this.named.set(input.name, this.unpacked(given[at], input)));
    [this.equation] = equations;
    const wanted = new Set(outputs);
    for (const equation of equations) {
      const { name, sum } = (this.equation = equation);
      if (!wanted.has(name)) this.allocate(this.find(name));
      this.addUp(sum, this.find(name));
    }
    const frame = {
      grid: task.grid,
      inputs: given,
      outputs: outputs.map((name) => this.find(name)),
      constants: given.filter((_, at) => inputs[at].constant),
    };
    this.program = withLifetimes(frame, this.steps);
  }

  /** As the result of a search that this limit has ended. */
  after(stopReason: StopReason): Found {
    const searched = [...searchesOf(this.task.equations).values()];
    const hasOrders = searched.some(({ proposals }) => proposals.hasImproved);
    const again = hasOrders ? new PlainPlan(this.task) : this;
    const { cost, program } = again.cost < this.cost ? again : this;
    return { ...plainSummary(cost, stopReason), program, appetites: new Map() };
  }

  private get cost(): number {
    return this.steps.reduce((sum, step) => sum + step.cost, 0);
  }

  private unpacked(given: DistributedTensor, { name, shape, packed }: Input): DistributedTensor {
    if (!packed) return given;
    const source = this.moved(
      given,
      given.shape.map(() => []),
    );
    const target = { ...this.tensor(`${name}_whole`, shape), distribution: shape.map(() => []) };
    const kernel = repacking({ shape, from: packed.pairs, to: [] });
    const cost = kernelCost(this.task.model, kernel, false)(kernel.extents);
    const step = localStep(kernel, [source], this.allocate(target), false, false);
    this.steps.push({ ...step, cost });
    return target;
  }

  private addUp({ indices, addends }: Sum, tensor: DistributedTensor): void {
    const target = { tensor, indices };
    let isSet = false;
    /** Element-wise addends, by the indices that they have if they sum over any. */
    const waiting = new Map<string, Term[]>();
    const add = (terms: readonly Term[]): void => {
      this.step(terms, target, isSet);
      isSet = true;
    };
    const flush = (terms: readonly Term[]): void => {
      const own = distinctIndices(terms[0].factors);
      const kept = own.filter((index) => indices.includes(index));
      // A step that sums can neither broadcast nor, unless it is a matrix product, add in place.
      if (kept.length === own.length || (kept.length === indices.length && !isSet)) add(terms);
      else add([{ coefficient: 1, factors: [this.apart(terms, kept)] }]);
    };
    for (const addend of addends) {
      const term = { coefficient: addend.coefficient, factors: this.lastFactors(addend, indices) };
      const own = distinctIndices(term.factors);
      const kept = own.filter((index) => indices.includes(index));
      const sums = kept.length < own.length;
      if (sums && isProduct(term.factors, kept))
        (kept.length === indices.length ? add : flush)([term]);
      else {
        const terms = memo(waiting, sums ? String(own.sort()) : '', () => []);
        if (terms.push(term) === MOST_FUSED) flush(terms.splice(0));
      }
    }
    for (const terms of waiting.values()) if (terms.length > 0) flush(terms);
  }

  private held(operand: Operand): Held {
    const { indices } = operand;
    if (operand.kind === 'reference') return { tensor: this.find(operand.name), indices };
    const factors = operand.kind === 'sum' ? [] : operand.operands.map((it) => this.held(it));
    const held = {
      tensor: this.temporary(operand.kind === 'sum' ? 'sum' : 'function', indices),
      indices,
    };
    if (operand.kind === 'sum') this.addUp(operand, held.tensor);
    else this.step([{ coefficient: 1, factors }], held, false, operand);
    return held;
  }

  /** Where an index is summed, multiplies factors until two are left. */
  private lastFactors(addend: Addend, free: readonly Index[]): Held[] {
    const factors = addend.factors.map(({ operand, divides }): Held => ({
      ...this.held(operand),
      divides,
    }));
    if (factors.length < 3 || distinctIndices(factors).every((index) => free.includes(index)))
      return factors;

    const { extents } = this.equation;
    const isNetwork = factors.length > EXACT_FACTORS && !factors.some(({ divides }) => divides);
    if (isNetwork && this.task.algebra) return this.lastOfNetwork(factors, free);
    const waiting = new Map(free.map((index) => [index, 1]));
    const count = ({ indices }: Held, change: number): void => {
      for (const index of new Set(indices)) waiting.set(index, (waiting.get(index) ?? 0) + change);
    };
    const rest = this.task.algebra ? this.joinAlike(factors) : factors;
    let product = rest.shift() as Held;
    for (const factor of rest) count(factor, 1);
    while (rest.length > 1) {
      const growth = ({ indices }: Held): number =>
        indices.reduce((size, index) => {
          const [isNew, isLast] = [!product.indices.includes(index), waiting.get(index) === 1];
          return isNew === isLast ? size : isNew ? size * extents[index] : size / extents[index];
        }, 1);
      const growths = this.task.algebra ? rest.map(growth) : [0];
      const [next] = rest.splice(growths.indexOf(Math.min(...growths)), 1);
      count(next, -1);
      const needed = distinctIndices([product, next]).filter((index) => waiting.get(index));
      product = this.apart([{ coefficient: 1, factors: [product, next] }], needed);
    }
    return [product, ...rest];
  }

  /** In the best order that a search has found so far, or else in the one that needs none. */
  private lastOfNetwork(factors: readonly Held[], free: readonly Index[]): Held[] {
    const prices = { traffic: 0, setUp: 1 };
    const { network, indices } = readNetwork(factors, free, this.equation.extents, prices);
    const tree = knownTree(this.task.equations, network) ?? firstTree(network);
    const held = [...factors];
    const childrenOf = (node: number): Held[] => [held[tree.left[node]], held[tree.right[node]]];
    for (const node of tree.steps().slice(0, -1)) {
      const term = { coefficient: 1, factors: childrenOf(node) };
      held[node] = this.apart([term], pick(indices, tree.legs[node]));
    }
    return childrenOf(tree.root);
  }

  /** Factors with the same indices are multiplied in one step. */
  private joinAlike(factors: readonly Held[]): Held[] {
    const groups = new Map<unknown, Held[]>();
    for (const factor of factors)
      append(groups, factor.divides ? factor : String(factor.indices), factor);
    return [...groups.values()].map((group) =>
      group.length > 1
        ? this.apart([{ coefficient: 1, factors: group }], distinctIndices(group))
        : group[0],
    );
  }

  private apart(terms: readonly Term[], indices: readonly Index[]): Held {
    const held = { tensor: this.temporary('product', indices), indices };
    this.step(terms, held, false);
    return held;
  }

  /** @param applied Takes the place of the product of the one term. */
  private step(
    terms: readonly Term[],
    result: Held,
    inPlace: boolean,
    applied?: Application,
  ): void {
    const { tensor: target, indices: kept } = result;
    const { grid } = this.task;
    const factors: Held[] = [];
    const operandOf = (factor: Held): number => {
      const at = factors.findIndex(
        ({ tensor, indices }) => tensor === factor.tensor && equalLists(indices, factor.indices),
      );
      return at < 0 || terms.length === 1 ? factors.push(factor) - 1 : at;
    };
    const monomials = terms.map(({ coefficient, factors: own }) => ({
      coefficient,
      factors: own.map((it) => ({ operand: operandOf(it), divides: it.divides ?? false })),
    }));
    const all = distinctIndices([{ indices: kept }, ...factors]);
    const operands = factors.map(({ indices }) => ({
      indices: indices.map((index) => all.indexOf(index)),
    }));
    const contracts =
      !applied && terms.length === 1 && all.length > kept.length && isProduct(factors, kept);
    const kernel: Arithmetic = {
      kind: contracts ? 'contract' : 'elementwise',
      monomials,
      ...(applied && { monomials: [], formula: applied.formula, extreme: applied.extreme }),
      operands,
      order: kept.length,
      extents: pick(this.equation.extents, all),
      indexNames: pick(this.equation.indexNames, all),
      landsProduct: false,
    };
    const tupleOf = (index: number): readonly number[] => target.distribution[index] ?? [];
    const sources = operands.map(({ indices }, at) =>
      this.moved(
        factors[at].tensor,
        indices.map((index, mode) => (indices.indexOf(index) === mode ? tupleOf(index) : [])),
      ),
    );
    const local = kernel.extents.map((extent, index) =>
      Math.ceil(extent / processCount(grid, tupleOf(index))),
    );
    const cost = this.price(kernel, local, [...sources, target], inPlace);
    this.steps.push(Object.assign(localStep(kernel, sources, target, inPlace, false), { cost }));
  }

  private price(kernel: Arithmetic, local: number[], all: Arrangement[], inPlace: boolean): number {
    const { model } = this.task;
    const { products } = model;
    if (kernel.kind !== 'contract' || !products) return model.kernel(kernel, inPlace)(local);
    const orders = all.map(({ order }) => order);
    // The order of a tensor follows from its number of modes.
    const key = [...kernel.operands.map((it) => it.indices), kernel.order, local, inPlace];
    const price = (): number => products(productsOf(kernel, local, orders, inPlace));
    return memo(this.productPrices, key.join(';'), price);
  }

  /** Gathers each mode as far as the two distributions differ, and then keeps a part. */
  private moved(tensor: DistributedTensor, wanted: Distribution): DistributedTensor {
    if (isIn(tensor, wanted)) return tensor;
    const common = tensor.distribution.map((tuple, mode) => {
      const differs = tuple.findIndex((gridMode, at) => gridMode !== wanted[mode][at]);
      return differs < 0 ? tuple : tuple.slice(0, differs);
    });
    const { grid, model } = this.task;
    let source = tensor;
    for (const op of ['allGather', 'localRedistribute'] as const) {
      const distribution = op === 'allGather' ? common : wanted;
      if (isIn(source, distribution)) continue;
      const target = { ...source, name: this.names.unique(tensor.name), distribution };
      const [from, to] = [source, target].map((it) => processCount(grid, it.distribution.flat()));
      const tariff = model.transfer(op, Math.max(1, from / to));
      const cost = charge(tariff, largestBlock(grid, source), largestBlock(grid, target));
      this.steps.push(Object.assign(move(op, source, target), { cost }));
      source = target;
    }
    return source;
  }

  private temporary(kind: string, indices: readonly Index[]): DistributedTensor {
    const { name, extents } = this.equation;
    return this.allocate(this.tensor(`${name}_${kind}`, pick(extents, indices)));
  }

  private allocate(target: DistributedTensor): DistributedTensor {
    const { grid, model } = this.task;
    this.steps.push(allocation(target, model.allocation * largestBlock(grid, target)));
    return target;
  }

  private tensor(name: string, shape: readonly number[]): DistributedTensor {
    const modes = shape.length;
    const { distribution, order } = (this.boundaries[modes] ??= boundaryLayout(this.task, modes));
    return { name: this.names.unique(name), shape, distribution, order };
  }

  private find(name: string): DistributedTensor {
    return this.named.get(name) as DistributedTensor;
  }
}

const isIn = ({ distribution }: DistributedTensor, wanted: Distribution): boolean =>
  distribution.every((tuple, mode) => equalLists(tuple, wanted[mode]));

const pick = <Item>(items: readonly Item[], indices: readonly Index[]): Item[] =>
  indices.map((index) => items[index]);

function distinctIndices(parts: readonly Pick<Held, 'indices'>[]): Index[] {
  const all: Index[] = [];
  for (const { indices } of parts)
    for (const index of indices) if (!all.includes(index)) all.push(index);
  return all;
}

/** Two factors with no diagonals, each index of which the other or the result has too. */
const isProduct = (factors: readonly Held[], kept: readonly Index[]): boolean =>
  factors.length === 2 &&
  factors.every(
    ({ indices, divides }, at) =>
      !divides &&
      indices.every(
        (index, mode) =>
          indices.indexOf(index) === mode &&
          (kept.includes(index) || factors[1 - at].indices.includes(index)),
      ),
  );
