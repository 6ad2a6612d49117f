// Adds packing to a value graph as alternatives, among which the extractor chooses. A packed tensor is
// one more value with fewer modes, so a packed contraction is an ordinary one, in any layout.
import { product } from '../../../emit/distributed/layout.js';
import { packedShape } from '../../../emit/distributed/packing.js';
import type { FoldedPair, Pair } from '../../../emit/distributed/program.js';
import type { Expansion } from '../algebra/index.js';
import { kernelCost } from '../cost.js';
import type { Equations, Input } from '../equations.js';
import { append, memo } from '../memo.js';
import type { Arithmetic, Definition, Kernel, Operand, Value, ValueGraph } from '../values.js';
import { type Block, packingsOf } from './blocks.js';
import { gramOf, landing, repacking } from './kernels.js';

const LEFT_OUT = 'uses of symmetry that looked dearer';

/** The share of packing an operand that a contraction is taken to bear. It may save a transposition. */
const PACKING_SHARE = 0.5;

/** With no declared symmetry, a contraction of fewer multiplications keeps its steps as plain equations. */
const SMALLEST_UNASKED = 10_000;

/** Kernels that are added one after another. */
type Chain = readonly Kernel[];
type Source = Pick<Operand, 'value' | 'use'>;
type Owner = Pick<Kernel, 'origin' | 'weight' | 'loop'>;

/** Adds to `dropped` what it leaves out. */
export function withPacking(
  graph: ValueGraph,
  equations: Equations,
  expansion: Expansion,
  dropped: Set<string>,
  checkTime: () => void,
): ValueGraph {
  const isOfUse = ({ kind, operands }: Kernel): boolean =>
    kind === 'contract' &&
    (operands[0].value === operands[1].value ||
      operands.some(({ value }) => value.symmetries.length > 0));
  const { inputs } = equations;
  if (!graph.kernels.some(isOfUse) && !inputs.some(({ packed }) => packed)) return graph;

  const isDeclared = inputs.some(({ symmetries }) => symmetries?.length);
  const packer = new Packer(expansion, isDeclared, dropped);
  const declared = new Map(graph.inputs.map((value, at) => [value, inputs[at]]));
  for (const value of graph.values) {
    checkTime();
    packer.add(value, declared.get(value)?.packed);
  }
  const given = (value: Value): Value => packer.given(value);
  return {
    values: packer.values,
    kernels: packer.kernels,
    inputs: graph.inputs.map(given),
    outputs: graph.outputs.map(given),
    constants: graph.constants.map(given),
  };
}

class Packer {
  readonly values: Value[] = [];
  readonly kernels: Kernel[] = [];
  /** For the values and kernels of the graph that is read. */
  private readonly images = new Map<Value, Value>();
  private readonly chains = new Map<Kernel, Chain[]>();
  private readonly packs = new Map<string, Value>();
  /** For the whole form of an input that is handed over packed. */
  private readonly origins = new Map<Value, { input: Value; pairs: readonly Pair[] }>();
  private readonly grams = new Map<string, Kernel>();
  private readonly processes: number;
  private families = 0;

  constructor(
    private readonly expansion: Expansion,
    /** Whether the equations declare any symmetry. */
    private readonly isDeclared: boolean,
    private readonly dropped: Set<string>,
  ) {
    this.processes = product(expansion.grid);
  }

  /** What it depends on must have been added. */
  add(value: Value, packed?: Input['packed']): void {
    if (packed) return this.addPackedInput(value, packed);
    const definitions = value.definitions.flatMap(({ kernel, accumulator }) =>
      memo(this.chains, kernel, () => this.chainsOf(kernel, value)).flatMap((chain) =>
        this.sum(value, chain, accumulator && this.imageOf(accumulator)),
      ),
    );
    this.images.set(value, this.value({ ...value, definitions }));
  }

  /** An input or an output as the caller has it. */
  given(value: Value): Value {
    return this.origins.get(this.imageOf(value))?.input ?? this.imageOf(value);
  }

  private addPackedInput(value: Value, { pairs, symmetries }: Required<Input>['packed']): void {
    const shape = packedShape(value.shape, pairs);
    const input = this.value({ ...this.like(value, shape), name: value.name, symmetries });
    const kernel = this.unpacking(input, value, pairs, { origin: -1, weight: value.weight });
    const whole = this.value({ ...value, name: `${value.name}_whole`, definitions: [{ kernel }] });
    this.images.set(value, whole);
    this.origins.set(whole, { input, pairs });
  }

  /** The kernel itself, and its packed forms. */
  private chainsOf(given: Kernel, result: Value): Chain[] {
    const operands = given.operands.map((it) => ({ ...it, value: this.imageOf(it.value) }));
    const kernel = this.kernel({ ...given, operands }, operands, given);
    // What is handed over packed is meant to stay so.
    const isWanted = operands.some(({ value }) => this.origins.has(value));
    const packed = this.packings(kernel, result)
      .filter((blocks) => isWanted || this.pays(this.estimate(kernel, result, blocks), kernel))
      .map((blocks) => this.packedChain(kernel, result, blocks));
    return [[kernel], ...packed];
  }

  private packings(kernel: Kernel, result: Value): Block[][] {
    const { expansion, isDeclared } = this;
    // A plan must also hold at the typical extents, and an extent of 1 has no pairs.
    if (!this.mayRewrite(kernel, result) || expansion.variable?.some((it) => it.typical === 1))
      return [];
    if (!isDeclared && product(kernel.extents) < SMALLEST_UNASKED) return [];
    // A split mixes the rounding errors of an element and its mirror image, so it takes the user's word.
    const splits = isDeclared || expansion.expands;
    return packingsOf(kernel).filter((blocks) => blocks.length === 1 || splits);
  }

  /** What adds up over the passes of a loop must stay one step. */
  private mayRewrite({ kind, loop }: Kernel, result: Pick<Value, 'loop'>): boolean {
    return this.expansion.algebra && kind === 'contract' && loop === result.loop;
  }

  private cost(arithmetic: Arithmetic, weight: number): number {
    const whole = kernelCost(this.expansion.model, arithmetic, false)(arithmetic.extents);
    return (weight * whole) / this.processes;
  }

  private estimate({ operands, weight }: Kernel, { shape }: Value, blocks: Block[]): number {
    const costs = blocks.flatMap((block) => [
      this.cost(block.arithmetic, weight),
      block.result.length && this.cost(repacking({ shape, from: block.result, to: [] }), weight),
      ...operands.map(({ value }, at) => {
        const pack = repacking({ shape: value.shape, from: [], to: block.operands[at] });
        return block.operands[at].length && PACKING_SHARE * this.cost(pack, value.weight);
      }),
    ]);
    return costs.reduce((a, b) => a + b);
  }

  /** Whether an alternative is worth the larger search. */
  private pays(estimate: number, kernel: Kernel): boolean {
    const pays = estimate + (this.expansion.negligible ?? 0) < this.cost(kernel, kernel.weight);
    if (!pays) this.dropped.add(LEFT_OUT);
    return pays;
  }

  /** Blocks whose results are packed alike are summed before they are unpacked. */
  private packedChain(kernel: Kernel, result: Value, blocks: readonly Block[]): Chain {
    const groups = new Map<string, Block[]>();
    for (const block of blocks) append(groups, JSON.stringify(block.result), block);
    return [...groups.values()].flatMap((group) => {
      const products = group.map(({ arithmetic, operands: pairs }) => {
        const sources = kernel.operands.map((it, at) => ({
          ...it,
          value: this.packed(it, pairs[at], kernel.origin),
        }));
        return this.kernel(arithmetic, sources, kernel);
      });
      const [{ result: pairs }] = group;
      if (pairs.length === 0) return products;
      const like = this.like(result, packedShape(result.shape, pairs));
      const packed = this.value({ ...like, definitions: this.sum(like, products) });
      return this.unpacking(packed, result, pairs, kernel);
    });
  }

  /** The definitions of a value that is `start` plus a chain. */
  private sum(like: Omit<Value, 'id'>, chain: Chain, start?: Value): Definition[] {
    const ways = (kernel: Kernel, accumulator?: Value): Definition[] =>
      [kernel, this.asGram(kernel, like, accumulator !== undefined) ?? []]
        .flat()
        .map((way) => ({ kernel: way, accumulator }));
    const partial = (accumulator: Value | undefined, kernel: Kernel): Value =>
      this.value({
        ...like,
        symmetries: [],
        movable: true,
        definitions: ways(kernel, accumulator),
      });
    return ways(chain[chain.length - 1], chain.slice(0, -1).reduce(partial, start));
  }

  /** SYRK mirrors one triangle of its result, so to be added to a sum it is formed apart. */
  private asGram(kernel: Kernel, like: Omit<Value, 'id'>, inPlace: boolean): Kernel | undefined {
    const gram = this.mayRewrite(kernel, like) ? gramOf(kernel) : undefined;
    if (!gram || !this.pays(this.cost(gram, kernel.weight), kernel)) return undefined;
    return memo(this.grams, `${kernel.id} ${inPlace}`, () => {
      const own = this.kernel(gram, kernel.operands, kernel);
      if (!inPlace) return own;
      const apart = { ...this.like(like, like.shape, 'product'), definitions: [{ kernel: own }] };
      return this.kernel(landing(gram), [{ value: this.value(apart), use: 0 }], kernel);
    });
  }

  /** The modes of a pair must be whole, so on a grid each step takes one, and the others stay dealt out. */
  private stages<Item extends Pair>(pairs: readonly Item[]): [earlier: Item[], last: Item[]] {
    const sorted = pairs.toSorted((a, b) => b.modes[1] - a.modes[1]);
    return this.processes > 1 ? [sorted.slice(0, -1), sorted.slice(-1)] : [[], [...pairs]];
  }

  private packed({ value, use }: Source, pairs: readonly FoldedPair[], origin: number): Value {
    if (pairs.length === 0) return value;
    const keyOf = (list: readonly Pair[]): string =>
      String(list.map((it) => JSON.stringify(it)).sort());
    const given = this.origins.get(value);
    if (given && keyOf(given.pairs) === keyOf(pairs)) return given.input;
    return memo(this.packs, `${value.id} ${keyOf(pairs)}`, () => {
      const [earlier, to] = this.stages(pairs);
      const staged = this.packed({ value, use }, earlier, origin);
      const direct = this.processes === 1 ? given : undefined;
      const arithmetic = repacking({ shape: staged.shape, from: direct?.pairs ?? [], to });
      const source = { value: direct?.input ?? staged, use };
      const kernel = this.kernel(arithmetic, [source], {
        origin,
        weight: value.weight,
        loop: value.loop,
      });
      const like = this.like(given?.input ?? value, packedShape(staged.shape, to));
      return this.value({ ...like, definitions: [{ kernel }] });
    });
  }

  /** The kernel that gives a tensor like `whole`. */
  private unpacking(packed: Value, whole: Value, pairs: readonly Pair[], owner: Owner): Kernel {
    const unpack = (left: readonly Pair[], source: Value): Kernel => {
      const [earlier, from] = this.stages(left);
      const shape = packedShape(whole.shape, earlier);
      const arithmetic = repacking({ shape, from, to: [] });
      const kernel = this.kernel(arithmetic, [{ value: source, use: 0 }], owner);
      if (earlier.length === 0) return kernel;
      return unpack(earlier, this.value({ ...this.like(whole, shape), definitions: [{ kernel }] }));
    };
    return unpack(pairs, packed);
  }

  /** A new tensor that is made as often as another. Its family is none of the algebra's. */
  private like(
    other: Omit<Value, 'id'>,
    shape: Value['shape'],
    kind = 'packed',
  ): Omit<Value, 'id'> {
    const { constant, weight, loop } = other;
    const name = `${other.name.replace(/_(packed|product)$/, '')}_${kind}`;
    const family = -++this.families;
    return {
      name,
      shape,
      symmetries: [],
      definitions: [],
      family,
      movable: true,
      constant,
      weight,
      loop,
    };
  }

  private value(value: Omit<Value, 'id'>): Value {
    this.values.push({ ...value, id: this.values.length });
    return this.values[this.values.length - 1];
  }

  private kernel(arithmetic: Arithmetic, sources: readonly Source[], owner: Owner): Kernel {
    const operands = arithmetic.operands.map(({ indices }, at) => ({ ...sources[at], indices }));
    const { origin, weight, loop } = owner;
    this.kernels.push({ ...arithmetic, id: this.kernels.length, operands, origin, weight, loop });
    return this.kernels[this.kernels.length - 1];
  }

  private imageOf(value: Value): Value {
    return this.images.get(value) as Value;
  }
}
