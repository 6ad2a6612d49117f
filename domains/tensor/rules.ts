// The refinements of the tensor domain. They work from the outputs down: each says how a value in
// a wanted layout can be made from others, among the candidates that the bounds have kept.
import { product } from '../../emit/distributed/layout.js';
import type { Reduction } from '../../emit/distributed/program.js';
import type { Match, Rule, Term } from '../../src/index.js';
import { edgesAmong } from './candidates/adjacency.js';
import type { Problem } from './candidates/problem.js';
import { type Candidates, isComplete } from './candidates/select.js';
import { type Attribute, type Layout, layouts } from './components.js';
import { append, memo } from './memo.js';
import { localOrders, type LocalOrders, type Order, readingOrder } from './orders/index.js';
import { orderAlong } from './packing/kernels.js';
import { type Definition, isInput, type Kernel, type Value } from './values.js';

const { rewrite, terms } = layouts;

const OPERANDS = ['placed', 'distributed'] as const;
const STORAGE = ['placed', 'allocate', 'home'] as const;
const KERNELS = ['contract', 'elementwise', 'repack', 'slice', 'insert'] as const;

const MOST_SWEEPS = 3;

function sameOrder(one: Order = [], other: Order = []): boolean {
  for (let at = 0; at < one.length; at++) if (one[at] !== other[at]) return false;
  return true;
}

/** A value in a state. Each of its interfaces is one object, which the e-graph then reads only once. */
interface Block {
  readonly layout: Layout;
  readonly orders: readonly Order[];
  readonly placed: { readonly order: Order; readonly term: Term }[];
  readonly distributed: { readonly reading: Attribute['reading']; readonly term: Term }[];
}

export class Refinements {
  private readonly orders: LocalOrders;
  /** By the id of the value, and the state. */
  private readonly blocks: Map<number, Block>[];
  /** For each kernel: the value that names its partial sums, and its kept assignments by result. */
  private readonly deliveries = new Map<Kernel, Deliveries>();

  constructor(
    private readonly problem: Problem,
    private readonly candidates: Candidates,
  ) {
    this.orders = localOrders(problem, candidates);
    this.blocks = problem.graph.values.map(() => new Map<number, Block>());
    for (const value of problem.graph.values) {
      for (const { kernel } of value.definitions)
        memo(this.deliveries, kernel, () => this.index(kernel, value));
    }
  }

  /** Each output, in the layout of the boundary. */
  roots(): Term[] {
    const { problem } = this;
    return problem.graph.outputs.map((value) =>
      this.placed(value, problem.boundary(value), problem.boundaryOrder(value.shape.length)),
    );
  }

  rules(): Rule<Layout>[] {
    const { values, kernels } = this.problem.graph;
    const dropsCandidates = !isComplete(this.problem, this.candidates);
    const refine =
      <Wanted extends Attribute>(make: (value: Value, wanted: Wanted) => Term[]) =>
      ({ wanted }: { wanted: Wanted }, match: Pick<Match, 'dropped'>): Term[] => {
        if (dropsCandidates) match.dropped('distributions that looked dearer');
        if (!this.orders.isComplete) match.dropped('orders of storage that looked dearer');
        return make(values[wanted.layout.value], wanted);
      };
    return [
      // An input is there already, in the layout of the boundary.
      rewrite(
        'read-input',
        'placed[?wanted]',
        refine((value, wanted) =>
          isInput(value) && this.atBoundary(value, wanted.layout) ? [terms.input(wanted)] : [],
        ),
        { produces: ['input'] },
      ),
      // X[D] = collective(X[S]), stored in any order on the way.
      rewrite(
        'redistribute',
        'placed[?wanted]',
        refine((value, wanted) => this.moves(value, wanted)),
        { produces: ['allGather', 'allToAll', 'permutation', 'localRedistribute', ...OPERANDS] },
      ),
      // X[D] in one local order is X[D] in another, transposed.
      rewrite(
        'transpose',
        'placed[?wanted]',
        refine((value, wanted) =>
          this.stored(value, wanted.layout.state, wanted.layout.order).map((source) =>
            terms.transpose(wanted, source),
          ),
        ),
        { produces: ['transpose', 'placed'] },
      ),
      // A step that reads any order may take the block in any order that it has.
      rewrite(
        'read-as-stored',
        'distributed[?wanted]',
        refine((value, wanted) =>
          this.stored(value, wanted.layout.state).map((source) => terms.asStored(wanted, source)),
        ),
        { produces: ['asStored', 'placed'] },
      ),
      // Where the summed indices are whole, each process computes its own block of the result.
      rewrite(
        'compute-locally',
        'placed[?wanted]',
        refine((value, { layout }) =>
          value.definitions.flatMap((definition) => this.compute(value, definition, layout)),
        ),
        { produces: [...KERNELS, ...STORAGE, ...OPERANDS] },
      ),
      // Otherwise the result is the sum of the partial sums of the processes that split those indices.
      rewrite(
        'reduce',
        'placed[?wanted]',
        refine((value, { layout }) =>
          value.definitions.flatMap((definition) => this.reduce(value, definition, layout)),
        ),
        { produces: ['reduceScatter', 'allReduce', 'partial', ...STORAGE] },
      ),
      rewrite(
        'compute-partial-sums',
        'partial[?wanted]',
        refine((value, { layout, kernel }) =>
          this.compute(value, { kernel: kernels[kernel] }, layout),
        ),
        { produces: [...KERNELS, 'allocate', ...OPERANDS] },
      ),
    ];
  }

  private moves(value: Value, wanted: Attribute): Term[] {
    if (!value.movable) return [];
    const { incoming } = this.problem.space(value.shape.length);
    const kept = this.candidates.states[value.id];
    const reading = { order: wanted.layout.order ?? [], weight: value.weight };
    return edgesAmong(incoming, wanted.layout.state, kept).map(({ other, kind }) =>
      terms[kind.op](wanted, this.distributed(value, other, reading)),
    );
  }

  private compute(value: Value, definition: Definition, layout: Layout): Term[] {
    const { kernel, accumulator } = definition;
    const storage = this.storage(value, definition, layout);
    if (!storage) return [];
    const { operandStates } = this.problem.assignments(kernel);
    const { operands } = kernel;
    const inPlace = accumulator !== undefined;
    const key = this.problem.space(kernel.order).partialKey(layout.state, layout.summed ?? 0);
    return (this.deliveries.get(kernel)?.assignments.get(key) ?? []).flatMap((assignment) => {
      if (kernel.kind !== 'contract') {
        const step = { layout, kernel: kernel.id, assignment, inPlace };
        const { refolding } = kernel;
        const reading = (indices: readonly number[], along: Order): Order =>
          refolding ? orderAlong(refolding, 'from', along) : readingOrder(indices, along);
        // A slice reads only its part of the operand.
        const share =
          kernel.kind === 'slice' ? product(kernel.extents) / product(operands[0].value.shape) : 1;
        const sums = !refolding && kernel.extents.length > kernel.order;
        return (sums ? this.sweeps(kernel, assignment) : [layout.order]).map((along) => {
          const children = operands.map(({ value, indices }, at) =>
            this.distributed(
              value,
              operandStates[at][assignment],
              along && { order: reading(indices, along), weight: kernel.weight * share },
            ),
          );
          return terms[kernel.kind](step, storage, ...children);
        });
      }
      return this.orders
        .schemes(kernel, assignment)
        .filter(({ orders }) => sameOrder(layout.order, orders[2]))
        .map(({ swapped, orders }) => {
          const children = operands.map((operand, at) =>
            this.placed(operand.value, operandStates[at][assignment], orders[at]),
          );
          return terms.contract(
            { layout, kernel: kernel.id, assignment, inPlace, swapped, order: orders[2] },
            storage,
            ...children,
          );
        });
    });
  }

  /** A sum over indices runs along an order that its largest operand has. Each lists indices, fastest first. */
  private sweeps(kernel: Kernel, assignment: number): (Order | undefined)[] {
    const { operands, extents } = kernel;
    if (operands.length < 2 || !this.problem.model.reordering) return [undefined];
    const sizes = operands.map(({ value }) => product(value.shape));
    const at = sizes.indexOf(Math.max(...sizes));
    const { value, indices } = operands[at];
    const state = this.problem.assignments(kernel).operandStates[at][assignment];
    return this.block(value, state)
      .orders.slice(0, MOST_SWEEPS)
      .map((order) => [...new Set([...order.map((mode) => indices[mode]), ...extents.keys()])]);
  }

  private reduce(value: Value, definition: Definition, layout: Layout): Term[] {
    const { kernel, accumulator } = definition;
    const reductions = this.deliveries.get(kernel)?.reductions.get(layout.state);
    const storage = reductions && this.storage(value, definition, layout);
    if (!storage) return [];
    const step = { layout, kernel: kernel.id, inPlace: accumulator !== undefined };
    return reductions.map(({ op, partial }) => terms[op](step, storage, partial));
  }

  /** What a definition writes into, if that is among the candidates. */
  private storage(value: Value, definition: Definition, layout: Layout): Term | undefined {
    const { kernel, accumulator } = definition;
    if (accumulator) {
      const kept = this.candidates.states[accumulator.id].has(layout.state);
      return kept ? this.placed(accumulator, layout.state, layout.order ?? []) : undefined;
    }
    if (layout.summed !== undefined) return terms.allocate({ layout, kernel: kernel.id });
    const atHome = value.home !== undefined && this.atBoundary(value, layout);
    return terms[atHome ? 'home' : 'allocate']({ layout });
  }

  private atBoundary(value: Value, { state, order }: Layout): boolean {
    const usual = this.problem.boundaryOrder(value.shape.length);
    return state === this.problem.boundary(value) && sameOrder(order, usual);
  }

  private stored(value: Value, state: number, except?: Order): Term[] {
    return this.block(value, state)
      .orders.filter((order) => !except || !sameOrder(order, except))
      .map((order) => this.placed(value, state, order));
  }

  private placed(value: Value, state: number, order: Order): Term {
    const { layout, placed } = this.block(value, state);
    const known = placed.find((other) => sameOrder(other.order, order));
    if (known) return known.term;
    const { distribution } = layout;
    const term = terms.placed({ layout: { value: value.id, state, distribution, order } });
    placed.push({ order, term });
    return term;
  }

  private distributed(value: Value, state: number, given: Attribute['reading']): Term {
    const { layout, orders, distributed } = this.block(value, state);
    const reading = this.problem.model.reordering && given;
    const known = distributed.find(
      ({ reading: other }) =>
        other?.weight === reading?.weight && sameOrder(other?.order, reading?.order),
    );
    if (known) return known.term;
    const term =
      orders.length === 1 && sameOrder(reading?.order, orders[0])
        ? this.placed(value, state, orders[0])
        : terms.distributed(reading ? { layout, reading } : { layout });
    distributed.push({ reading, term });
    return term;
  }

  private block(value: Value, state: number): Block {
    return this.blocks[value.id].get(state) ?? this.addBlock(value, state);
  }

  private addBlock(value: Value, state: number): Block {
    const distribution = this.problem.space(value.shape.length).distributions[state];
    const layout = { value: value.id, state, distribution };
    const block = { layout, orders: this.orders.of(value, state), placed: [], distributed: [] };
    this.blocks[value.id].set(state, block);
    return block;
  }

  private index(kernel: Kernel, value: Value): Deliveries {
    const { resultState, summed, placements } = this.problem.assignments(kernel);
    const space = this.problem.space(kernel.order);
    const deliveries: Deliveries = { assignments: new Map(), reductions: new Map() };
    for (const assignment of this.candidates.assignments[kernel.id]) {
      const processes = placements.splits[placements.split[assignment]];
      if (kernel.whole?.some((index) => processes[index] > 1)) continue;
      const [state, mask] = [resultState[assignment], summed[assignment]];
      const isFirst =
        append(deliveries.assignments, space.partialKey(state, mask), assignment) === 1;
      if (!isFirst || mask === 0) continue;
      const layout = {
        value: value.id,
        state,
        distribution: space.distributions[state],
        summed: mask,
      };
      const partial = terms.partial({ layout, kernel: kernel.id });
      for (const landing of space.landings(state, mask))
        append(deliveries.reductions, landing.state, { op: landing.kind.op, partial });
    }
    return deliveries;
  }
}

interface Deliveries {
  /** By the state of the result and the grid modes that it is spread over. */
  readonly assignments: Map<number, number[]>;
  /** By the state that they land in. */
  readonly reductions: Map<number, { readonly op: Reduction['op']; readonly partial: Term }[]>;
}
